// The rows that are open at the end of a revision of a day. A revision stores only the rows that it opens or changes,
// and notes which it ends. It reads the others from the revisions in its `basis`.
//
//   revision   basis     stores  ends  has open
//   Monday               A, B          A, B
//   Tuesday    Mon       C       A     B, C
//   Wednesday  Mon, Tue                B, C
import { and, eq, isNull, type SQL, sql } from 'drizzle-orm';
import { onlyRow, type Queryable, queryRows } from '../db/database.js';
import { days } from '../db/schema/days.js';
import { endedItems, openItems } from '../db/schema/open-items.js';
import { typedDetails } from '../db/schema/rows.js';
import { idArray } from './published.js';
import { areFew, passesFilter, type RowFilter } from './row-filter.js';
import { ROW_COLUMN_NAMES, ROW_COLUMNS, rowIdArray } from './row-sql.js';

const MAX_CANDIDATES = 5;

/** What a revision may change of an open row. */
const STATE = ['kind', 'repeats', 'cancelled', 'ties', 'closed_on'] as const;
type Changeable = (typeof STATE)[number] | 'unmatched_by';

const STORED_COLUMNS = sql`${ROW_COLUMNS}, ${sql.raw(STATE.join(', '))}`;

/**
 * Selects a revision's items, with those that a decision has closed since. `stored_by` is the revision that holds each.
 * With a few `keys`, the time does not depend on how many other rows are open.
 */
export function itemsOf(runId: number | null, keys?: RowFilter): SQL {
  const ofDay = (value: SQL): SQL => sql`(select ${value} from ${days} where run_id = ${runId})`;
  const holders = sql`any(${ofDay(sql`basis || run_id`)}::integer[])`;
  // This test excludes nothing, but makes the planner use the index. It cannot see into `holders`, and would scan every
  // job's rows.
  const isInRange = sql`run_id between ${ofDay(sql`least(run_id, basis[1])`)} and ${ofDay(sql`greatest(run_id, basis[cardinality(basis)])`)}`;
  // For a few keys, `+ 0` keeps the planner off the indexes that begin with the revision, and `offset 0` from hashing.
  const [holder, oneByOne] = keys && areFew(keys) ? [sql`run_id + 0`, sql`offset 0`] : [sql`run_id`];
  const isAwaited = sql`exists (select from jsonb_to_recordset(${ofDay(sql`awaited`)} -> side) as awaited ("from" date, "to" date)
    where since between "from" and "to")`;
  return sql`(
    select run_id as stored_by, ${STORED_COLUMNS}, case when run_id = ${runId} then opened_on end as opened_on, ${typedDetails(sql`details`)},
      kind in ('only_ours', 'only_theirs') and not cancelled and whole is null
        and (since > ${ofDay(sql`in_transit_after`)} or (${ofDay(sql`awaited <> '{}'`)} and ${isAwaited})) as pending,
      case when ties is not null then array(
        select jsonb_array_elements_text(tie -> 'ids') from (select value as tie from jsonb_each(ties) order by key::integer) as by_rule
        limit ${sql.raw(String(MAX_CANDIDATES))}) end as candidates,
      jsonb_path_query_array(ties, '$.*.sets[*]') as candidate_sets, jsonb_path_query_first(ties, '$.*.why') #>> '{}' as candidates_why
    from ${openItems} item
    where ${holder} = ${holders} and ${isInRange} and ${passesFilter(keys)} and (run_id = ${runId} or closed_on is null)
      and not exists (select from ${endedItems} e
        where e.${holder} = ${holders} and e.stored_by = item.run_id and e.row_id = item.row_id ${oneByOne}))`;
}

/** Selects the rows that are open in a revision, counting every decision. */
export function openIn(runId: number | null, keys?: RowFilter): SQL {
  return sql`(select * from ${itemsOf(runId, keys)} as items where closed_on is null)`;
}

/** Notes that a revision no longer carries some items. `items` selects stored_by and row_id. */
export function endItems(runId: number, items: SQL): SQL {
  return sql`insert into ${endedItems} (run_id, stored_by, row_id)
    select ${runId}::integer, stored_by, row_id from (${items}) as ending where stored_by <> ${runId}`;
}

/**
 * CTEs that set one column of some open rows: in place if the revision stores the row, and else by storing it anew.
 * `changes` names an earlier CTE that selects row_id and new_value, for rows within `keys` if those are given.
 */
export function changingItems(runId: number, column: Changeable, changes: SQL, keys?: RowFilter): SQL {
  const values = [...ROW_COLUMN_NAMES, ...STATE].map((name) => (name === column ? 'new_value' : name));
  return sql`
    changed_in_place as (
      update ${openItems} item set ${sql.raw(column)} = new_value from ${changes} as changed (changed_id)
      where run_id = ${runId} and closed_on is null and row_id = changed_id and ${passesFilter(keys)}),
    carried as materialized (
      select * from ${openIn(runId, keys)} as open join ${changes} using (row_id)
      where stored_by <> ${runId} and exists (select from ${changes})),
    ended as (${endItems(runId, sql`select * from carried`)}),
    stored_anew as (insert into ${openItems} (run_id, ${STORED_COLUMNS}) select ${runId}, ${sql.raw(values.join(', '))} from carried)`;
}

/**
 * Sets one column of some open rows. `changes` selects row_id and new_value, for rows within `keys` if those are given.
 */
export async function changeItems(
  tx: Queryable,
  runId: number,
  column: Changeable,
  changes: SQL,
  keys?: RowFilter,
): Promise<void> {
  await tx.execute(
    sql`with changes (row_id, new_value) as materialized (${changes}), ${changingItems(runId, column, sql`changes`, keys)} select`,
  );
}

/** Takes rows out of a revision that is still being computed. */
export async function removeItems(tx: Queryable, runId: number, rowIds: string[]): Promise<void> {
  await tx.execute(sql`
    with ended as (${endItems(runId, sql`select * from ${openIn(runId, { rowIds })} as open`)})
    delete from ${openItems} where run_id = ${runId} and closed_on is null and ${passesFilter({ rowIds })}`);
}

/**
 * Makes each of some revisions, in date order, store its own copy of some rows, so that changing them in one revision
 * does not change them in the next.
 */
export async function detachItems(tx: Queryable, runIds: number[], keys: RowFilter): Promise<void> {
  const ids = new Set<string>();
  for (const runId of runIds)
    for (const { id } of await queryRows<{ id: string }>(
      tx,
      sql`select row_id as id from ${openIn(runId, keys)} as open`,
    ))
      ids.add(id);
  for (const runId of runIds.slice(1).toReversed()) {
    await changeItems(tx, runId, 'kind', sql`select row_id, kind from ${openIn(runId, keys)} as open`, keys);
    await tx.execute(sql`insert into ${endedItems} (run_id, stored_by, row_id)
      select run_id, holder, row_id from ${days}, unnest(basis) as holder, unnest(${rowIdArray([...ids])}) as row_id
      where run_id = ${runId} and holder = any(${idArray(runIds)}) on conflict do nothing`);
  }
}

/** Gives some rows the state in one published revision that they have in another. */
export async function copyItems(tx: Queryable, fromRunId: number, toRunId: number, rowIds: string[]): Promise<void> {
  await removeItems(tx, toRunId, rowIds);
  await tx.execute(sql`insert into ${openItems} (run_id, ${STORED_COLUMNS})
    select ${toRunId}, ${STORED_COLUMNS} from ${openIn(fromRunId, { rowIds })} as open`);
}

/**
 * Decides, once, whether a revision reads its carried rows from earlier revisions or stores them all anew. It stores
 * them anew when it would otherwise read 10 times as many rows as are open, or twice as many on a busy day, where
 * storing adds little. That bounds both the rows stored and the rows read.
 */
export async function chooseBasis(
  db: Queryable,
  runId: number,
  openingRunId: number | null,
  newRows: number,
): Promise<number[]> {
  const basisOf = async (id: number): Promise<number[] | null> =>
    onlyRow(await db.select({ basis: days.basis }).from(days).where(eq(days.runId, id))).basis;
  const chosen = await basisOf(runId);
  if (chosen) return chosen;
  let basis: number[] = [];
  if (openingRunId !== null) {
    const holders = idArray([...((await basisOf(openingRunId)) ?? []), openingRunId]);
    const counts = await queryRows<{ id: number; rows: number }>(
      db,
      sql`select run_id as id, count(*)::integer as rows from (
            select run_id from ${openItems} where run_id = any(${holders})
            union all select run_id from ${endedItems} where run_id = any(${holders})) as stored group by 1 order by 1`,
    );
    const { open } = onlyRow(
      await queryRows<{ open: number }>(db, sql`select count(*)::integer as open from ${openIn(openingRunId)} as open`),
    );
    const toRead = counts.reduce((sum, { rows }) => sum + rows, 0) + Math.min(newRows, open);
    const isBusyDay = 10 * newRows >= open;
    if (toRead < (isBusyDay ? 2 : 10) * open) basis = counts.map(({ id }) => id);
  }
  await db
    .update(days)
    .set({ basis })
    .where(and(eq(days.runId, runId), isNull(days.basis)));
  return (await basisOf(runId)) ?? basis;
}

/** Makes every revision that carries rows from some others hold those rows itself, so that the others can be deleted. */
export async function stopCarryingFrom(tx: Queryable, runIds: SQL): Promise<void> {
  const dependents = await queryRows<{ id: number }>(
    tx,
    sql`select run_id as id from ${days} where basis && array(${runIds}) and run_id <> all(array(${runIds})) order by 1 desc`,
  );
  // The latest comes first, as each may carry from those before it.
  for (const { id } of dependents) {
    await tx.execute(sql`insert into ${openItems} (run_id, ${STORED_COLUMNS})
      select ${id}, ${STORED_COLUMNS} from ${itemsOf(id)} as items where stored_by <> ${id}`);
    await tx.delete(endedItems).where(eq(endedItems.runId, id));
    await tx.update(days).set({ basis: [] }).where(eq(days.runId, id));
  }
}

/** Deletes the items of the `old` revisions, unless one of the `kept` revisions carries them. Both select run ids. */
export async function pruneItems(tx: Queryable, old: SQL, kept: SQL): Promise<void> {
  const unused = sql`array(${old} except select unnest(basis || run_id) from ${days} where run_id in (${kept}))`;
  for (const table of [openItems, endedItems])
    await tx.execute(sql`delete from ${table} where run_id = any(${unused})`);
  await tx.execute(
    sql`update ${days} set basis = '{}' where run_id in (${old}) and run_id not in (${kept}) and basis <> '{}'`,
  );
}
