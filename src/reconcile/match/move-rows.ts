// The only ways in which money leaves or rejoins the open items after pairing. Each leaves its movement.
import { type SQL, sql } from 'drizzle-orm';
import type { CalendarDate } from '../../calendar/dates.js';
import { type Queryable, rowsOf } from '../../db/database.js';
import { adjustments, type DifferenceKind } from '../../db/schema/books.js';
import { type Movement, movements, openItems, typedDetails } from '../../db/schema/reconcile.js';
import type { Amount } from '../../money/amount.js';
import type { Day } from '../day.js';
import { changeItems, openIn, removeItems } from '../open-items.js';
import { idArray } from '../published.js';
import { countedRowsWithIds, PAID, ROW_COLUMNS, rowColumnsWith, rowIdArray } from '../rows.js';
import { learning, unlearn } from './learned.js';
import { idOfPair, standingMovements, standingPairsOf } from './standing.js';

/** A person's decision, as opposed to the day's own computing. */
export interface ByHand {
  id: number;
  effective: CalendarDate;
}

/** What is allocated of an open row. Without an `amount`, it is all that is open. */
export interface Allocated {
  id: string;
  amount?: Amount;
}

/** One match, or one write-off. */
export interface ClosedSet {
  parts: Allocated[];
  /** Where the rule's name does not say it all. */
  why?: string;
  /** It is no evidence of whose account the line came from. */
  isGuessed?: boolean;
}

export interface Closing {
  type: Extract<Movement, 'matched' | 'written_off' | 'withdrawn'>;
  rule?: string;
  weakness?: number;
  /** What the difference of a match is booked as. */
  as?: DifferenceKind;
  byHand?: ByHand;
}

/** What is open of a row after a movement. */
interface Rest {
  movementId: string;
  amount: Amount;
}

async function takeOut(tx: Queryable, { run }: Day, ids: string[], byHand?: ByHand): Promise<void> {
  if (ids.length === 0) return;
  const listed = sql`unnest(${rowIdArray(ids)})`;
  if (byHand)
    await changeItems(tx, run.id, 'closed_on', sql`select ${listed}, ${byHand.effective}::date`, { rowIds: ids });
  else await removeItems(tx, run.id, ids);
}

async function putOpen(tx: Queryable, { run }: Day, rests: Rest[], byHand?: ByHand): Promise<void> {
  if (rests.length === 0) return;
  const ids = rowIdArray(rests.map(({ movementId }) => movementId));
  const columns = rowColumnsWith({ amount: sql`rest`, whole: sql`nullif(coalesce(whole, amount), rest)` });
  await tx.execute(sql`
    insert into ${openItems} (run_id, opened_on, kind, repeats, ${ROW_COLUMNS})
    select ${run.id}, ${byHand?.effective ?? null}, 'only_' || side,
      coalesce((select repeats from ${movements} undone where undone.id = m.undoes), false), ${columns}
    from ${movements} m join unnest(${ids}, ${sql.param(rests.map(({ amount }) => amount))}::numeric[]) as rests (id, rest) using (id)
    where id = any(${ids})`);
}

/**
 * Selects match, kind, currency and amount from `moved`. Amounts are subtracted only within a currency: the one that all
 * of a match's rows were settled or paid in. What is then left in each currency is the conversion.
 */
function adjustmentsOf(as: DifferenceKind | undefined): SQL {
  return sql`
    with signed as materialized (
      select match, currency, payer_currency, sign * amount as amount, sign * (${PAID}) as paid
      from (select *, case side when 'ours' then -1 else 1 end as sign, ${typedDetails(sql`details`)} from moved where type = 'matched') as rows),
    differences as materialized (
      select distinct on (match) match, common as currency, sum(case when currency = common then amount else paid end) as amount
      from signed join (select distinct match, currency as common from signed) as currencies using (match) where ${as !== undefined}
      group by match, common having bool_and(currency = common or (payer_currency = common and paid is not null) is true) order by match, common)
    select match, ${as ?? null}::text, currency, amount from differences where amount <> 0
    union all select match, 'conversion', currency, sum(amount)
    from (select match, currency, amount from signed union all select match, currency, -amount from differences) as legs
    group by match, currency having sum(amount) <> 0`;
}

/** Allocates sets of open rows. What a set leaves of a row stays open. */
export async function closeRows(tx: Queryable, day: Day, sets: ClosedSet[], closing: Closing): Promise<void> {
  if (sets.length === 0) return;
  const { type, rule, weakness, as, byHand } = closing;
  const [runId, effective] = [day.run.id, byHand?.effective ?? day.date];
  const rowIds = sets.flatMap(({ parts }) => parts.map(({ id }) => id));
  const written = sets.map(({ parts, why, isGuessed }) => [
    parts.map(({ id, amount = '' }) => `${id}=${amount}`).join(' '),
    why,
    isGuessed,
  ]);
  const columns = rowColumnsWith({
    amount: sql`allocated`,
    whole: sql`case when allocated <> amount then coalesce(whole, amount) else whole end`,
  });
  const rests = await rowsOf<Rest>(
    tx,
    sql`with sets as materialized (
          select gen_random_uuid() as match, string_to_array(one ->> 0, ' ') as members, one ->> 1 as why, one ->> 2 = 'true' as is_guessed
          from jsonb_array_elements(${JSON.stringify(written)}::jsonb) as one),
        members as materialized (
          select match, why, open.*, coalesce(nullif(split_part(member, '=', 2), '')::numeric, amount) as allocated
          from (select match, why, unnest(members) as member from sets) as listed join ${openIn(runId, { rowIds })} as open on row_id = split_part(member, '=', 1)::bigint),
        moved as (
          insert into ${movements} (run_id, type, effective, rule, weakness, decision_id, match, why, is_part, repeats, ${ROW_COLUMNS})
          select ${runId}, ${type}, ${effective}, ${rule ?? null}, ${weakness ?? null}, ${byHand?.id ?? null}, match, why,
            allocated <> amount, repeats and ${type === 'written_off'}, ${columns}
          from members returning *),
        learned as (${learning(runId, sql`select * from moved where type = 'matched' and match not in (select match from sets where is_guessed)`)}),
        adjusted as (
          insert into ${adjustments} (run_id, effective, match, kind, currency, amount)
          select ${runId}, ${effective}, * from (${adjustmentsOf(as)}) as found)
        select moved.id as "movementId", members.amount - allocated as amount from moved join members using (row_id) where is_part`,
  );
  await takeOut(tx, day, rowIds, byHand);
  await putOpen(tx, day, rests, byHand);
}

/** Opens each of `rows`, which selects undoes, undoes_run and a row's columns, or adds it to what is open of its row. */
export async function openRows(
  tx: Queryable,
  day: Day,
  type: 'reopened' | 'added',
  rows: SQL,
  byHand?: ByHand,
): Promise<void> {
  const given = await rowsOf<{ id: string }>(
    tx,
    sql`select distinct row_id as id from (${rows}) as rows (undoes, undoes_run)`,
  );
  const opened = await rowsOf<Rest & { id: string; wasOpen: boolean }>(
    tx,
    sql`with given as materialized (select * from (${rows}) as rows (undoes, undoes_run)),
        rests as materialized (select row_id, amount as rest from ${openIn(day.run.id, { rowIds: given.map(({ id }) => id) })} as open),
        moved as (
          insert into ${movements} (run_id, type, effective, decision_id, is_part, undoes, undoes_run, ${ROW_COLUMNS})
          select ${day.run.id}, ${type}, ${byHand?.effective ?? day.date}, ${byHand?.id ?? null},
            row_id in (select row_id from rests) or row_number() over (partition by row_id) > 1, * from given returning id, row_id, amount)
        select row_id as id, max(id) as "movementId", sum(amount) + coalesce(rest, 0) as amount, rest is not null as "wasOpen"
        from moved left join rests using (row_id) group by row_id, rest`,
  );
  await takeOut(
    tx,
    day,
    opened.flatMap(({ id, wasOpen }) => (wasOpen ? id : [])),
    byHand,
  );
  await putOpen(tx, day, opened, byHand);
}

export interface Reopening {
  /** Which movements `m` may be undone. */
  among: SQL;
  /** The plain pairs of the first pass may be undone too. */
  withPairs?: boolean;
  /** A match that also holds any other row stays. */
  isOnlyOfThese?: boolean;
  byHand?: ByHand;
}

/** Undoes the matches or write-offs that hold these rows. */
export async function reopenRows(tx: Queryable, day: Day, ids: string[], reopening: Reopening): Promise<void> {
  if (ids.length === 0) return;
  const { among, withPairs, isOnlyOfThese, byHand } = reopening;
  const given = new Set(ids);
  const found = withPairs ? await standingPairsOf(tx, day, ids) : [];
  const pairs = found.filter(({ ours, theirs }) => !isOnlyOfThese || (given.has(ours) && given.has(theirs)));

  const standing = sql`${standingMovements(day)} and (${among})`;
  const hit = await rowsOf<{ match: string }>(
    tx,
    sql`select match from ${standing} and match = any(array(select match from ${standing} and row_id = any(${rowIdArray(ids)})))
        group by match ${sql`having bool_and(row_id in (select unnest(${rowIdArray(ids)})))`.if(isOnlyOfThese)}`,
  );
  if (hit.length + pairs.length > 0) await unlearn(tx, day, [...hit.map(({ match }) => match), ...pairs.map(idOfPair)]);
  if (hit.length > 0) {
    const isHit = sql`match = any(${sql.param(hit.map(({ match }) => match))}::uuid[])`;
    await openRows(
      tx,
      day,
      'reopened',
      sql`select id, null::integer, ${ROW_COLUMNS} from ${standing} and ${isHit}`,
      byHand,
    );
    await tx.execute(sql`
      insert into ${adjustments} (run_id, effective, is_reversal, match, kind, currency, amount)
      select ${day.run.id}, ${byHand?.effective ?? day.date}, true, match, kind, currency, -amount from ${adjustments} where ${isHit} and not is_reversal`);
  }
  if (pairs.length === 0) return;
  const members = pairs.flatMap(({ ours, theirs }) => [ours, theirs]);
  const runs = sql`unnest(${rowIdArray(members)}, ${idArray(pairs.flatMap(({ runId }) => [runId, runId]))}) as pair (row_id, run_id)`;
  const stored = await countedRowsWithIds(tx, day, members);
  await openRows(
    tx,
    day,
    'reopened',
    sql`select null::bigint, run_id, ${ROW_COLUMNS} from (${stored}) as r join ${runs} using (row_id)`,
    byHand,
  );
}
