// What every rule starts from, and what it leaves on the rows that it could not match.
import { type SQL, sql } from 'drizzle-orm';
import { addDays } from '../../calendar/dates.js';
import type { Queryable } from '../../db/database.js';
import type { DifferenceKind } from '../../db/schema/books.js';
import { movements, typedDetails } from '../../db/schema/reconcile.js';
import { type Day, runIds } from '../day.js';
import type { ReconcileJob, Rule } from '../definition.js';
import { changeItems, changingItems, openIn } from '../open-items.js';
import { IS_DISPUTE, PAID, ROW_COLUMNS } from '../rows.js';
import { isNotUndone } from './standing.js';

/** Of what a tie lists. */
export const MOST_CANDIDATES_SHOWN = 5;
export const MOST_SHOWN_OF_A_SET = 20;

/** A rule in its place among a job's rules. */
export interface RuleAtWork {
  rule: Rule['by'];
  weakness: number;
  /** What a difference that it lets pass is booked as. */
  as?: DifferenceKind;
}

/** Even steps of weakness are exact matches, and odd ones those within a tolerance or by other evidence. */
export function weaknessOf(placeOfRule: number): number {
  return 2 * placeOfRule + 1;
}

/** For a movement. */
export function isWeakerThan(weakness: number): SQL {
  return sql`type = 'matched' and weakness > ${weakness}`;
}

/**
 * Selects the open rows, and those that a weaker rule has matched whole within the look-back. `claim` is that of the
 * stronger rules: no rule takes a row that one of them has several fits for.
 */
export function freeRows(job: ReconcileJob, day: Day, weakness: number): SQL {
  const claim = sql`case when ties is null then 0
    else (select coalesce(max((value ->> 'claim')::integer), 0) from jsonb_each(ties) where key::integer < ${weakness}) end`;
  return sql`
    select *, ${IS_DISPUTE} as is_dispute from (
      select ${ROW_COLUMNS}, account, ${PAID} as paid, payer_currency, ${claim} as claim, repeats, cancelled, true as is_open from ${openIn(day.run.id)} as open
      union all select ${ROW_COLUMNS}, account, ${PAID}, payer_currency, 0, false, false, false from (select *, ${typedDetails(sql`details`)} from ${movements}) m
      where run_id = any(${runIds(day, addDays(day.date, -job.lookBack))}) and ${isWeakerThan(weakness)} and ${isNotUndone(day)}
        and match not in (select match from ${movements} where run_id = any(${runIds(day)}) and whole is not null and match is not null)) as rows`;
}

/** Parts of a `with` clause that replace a rule's notes on the open rows. An earlier part `undecided` selects row_id and tie. */
export function notingTies(day: Day, weakness: number, among = sql`true`): SQL {
  const own = sql`${String(weakness)}::text`;
  return sql`
    changes as materialized (
      select row_id, nullif(coalesce(ties, '{}') - ${own} || jsonb_strip_nulls(jsonb_build_object(${own}, tie)), '{}') as new_value
      from ${openIn(day.run.id)} as open left join undecided using (row_id) where ${among} and ties -> ${own} is distinct from jsonb_strip_nulls(tie)),
    ${changingItems(day.run.id, 'ties')}`;
}

/** Drops what carried rows say of rules that the job no longer has. Each rule that it has brings its own up to date. */
export function forgetTies(tx: Queryable, day: Day, weaknesses: number[]): Promise<void> {
  const kept = sql`(select jsonb_object_agg(key, value) from jsonb_each(ties) where key::integer = any(${sql.param(weaknesses)}::integer[]))`;
  const changes = sql`select row_id, ${kept} from ${openIn(day.run.id)} as open where ties is not null and ties is distinct from ${kept}`;
  return changeItems(tx, day.run.id, 'ties', changes);
}
