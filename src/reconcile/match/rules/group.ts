// Rows with a `group`, or else several with one reference, against one row that names them and is their sum.
//
//   ours    98.25 and 49.00, both in the group po_1
//   theirs  "Stripe payout po_1"  147.25
import { sql, type SQL } from 'drizzle-orm';
import type { Side } from '../../../db/schema/deliveries.js';
import { bothWays, byName, IS_PAID_OUT_AS_IT_IS, mentioned, otherSide, tied } from '../ties.js';

export function byGroup(tolerance: string | undefined): SQL {
  const groups = (side: Side): SQL => sql`
    select coalesce(details ->> 'group', reference), array_agg(row_id order by row_id), sum(amount), currency from free
    where side = ${side} and not repeats and ${IS_PAID_OUT_AS_IT_IS} group by 1, currency having count(*) > 1 or bool_or(details ? 'group')`;
  const anyGroups = (side: Side): SQL =>
    sql`exists (select from (${groups(side)}) as g (key, ids, amount, currency) where key <> '')`;
  return bothWays(
    (side) =>
      sql`select * from ((${tied(side, groups(side), byName(otherSide(side)), tolerance)}) union all (${mentioned(side, groups(side), tolerance)})) as ties where ${anyGroups(side)}`,
  );
}
