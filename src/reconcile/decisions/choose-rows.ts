import { type SQL, sql } from 'drizzle-orm';
import { type Queryable, rowsOf } from '../../db/database.js';
import { READ_BY_FIRST_RELEASE, readings } from '../../db/schema/deliveries.js';
import { type Action, type DecidedRow, movements, sources } from '../../db/schema/reconcile.js';
import { Refusal } from '../../base/errors.js';
import { data, message } from '../../base/message.js';
import { isZero, sum } from '../../money/amount.js';
import { type BreakFilter, breaksQuery } from '../results/breaks.js';
import type { ReconcileContext } from '../context.js';
import { type Day, runIds } from '../day.js';
import { isNotUndone, standingPairsOf } from '../match/move-rows.js';
import { sourceOfRow } from '../rows.js';
import { openNow, rowsWithReferences } from './apply.js';

const DECIDED_ROW = sql.raw(
  `row_id as id, tag, side, to_char(date, 'YYYY-MM-DD') as date, reference, amount::text, currency`,
);

type Found = DecidedRow & { id: string; kind?: string; match?: string; sharedId?: string };

function decided(found: Found[]): DecidedRow[] {
  const distinct = new Map(found.map((row) => [row.id, row]));
  return [...distinct.values()].map(({ tag, side, date, reference, amount, currency }) => ({
    tag,
    side,
    date,
    reference,
    amount,
    currency,
  }));
}

function isNamed(names: string[]): SQL {
  return sql`(tag = any(${sql.param(names)}::text[]) or reference = any(${sql.param(names)}::text[]))`;
}

/** An id names one row, with the other half of its break. A reference names every open row that has it. */
async function openRowsNamed(
  tx: Queryable,
  day: Day,
  names: string[],
  takesBothHalves: boolean,
): Promise<DecidedRow[]> {
  // 0.1.0 printed one id for all the rows that say the same, and it still names any of those that it stored.
  const sharedId = sql`case when ${sourceOfRow(sql`row_id`)} in (
    select s.id from ${sources} s join ${readings} r on r.id = reading_id where execution = ${READ_BY_FIRST_RELEASE}) then left(tag, 12) end`;
  const sharesAReference = sql`kind like '%differs' and reference in (select reference from (${openNow(day)}) as o where ${isNamed(names)})`;
  const found = await rowsOf<Found>(
    tx,
    sql`select ${DECIDED_ROW}, kind, ${sharedId} as "sharedId" from (${openNow(day)}) as o
        where ${isNamed(names)} or left(tag, 12) = any(${sql.param(names)}::text[]) or (${sharesAReference}) order by row_id`,
  );
  const taken: Found[] = [];
  for (const name of names) {
    const byId =
      found.find((row) => row.tag === name && !taken.includes(row)) ??
      found.find((row) => row.sharedId === name && !taken.includes(row));
    const isHalfOf = (row: Found): boolean =>
      takesBothHalves && Boolean(byId?.kind?.endsWith('differs')) && row.reference === byId?.reference;
    const named = found.filter((row) => (byId ? row === byId || isHalfOf(row) : row.reference === name));
    if (named.length === 0)
      throw new Refusal(
        'bad-decision',
        message`${data(name)} is no open row; somebody may have just dealt with it. See \`daybreak breaks\``,
      );
    taken.push(...named);
  }
  return decided(taken);
}

async function openRowsPassing(
  tx: Queryable,
  { job }: ReconcileContext,
  day: Day,
  filter: BreakFilter,
): Promise<DecidedRow[]> {
  const passing = sql`select unnest(row_ids) from (${breaksQuery(job, day, 'now', filter)}) as breaks`;
  return decided(
    await rowsOf<Found>(
      tx,
      sql`select ${DECIDED_ROW} from (${openNow(day)}) as o where row_id in (${passing}) order by row_id`,
    ),
  );
}

/** The members of the matches, or the write-offs, that hold a named row. */
async function closedRowsNamed(
  tx: Queryable,
  day: Day,
  names: string[],
  type: 'matched' | 'written_off',
): Promise<DecidedRow[]> {
  const standing = sql`${movements} m where run_id = any(${runIds(day)}) and type = ${type} and ${isNotUndone(day)}`;
  const found = await rowsOf<Found>(
    tx,
    sql`select ${DECIDED_ROW}, match from ${standing} and match in (select match from ${standing} and ${isNamed(names)})`,
  );
  const stored =
    type === 'matched'
      ? await rowsOf<Found>(tx, sql`select ${DECIDED_ROW} from (${rowsWithReferences(day, names)}) as stored`)
      : [];
  const from = stored.map(({ date }) => date).sort()[0];
  const pairs = from
    ? await rowsOf<{ ours: string; theirs: string }>(
        tx,
        standingPairsOf(
          day,
          stored.map(({ id }) => id),
          from,
        ),
      )
    : [];
  found.push(...pairs.flatMap(({ ours, theirs }) => stored.filter(({ id }) => id === ours || id === theirs)));
  const unknown = names.find((name) => !found.some(({ tag, reference }) => tag === name || reference === name));
  if (unknown)
    throw new Refusal(
      'bad-decision',
      message`${data(unknown)} is in no ${type === 'matched' ? 'match' : 'write-off'}; see \`daybreak trace\``,
    );
  return decided(found);
}

/** The rows that a decision is about, from its names or its filter. */
export async function rowsFor(
  tx: Queryable,
  context: ReconcileContext,
  day: Day,
  action: Action,
  { rows: names, filter }: { rows: string[]; filter?: BreakFilter },
): Promise<DecidedRow[]> {
  if (action === 'close') return [];
  const mayFilter = action === 'assign' || action === 'note' || action === 'write-off';
  if (names.length > 0 === (filter !== undefined) || (filter && !mayFilter))
    throw new Refusal(
      'bad-decision',
      `Name the rows by id or reference${mayFilter ? ', or give a filter, but not both' : ''}`,
    );
  if (action === 'unmatch' || action === 'reopen')
    return closedRowsNamed(tx, day, names, action === 'unmatch' ? 'matched' : 'written_off');
  const rows = filter
    ? await openRowsPassing(tx, context, day, filter)
    : await openRowsNamed(tx, day, names, action !== 'match' || names.length === 1);
  if (rows.length === 0) throw new Refusal('bad-decision', 'No open break passes that filter');
  const cancelOut =
    rows.length > 1 &&
    new Set(rows.map(({ currency }) => currency)).size === 1 &&
    isZero(sum(rows.map(({ amount }) => amount)));
  if (action === 'match' && new Set(rows.map(({ side }) => side)).size < 2 && !cancelOut) {
    throw new Refusal(
      'bad-decision',
      'A match needs rows of both sides, or rows of one that add up to nothing; write a lone row off instead',
    );
  }
  return rows;
}
