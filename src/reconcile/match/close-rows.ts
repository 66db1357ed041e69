// Closes open rows, as a match, a write-off or a withdrawal, and records a movement for each.
//
//   side    open    allocated  open afterwards
//   ours    900.00  500.00     400.00
//   theirs  300.00  300.00     nothing
//   theirs  200.00  200.00     nothing
import { type SQL, sql } from 'drizzle-orm';
import { type Queryable, queryRows } from '../../db/database.js';
import { adjustments, type DifferenceKind } from '../../db/schema/books.js';
import { type RowMovement, movements } from '../../db/schema/matches.js';
import { typedDetails } from '../../db/schema/rows.js';
import type { Amount } from '../../money/amount.js';
import type { Day } from '../day.js';
import { openIn } from '../open-items.js';
import { PAID, ROW_COLUMNS, rowColumnsWith } from '../row-sql.js';
import { insertLearned } from './learned-accounts.js';
import { type ByHand, putOpen, type Rest, takeOut } from './update-open-amounts.js';

/** What is allocated of an open row. Without an `amount`, it is all that is open. */
export interface Allocated {
  id: string;
  amount?: Amount;
}

/** One match, or one write-off. */
export interface ClosedSet {
  parts: Allocated[];
  /** What agreed, where the rule's name does not say it all. */
  why?: string;
  /** The match is too uncertain to learn from it whose account the line came from. */
  isGuessed?: boolean;
}

export interface Closing {
  type: Extract<RowMovement, 'matched' | 'written_off' | 'withdrawn'>;
  rule?: string;
  ruleRank?: number;
  /** What the difference of a match is booked as. */
  as?: DifferenceKind;
  byHand?: ByHand;
}

/**
 * Selects match, kind, currency and amount: what the sides of each match in `moved` differ by. Amounts are subtracted
 * only in a currency that all the match's rows were settled or paid in. What is then left in each is the conversion.
 *
 *   ours 100.00 USD, theirs 90.00 EUR that was paid as 99.00 USD, `as: 'fee'`
 *   gives fee -1.00 USD, conversion -99.00 USD and conversion 90.00 EUR
 */
function adjustmentsOf(moved: SQL, as: DifferenceKind | undefined): SQL {
  return sql`
    with signed as materialized (
      select match, currency, payer_currency, sign * amount as amount, sign * (${PAID}) as paid
      from (select *, case side when 'ours' then -1 else 1 end as sign, ${typedDetails(sql`details`)}
        from ${moved} where type = 'matched') as rows),
    differences as materialized (
      select distinct on (match) match, common as currency, sum(case when currency = common then amount else paid end) as amount
      from signed join (select distinct match, currency as common from signed) as currencies using (match)
      where ${as !== undefined} group by match, common
      having bool_and(currency = common or (payer_currency = common and paid is not null) is true) order by match, common)
    select match, ${as ?? null}::text, currency, amount from differences where amount <> 0
    union all select match, 'conversion', currency, sum(amount)
    from (select match, currency, amount from signed union all select match, currency, -amount from differences) as legs
    group by match, currency having sum(amount) <> 0`;
}

/** Selects the sets, each with a new id for its match. */
function withMatchIds(sets: ClosedSet[]): SQL {
  return sql`
    select gen_random_uuid() as match, parts, why, "isGuessed" as is_guessed
    from jsonb_to_recordset(${JSON.stringify(sets)}::jsonb) as sets (parts jsonb, why text, "isGuessed" boolean)`;
}

/**
 * Selects each set's open rows, with the amount that it allocates of each. The parts go through an array because the
 * planner expects 10 elements of one, and 100 of JSON.
 */
function membersOf(sets: SQL, open: SQL): SQL {
  return sql`
    select match, why, open.*, coalesce((allocation ->> 'amount')::numeric, amount) as allocated
    from (select match, why, unnest(array(select jsonb_array_elements(parts))) as allocation from ${sets}) as listed
    join ${open} as open on row_id = (allocation ->> 'id')::bigint`;
}

function insertMovements(day: Day, members: SQL, { type, rule, ruleRank, byHand }: Closing): SQL {
  const columns = rowColumnsWith({
    amount: sql`allocated`,
    whole: sql`case when allocated <> amount then coalesce(whole, amount) else whole end`,
  });
  return sql`
    insert into ${movements} (run_id, type, effective, rule, rule_rank, decision_id, match, why, is_part, repeats, ${ROW_COLUMNS})
    select ${day.run.id}, ${type}, ${byHand?.effective ?? day.date}, ${rule ?? null}, ${ruleRank ?? null}, ${byHand?.id ?? null},
      match, why, allocated <> amount, repeats and ${type === 'written_off'}, ${columns}
    from ${members} returning *`;
}

/** Closes each set, books its difference, and learns who paid. What a set does not allocate of a row stays open. */
export async function closeRows(tx: Queryable, day: Day, sets: ClosedSet[], closing: Closing): Promise<void> {
  if (sets.length === 0) return;
  const { as, byHand } = closing;
  const runId = day.run.id;
  const rowIds = sets.flatMap(({ parts }) => parts.map(({ id }) => id));
  const certain = sql`select * from moved where type = 'matched' and match not in (select match from sets where is_guessed)`;
  const rests = await queryRows<Rest>(
    tx,
    sql`with sets as materialized (${withMatchIds(sets)}),
        members as materialized (${membersOf(sql`sets`, openIn(runId, { rowIds }))}),
        moved as (${insertMovements(day, sql`members`, closing)}),
        learned as (${insertLearned(runId, certain)}),
        adjusted as (
          insert into ${adjustments} (run_id, effective, match, kind, currency, amount)
          select ${runId}, ${byHand?.effective ?? day.date}, * from (${adjustmentsOf(sql`moved`, as)}) as found)
        select moved.id as "movementId", members.amount - allocated as amount from moved join members using (row_id) where is_part`,
  );
  await takeOut(tx, day, rowIds, byHand);
  await putOpen(tx, day, rests, byHand);
}
