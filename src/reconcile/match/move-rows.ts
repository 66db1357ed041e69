// The only two ways in which a row leaves or rejoins the open items after pairing. Each leaves its movement.
import { type SQL, sql } from 'drizzle-orm';
import type { CalendarDate } from '../../calendar/dates.js';
import { type Queryable, rowsOf } from '../../db/database.js';
import {
  type AdjustmentKind,
  adjustments,
  matchBlocks,
  type Movement,
  movements,
  openItems,
  sources,
} from '../../db/schema/reconcile.js';
import { type Day, runIds } from '../day.js';
import { changeItems, openIn, removeItems } from '../open-items.js';
import { countedRows, ROW_COLUMNS, rowIdArray, sourceOfRow, storedRows } from '../rows.js';

/** A person's decision, as opposed to the day's own computing. */
export interface ByHand {
  id: number;
  effective: CalendarDate;
}

export interface Closing {
  type: Extract<Movement, 'matched' | 'written_off' | 'withdrawn'>;
  rule?: string;
  weakness?: number;
  byHand?: ByHand;
}

/** For a movement `m`. */
export function isNotUndone(day: Pick<Day, 'chain'>): SQL {
  return sql`not exists (select from ${movements} u where u.undoes = m.id and u.run_id = any(${runIds(day)}))`;
}

/** Takes sets of rows out of the open items. Each set is one match or one write-off. */
export async function closeRows(
  tx: Queryable,
  day: Day,
  sets: string[][],
  { type, rule, weakness, byHand }: Closing,
): Promise<void> {
  if (sets.length === 0) return;
  const [runId, effective] = [day.run.id, byHand?.effective ?? day.date];
  const kind: AdjustmentKind = byHand ? 'unnamed' : 'tolerance';
  await tx.execute(sql`
    with sets as materialized (select gen_random_uuid() as match, string_to_array(ids, ' ')::bigint[] as ids
      from unnest(string_to_array(${sets.map((ids) => ids.join(' ')).join()}, ',')) as ids),
    moved as (
      insert into ${movements} (run_id, type, effective, rule, weakness, decision_id, match, ${ROW_COLUMNS})
      select ${runId}, ${type}, ${effective}, ${rule ?? null}, ${weakness ?? null}, ${byHand?.id ?? null}, match, ${ROW_COLUMNS}
      from (select match, unnest(ids) as row_id from sets) as members join ${openIn(runId)} as open using (row_id)
      returning type, match, currency, case side when 'ours' then -amount else amount end as amount)
    insert into ${adjustments} (run_id, effective, kind, match, currency, amount)
    select ${runId}, ${effective}, ${kind}, match, currency, sum(amount) from moved
    where type = 'matched' group by match, currency having sum(amount) <> 0`);
  const ids = sql`unnest(${rowIdArray(sets.flat())})`;
  if (byHand) await changeItems(tx, runId, 'closed_on', sql`select ${ids}, ${effective}::date`);
  else await removeItems(tx, runId, sql`select ${ids}`);
}

/** Stores the movement and the open item for each of `rows`, which selects undoes, undoes_run and a row's columns. */
export async function openRows(
  tx: Queryable,
  day: Day,
  type: 'reopened' | 'added',
  rows: SQL,
  byHand?: ByHand,
): Promise<string[]> {
  const opened = await rowsOf<{ id: string }>(
    tx,
    sql`with moved as (
          insert into ${movements} (run_id, type, effective, decision_id, undoes, undoes_run, ${ROW_COLUMNS})
          select ${day.run.id}, ${type}, ${byHand?.effective ?? day.date}, ${byHand?.id ?? null}, * from (${rows}) as rows returning ${ROW_COLUMNS})
        insert into ${openItems} (run_id, opened_on, kind, repeats, ${ROW_COLUMNS})
        select ${day.run.id}, ${byHand?.effective ?? null}, 'only_' || side, false, * from moved returning row_id as id`,
  );
  return opened.map(({ id }) => id);
}

/** Selects the pairs in `match_blocks` that hold any of these rows and still stand: run_id, ours and theirs. */
export function standingPairsOf(day: Pick<Day, 'chain'>, ids: string[], from: CalendarDate): SQL {
  const wanted = sql`(select unnest(${rowIdArray(ids)}))`;
  return sql`
    select * from (select run_id, unnest(ours) as ours, unnest(theirs) as theirs from ${matchBlocks} where run_id = any(${runIds(day, from)})) as pair
    where (ours in ${wanted} or theirs in ${wanted})
      and not exists (select from ${movements} u where u.run_id = any(${runIds(day)}) and u.undoes_run = pair.run_id and u.row_id = pair.ours)`;
}

export interface Reopening {
  /** The earliest day of the rows. Without it, only matches by the later rules and by hand are looked for. */
  from?: CalendarDate;
  /** Which movements `m` may be undone. */
  among: SQL;
  byHand?: ByHand;
}

/** Undoes the matches or write-offs that hold these rows, and returns all the rows that are then open again. */
export async function reopenRows(
  tx: Queryable,
  day: Day,
  ids: string[],
  { from, among, byHand }: Reopening,
): Promise<string[]> {
  if (ids.length === 0) return [];
  const standing = sql`${movements} m where run_id = any(${runIds(day, from)}) and type in ('matched', 'written_off') and (${among}) and ${isNotUndone(day)}`;
  const isHit = sql`match in (select match from ${standing} and row_id in (select unnest(${rowIdArray(ids)})))`;
  const unpacked = await openRows(
    tx,
    day,
    'reopened',
    sql`select id, null::integer, ${ROW_COLUMNS} from ${standing} and ${isHit}`,
    byHand,
  );
  const pairs = from
    ? await rowsOf<{ run_id: number; ours: string; theirs: string }>(tx, standingPairsOf(day, ids, from))
    : [];
  if (pairs.length === 0) return unpacked;

  const members = rowIdArray(pairs.flatMap(({ ours, theirs }) => [ours, theirs]));
  const sourceIds = sql`array(select distinct ${sourceOfRow(sql`unnest(${members})`)})`;
  const references = sql`select reference collate "C" from (${storedRows(sourceIds, sql`id in (select unnest(${members}))`)}) as members`;
  const stored = countedRows(day, {
    places: sql`(side, date) in (select side, date from ${sources} where id = any(${sourceIds}))`,
    which: sql`reference collate "C" in (${references})`,
  });
  const runs = sql`unnest(${members}, ${sql.param(pairs.flatMap((pair) => [pair.run_id, pair.run_id]))}::integer[]) as pair (row_id, run_id)`;
  return [
    ...unpacked,
    ...(await openRows(
      tx,
      day,
      'reopened',
      sql`select null::bigint, run_id, ${ROW_COLUMNS} from (${stored}) as r join ${runs} using (row_id)`,
      byHand,
    )),
  ];
}
