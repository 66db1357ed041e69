// Rows that share a reference, compared exactly.
//
//   ours    ORD-17  10.00
//   theirs  ORD-17   9.99    matches under a tolerance of 0.02, and is otherwise a break whose amount differs
import { sql, type SQL } from 'drizzle-orm';
import type { Side } from '../../../db/schema/deliveries.js';
import { joinOnKey, MATCHABLE, otherSide, unitsByReference } from './candidates.js';

/** Equal rows pair off one to one, as in the first pass: open ones before matched ones, and oldest first. */
export function byExactReference(): SQL {
  const ranked = (side: Side): SQL => sql`(
    select row_id, reference, amount, currency, is_dispute, row_number() over (partition by reference, amount, currency, is_dispute
      order by is_open desc, unmatched_by is not null, as_paid, account is not null, date, length(key), key, row_id) as rank
    from ${MATCHABLE} where side = ${side} and reference <> ''
      and reference in (select reference from ${MATCHABLE} where side = ${otherSide(side)}))`;
  return sql`select array[a.row_id] as ours, array[b.row_id] as theirs, true as agrees, true as is_ready
    from ${ranked('ours')} a join ${ranked('theirs')} b using (reference, amount, currency, is_dispute, rank)`;
}

export function byReference(tolerance: string | undefined): SQL {
  const units = (side: Side): SQL => sql`(${unitsByReference(side)}) as units (key, ids, amount, currency)`;
  const shared = (side: Side): SQL =>
    sql`select * from ${units(side)} where key in (select key from ${units(otherSide(side))})`;
  return joinOnKey('ours', shared('ours'), shared('theirs'), tolerance);
}
