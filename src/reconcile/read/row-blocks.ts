// Writes `row_blocks`, where rows are packed in arrays and partitioned by the hash of their reference.
import { type SQL, sql } from 'drizzle-orm';
import type { Queryable } from '../../db/database.js';
import { lineTotals } from '../../db/schema/books.js';
import { accountIn, rejectedRows, rowBlocks } from '../../db/schema/rows.js';
import { setAside } from '../../db/schema/set-aside.js';
import { sources } from '../../db/schema/sources.js';
import type { SetAsideItem } from '../../engine/set-aside.js';

/** The number of partitions. Stored rows depend on it and on `partOf`, so neither can change without a migration. */
export const PARTS = 64;

export function partOf(reference: SQL): SQL {
  return sql`(hashtext(${reference}) & ${sql.raw(String(PARTS - 1))})`;
}

/** Splits the partitions into ranges that each hold about `limit` of `rows` rows. Returns a test of `part` for each. */
export function partitionRanges(rows: number, limit: number): SQL[] {
  const size = Math.max(1, Math.min(PARTS, Math.floor((PARTS * limit) / rows)));
  return Array.from(
    { length: Math.ceil(PARTS / size) },
    (_, index) => sql`part between ${index * size} and ${(index + 1) * size - 1}`,
  );
}

/** Selects `fee` and `deducted`, as `line_totals` has them, from the columns `details` and `amount`. */
export const FEES_OF_A_LINE = sql.raw(`coalesce((details ->> 'fee')::numeric, 0) as fee,
  coalesce(amount - (details ->> 'net')::numeric, (details ->> 'fee')::numeric, 0) as deducted`);

export interface RowsToStore {
  /** Selects line, reference, amount, currency and what `extras` needs. */
  rows: SQL;
  /** Turns the `currency` of `rows` into a code. It is evaluated once for each block, not for each row. */
  currencyCode: SQL;
  extras: Partial<Record<'keys' | 'instants' | 'dates' | 'texts' | 'details' | 'identities', SQL>>;
}

/** Packs one chunk of a file's or a table's rows into blocks, and stores those. `sourceId` may depend on the row. */
export function storeRows(sourceId: number | SQL, { rows, currencyCode, extras }: RowsToStore): SQL {
  const names = sql.raw(Object.keys(extras).join(', '));
  const arrays = Object.values(extras).map((value) => sql`array_agg(${value})`);
  return sql`
    insert into ${rowBlocks} (source_id, part, currency, rows, total, lines, refs, amounts, ${names})
    select ${sourceId}::integer, ${partOf(sql`reference`)}, ${currencyCode}, count(*), coalesce(sum(amount), 0),
      array_agg(line), array_agg(reference), array_agg(amount), ${sql.join(arrays, sql`, `)}
    from (${rows}) as source
    group by 1, 2, currency`;
}

/** Stores the count and sums of each source of a reading. Every day that uses the source is proved against them. */
export async function recordTotals(tx: Queryable, readingId: number): Promise<void> {
  await tx.execute(sql`
    update ${sources} s set (rows, totals) = (
      select coalesce(sum(rows), 0), coalesce(jsonb_object_agg(currency, total::text), '{}')
      from (select currency, sum(b.rows) as rows, sum(total) as total from ${rowBlocks} b where source_id = s.id group by 1) as sums)
    where reading_id = ${readingId}`);
  const withDetails = sql`
    select distinct source_id from ${rowBlocks}
    where details is not null and source_id = any(array(select id from ${sources} where reading_id = ${readingId}))`;
  const unpacked = sql`
    select source_id, currency, unnest(amounts) as amount, unnest(details)::jsonb as details
    from ${rowBlocks} where source_id = any(array(${withDetails})) offset 0`;
  const lines = sql`
    select source_id, coalesce(${accountIn(sql`details`)}, '') as account, coalesce(details ->> 'kind', '') as kind,
      currency, amount, ${FEES_OF_A_LINE}
    from (${unpacked}) as unpacked`;
  await tx.execute(sql`
    insert into ${lineTotals} (source_id, account, kind, currency, rows, amount, fee, deducted)
    select source_id, account, kind, currency, count(*), sum(amount), sum(fee), sum(deducted)
    from (${lines}) as lines group by 1, 2, 3, 4`);
}

/**
 * Copies what a lane has set aside, in earlier chunks and in `latest`, to its source, which may outlive the lane's run.
 */
export async function storeRejected(
  tx: Queryable,
  sourceId: number,
  checkpointId: number,
  latest: SetAsideItem[],
): Promise<void> {
  const texts = (field: 'item' | 'reason' | 'content'): SQL =>
    sql`${sql.param(latest.map((entry) => entry[field]?.replaceAll('\0', '') ?? null))}::text[]`;
  await tx.execute(sql`
    insert into ${rejectedRows} (source_id, item, reason, content)
    select ${sourceId}, * from (
      (select item, reason, content from ${setAside} where checkpoint_id = ${checkpointId} order by id)
      union all select * from unnest(${texts('item')}, ${texts('reason')}, ${texts('content')})) as rejected`);
}
