// A row whose reference stands in the other's text, as whole words in any case.
//
//   ours    INV-1  10.00
//   theirs  "Thanks for inv-1."  10.00    matches; "Thanks for INV-12" does not
import { sql, type SQL } from 'drizzle-orm';
import type { Side } from '../../../db/schema/deliveries.js';
import { mentioned } from '../ties.js';

export function byReferenceInText(tolerance: string | undefined): SQL {
  const ties = (side: Side): SQL =>
    mentioned(side, sql`select reference, array[row_id], amount, currency from free where side = ${side}`, tolerance);
  // A table has no text, and a line's reference would only be found in a row's again.
  return sql`(${ties('ours')}) union all (select * from (${ties('theirs')}) as ties where exists (select from free where side = 'ours' and text <> ''))`;
}
