import { type SQL, sql } from 'drizzle-orm';
import { addDays, datesFrom } from '../calendar/dates.js';
import { only, type Queryable, rowsOf } from '../db/database.js';
import { type BreakKind, matchBlocks, openItems, rowBlocks, type Side } from '../db/schema/reconcile.js';
import { getRun } from '../engine/runs.js';
import { formatAmount } from '../money/amount.js';
import type { Day } from './day.js';
import { type ReconcileJob, SIDES } from './definition.js';
import { patternFor } from './find-files.js';
import { idArray } from './published.js';
import { rejectedOf } from './rejected.js';
import type { DaySummary, SideSummary } from './summary.js';

/** Keeps a summary within what a workflow may return. */
const MOST_MISSING_FILES = 1000;

/** Of the two rows of a difference, ours stands for the break. */
export const COUNTS_AS_BREAK = sql`not pending and (side = 'ours' or kind not in ('amount_differs', 'currency_differs'))`;

/** Adds up a query that selects currency, rows and total. */
async function tally(db: Queryable, movements: SQL): Promise<SideSummary> {
  const found = await rowsOf<{ currency: string; rows: string; total: string }>(
    db,
    sql`select currency, sum(rows) as rows, sum(total) as total from (${movements}) as m (currency, rows, total) group by 1 order by 1`,
  );
  return {
    rows: found.reduce((count, { rows }) => count + Number(rows), 0),
    totals: Object.fromEntries(found.map(({ currency, total }) => [currency, formatAmount(total, currency)])),
  };
}

async function missingFiles(db: Queryable, job: ReconcileJob, day: Day): Promise<DaySummary['missingFiles']> {
  if (day.openingRunId === null) return [];
  const opening = (await getRun(db, day.openingRunId)).result as DaySummary;
  const own = datesFrom(addDays(opening.date, 1), addDays(day.date, -1)).flatMap((date) =>
    SIDES.flatMap((side) => {
      const definition = job[side];
      const isThere = day.sources.some((source) => source.date === date && source.side === side);
      return 'files' in definition && !isThere ? [{ date, path: patternFor(definition, date) }] : [];
    }),
  );
  return [...opening.missingFiles, ...own].slice(-MOST_MISSING_FILES);
}

export async function summarise(
  db: Queryable,
  job: ReconcileJob,
  day: Day,
): Promise<Omit<DaySummary, 'changes' | 'newBreaks'>> {
  const runId = day.run.id;
  const newRows = (side: Side): Promise<SideSummary> => {
    const ids = day.sources.filter((source) => source.side === side && source.date === day.date).map(({ id }) => id);
    return tally(db, sql`select currency, rows, total from ${rowBlocks} where source_id = any(${idArray(ids)})`);
  };
  const openRows = (side: Side): Promise<SideSummary> =>
    tally(db, sql`select currency, 1, amount from ${openItems} where run_id = ${runId} and side = ${side}`);
  const matched = await tally(
    db,
    sql`select currency, cardinality(ours), ours_total from ${matchBlocks} where run_id = ${runId}`,
  );
  const kinds = await rowsOf<{ kind: BreakKind; breaks: number; pending: number }>(
    db,
    sql`select kind, count(*) filter (where ${COUNTS_AS_BREAK})::integer as breaks, count(*) filter (where pending)::integer as pending
        from ${openItems} where run_id = ${runId} group by kind`,
  );
  const breaks = { only_ours: 0, only_theirs: 0, amount_differs: 0, currency_differs: 0, duplicate: 0 };
  for (const count of kinds) breaks[count.kind] = count.breaks;

  return {
    job: job.name,
    date: day.date,
    revision: day.run.revision,
    ours: await newRows('ours'),
    theirs: await newRows('theirs'),
    matched: matched.rows,
    matchedTotals: matched.totals,
    pending: kinds.reduce((count, { pending }) => count + pending, 0),
    breaks,
    openTotals: { ours: (await openRows('ours')).totals, theirs: (await openRows('theirs')).totals },
    rejected: only(
      await rowsOf<{ count: number }>(db, sql`select count(*)::integer from (${rejectedOf(runId)}) as rejected`),
    ).count,
    files: day.sources.flatMap(({ side, name, file }) => (file ? [{ side, name, sha256: file.sha256 }] : [])),
    missingFiles: await missingFiles(db, job, day),
    provisional: day.provisional,
  };
}
