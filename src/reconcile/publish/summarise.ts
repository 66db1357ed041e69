import { type SQL, sql } from 'drizzle-orm';
import { only, type Queryable, rowsOf } from '../../db/database.js';
import { adjustments, overcharges } from '../../db/schema/books.js';
import {
  type BreakKind,
  matchBlocks,
  type Movement,
  movements,
  rowBlocks,
  type Side,
} from '../../db/schema/reconcile.js';
import { formatAmount, isZero, type Totals } from '../../money/amount.js';
import { addIgnored } from '../../statements/ignored-kinds.js';
import type { Day } from '../day.js';
import type { ReconcileJob } from '../definition.js';
import { openIn } from '../open-items.js';
import { idArray } from '../published.js';
import { rejectedOf } from '../results/rejected.js';
import type { DaySummary, SideSummary } from '../summary.js';

/** Of the two rows of a difference, ours stands for the break. */
export const COUNTS_AS_BREAK = sql`not pending and (side = 'ours' or kind not in ('amount_differs', 'currency_differs'))`;

/** Adds up a query that selects currency, rows and total. */
async function tally(db: Queryable, rows: SQL): Promise<SideSummary> {
  const found = await rowsOf<{ currency: string; rows: string; total: string }>(
    db,
    sql`select currency, sum(rows) as rows, sum(total) as total from (${rows}) as m (currency, rows, total) group by 1 order by 1`,
  );
  return {
    rows: found.reduce((count, { rows }) => count + Number(rows), 0),
    totals: Object.fromEntries(found.map(({ currency, total }) => [currency, formatAmount(total, currency)])),
  };
}

export async function summarise(
  db: Queryable,
  job: ReconcileJob,
  day: Day,
): Promise<Omit<DaySummary, 'changes' | 'newBreaks' | 'missingFiles'>> {
  const runId = day.run.id;
  // A decision made while the newest day was closed is stored with that day, but counts on this one.
  const counts = sql`(run_id = ${runId} or (run_id = ${day.openingRunId} and effective > ${day.chain.at(-2)?.date ?? null}))`;
  const moved = (type: Movement): SQL => sql`${movements} m where ${counts} and type = ${type}`;
  const standing = (type: Movement): SQL =>
    sql`${moved(type)} and not exists (select from ${movements} u where ${counts} and u.undoes = m.id)`;
  const stillOpen = sql`${openIn(runId)} as open`;
  const count = async (rows: SQL): Promise<number> =>
    only(await rowsOf<{ count: number }>(db, sql`select count(*)::integer from ${rows}`)).count;
  const newRows = (side: Side): Promise<SideSummary> => {
    const ids = day.sources.filter((source) => source.side === side && source.date === day.date).map(({ id }) => id);
    return tally(
      db,
      sql`select currency, rows, total from ${rowBlocks} where source_id = any(${idArray(ids)})
          union all select currency, -1, -amount from ${moved('repeated')} and side = ${side} and date = ${day.date}`,
    );
  };
  const openTotals = async (side: Side): Promise<Totals> =>
    (await tally(db, sql`select currency, 1, amount from ${stillOpen} where side = ${side}`)).totals;

  const oursMatched = sql`
    select 'reference' as rule, currency, cardinality(ours) as rows, total from ${matchBlocks} where run_id = ${runId}
    union all select 'reference', currency, -1, -amount from ${moved('reopened')} and undoes_run = ${runId} and side = 'ours'
    union all select rule, currency, (not is_part)::integer, amount from ${standing('matched')} and side = 'ours'`;
  const matched = await tally(db, sql`select currency, rows, total from (${oursMatched}) as matched`);
  const byRule = await rowsOf<{ rule: string; rows: number }>(
    db,
    sql`select rule, sum(rows)::integer as rows from (${oursMatched}) as matched group by 1 order by 2 desc`,
  );
  const absorbed = await tally(
    db,
    sql`select currency, 1, amount from ${adjustments} where ${counts} and kind <> 'conversion' and match in (select match from ${standing('matched')})`,
  );
  const kinds = await rowsOf<{ kind: BreakKind; breaks: number; pending: number }>(
    db,
    sql`select kind, count(*) filter (where ${COUNTS_AS_BREAK})::integer as breaks, count(*) filter (where pending)::integer as pending from ${stillOpen} group by kind`,
  );
  const breaks = { only_ours: 0, only_theirs: 0, amount_differs: 0, currency_differs: 0, duplicate: 0 };
  for (const { kind, breaks: number } of kinds) breaks[kind] = number;

  const files = [...day.sources, ...day.corrections].flatMap(({ side, name, file }) =>
    file ? [{ side, name, sha256: file.sha256 }] : [],
  );

  return {
    job: job.name,
    date: day.date,
    revision: day.run.revision,
    ours: await newRows('ours'),
    theirs: await newRows('theirs'),
    matched: matched.rows,
    matchedTotals: matched.totals,
    matchedBy: Object.fromEntries(byRule.map(({ rule, rows }) => [rule, rows])),
    absorbed: Object.fromEntries(Object.entries(absorbed.totals).filter(([, amount]) => !isZero(amount))),
    writtenOff: await count(standing('written_off')),
    reopened: await count(moved('reopened')),
    corrections: { added: await count(moved('added')), withdrawn: await count(moved('withdrawn')) },
    forCancelled: await count(sql`${stillOpen} where cancelled`),
    repeated: await count(moved('repeated')),
    notBooked: day.sources.reduce((number, { facts }) => number + (facts?.notBooked ?? 0), 0),
    ignored: addIgnored(day.sources.flatMap(({ facts }) => facts?.ignored ?? [])),
    overcharges: await tally(db, sql`select currency, 1, fee - agreed from ${overcharges} where run_id = ${runId}`),
    lapsedDecisions: day.lapsed,
    pending: kinds.reduce((number, { pending }) => number + pending, 0),
    breaks,
    openTotals: { ours: await openTotals('ours'), theirs: await openTotals('theirs') },
    rejected: await count(sql`(${rejectedOf(runId)}) as rejected`),
    files: [...new Map(files.map((file) => [JSON.stringify(file), file])).values()],
    provisional: day.provisional,
  };
}
