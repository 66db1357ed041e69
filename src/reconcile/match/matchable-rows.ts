// The rows that a rule may match, which depend on the rule's rank among the job's rules.
import { type SQL, sql } from 'drizzle-orm';
import { addDays } from '../../calendar/dates.js';
import type { DifferenceKind } from '../../db/schema/books.js';
import { movements } from '../../db/schema/matches.js';
import { typedDetails } from '../../db/schema/rows.js';
import { type Day, runIds } from '../day.js';
import type { ReconcileJob, Rule } from '../definition.js';
import { openIn } from '../open-items.js';
import { IS_DISPUTE, PAID, ROW_COLUMNS } from '../row-sql.js';
import { isNotUndone } from './active-matches.js';

export interface RankedRule {
  rule: Rule['by'];
  /** The lower, the stronger. It is stored as `movements.rule_rank`. */
  ruleRank: number;
  /** What a difference within the rule's tolerance is booked as. */
  as?: DifferenceKind;
}

/** The rank of the job's rule at an index: 1, 3, 5… Exact pairs by reference rank one below the `reference` rule. */
export function rankOfRule(ruleIndex: number): number {
  return 2 * ruleIndex + 1;
}

/** Tests whether a movement is a match by a weaker rule. */
export function isWeakerThan(ruleRank: number): SQL {
  return sql`type = 'matched' and rule_rank > ${ruleRank}`;
}

/**
 * Selects the open rows, and the rows that a weaker rule has matched whole within the look-back, since a stronger rule
 * may undo that match. `claim` is the highest `CLAIM` that a stronger rule has noted on the row, or 0.
 */
export function matchableRows(job: ReconcileJob, day: Day, ruleRank: number): SQL {
  const claim = sql`case when ties is null then 0
    else (select coalesce(max((value ->> 'claim')::integer), 0) from jsonb_each(ties) where key::integer < ${ruleRank}) end`;
  const open = sql`
    select ${ROW_COLUMNS}, account, ${PAID} as paid, payer_currency, ${claim} as claim, repeats, cancelled, true as is_open
    from ${openIn(day.run.id)} as open`;
  const partPayments = sql`
    select match from ${movements} where run_id = any(${runIds(day)}) and whole is not null and match is not null`;
  const weaklyMatched = sql`
    select ${ROW_COLUMNS}, account, ${PAID}, payer_currency, 0, false, false, false
    from (select *, ${typedDetails(sql`details`)} from ${movements}) m
    where run_id = any(${runIds(day, addDays(day.date, -job.lookBack))}) and ${isWeakerThan(ruleRank)}
      and ${isNotUndone(day)} and match not in (${partPayments})`;
  return sql`select *, ${IS_DISPUTE} as is_dispute from (${open} union all ${weaklyMatched}) as rows`;
}
