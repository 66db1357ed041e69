import { type SQL, sql } from 'drizzle-orm';
import { rowBlocks } from '../../db/schema/reconcile.js';

/** Stored rows depend on this number and on `partOf`, so neither can change without a migration. */
export const PARTS = 64;

// Bounds the size of a block, and the memory that building one takes.
const LINES_IN_A_STRETCH = 100_000;

export function partOf(reference: SQL): SQL {
  return sql`(hashtext(${reference}) & ${sql.raw(String(PARTS - 1))})`;
}

export interface RowsToStore {
  /** Selects line, reference, amount, currency and what `extras` needs. */
  rows: SQL;
  /** Makes a code of what `rows` calls the currency. This is done once for a block, not for each row. */
  currencyCode: SQL;
  extras: Partial<Record<'keys' | 'instants' | 'dates' | 'texts' | 'details' | 'identities', SQL>>;
}

/** Packs rows into blocks, and stores those. */
export function storeRows(sourceId: number, { rows, currencyCode, extras }: RowsToStore): SQL {
  const names = sql.raw(Object.keys(extras).join(', '));
  const arrays = Object.values(extras).map((value) => sql`array_agg(${value})`);
  return sql`
    insert into ${rowBlocks} (source_id, part, currency, rows, total, lines, refs, amounts, ${names})
    select ${sourceId}, ${partOf(sql`reference`)}, ${currencyCode}, count(*), coalesce(sum(amount), 0),
      array_agg(line), array_agg(reference), array_agg(amount), ${sql.join(arrays, sql`, `)}
    from (${rows}) as source
    group by 2, currency, line / ${sql.raw(String(LINES_IN_A_STRETCH))}`;
}
