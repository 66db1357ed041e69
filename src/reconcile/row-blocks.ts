import { type SQL, sql } from 'drizzle-orm';
import { rowBlocks } from '../db/schema/reconcile.js';

/** Stored rows depend on this number and on `partOf`, so neither can change without a migration. */
export const PARTS = 64;

// Bounds the size of a block, and the memory that building one takes.
const LINES_IN_A_STRETCH = 100_000;

export function partOf(reference: SQL): SQL {
  return sql`(hashtext(${reference}) & ${sql.raw(String(PARTS - 1))})`;
}

/** Packs and stores the rows of a query that selects line, reference, amount, currency and each of `extras`. */
export function storeRows(
  sourceId: number,
  rows: SQL,
  extras: Partial<Record<'keys' | 'instants' | 'dates' | 'texts' | 'details' | 'identities', SQL>>,
): SQL {
  const names = sql.raw(Object.keys(extras).join(', '));
  const arrays = Object.values(extras).map((value) => sql`array_agg(${value})`);
  return sql`
    insert into ${rowBlocks} (source_id, part, currency, rows, total, lines, refs, amounts, ${names})
    select ${sourceId}, ${partOf(sql`reference`)}, currency, count(*), coalesce(sum(amount), 0),
      array_agg(line), array_agg(reference), array_agg(amount), ${sql.join(arrays, sql`, `)}
    from (${rows}) as source
    group by 2, 3, line / ${sql.raw(String(LINES_IN_A_STRETCH))}`;
}
