// Hands the rows of the user's table to an insert 100,000 at a time, as grouping them all at once would spill to disk.
import { type SQL, sql } from 'drizzle-orm';
import type { Queryable } from '../../db/database.js';
import { planForManyRows } from '../../db/planner-settings.js';
import { CLOSE_CURSOR, DECLARE_CURSOR, nextRows, PLAN_FOR_WHOLE_CURSOR } from '../../db/server-cursor.js';

/** Bounds the size of a block, and the memory that building one takes. */
const ROWS_IN_A_CHUNK = 100_000;

/** The columns that every query of a `TableQuery` has. */
export const TABLE_COLUMNS = {
  key: 'text',
  reference: 'text',
  amount: 'numeric',
  at: 'timestamptz',
  details: 'text',
  written_currency: 'text',
};

/**
 * Calls `store` with SQL that selects the next chunk of a query's rows: `columns`, and `line`, which counts all the rows
 * from 1. `store` must read it once, and return how many rows it had. The rows come from one cursor, and so one
 * snapshot: a payment that commits meanwhile is wholly in or wholly out.
 */
export async function inChunks(
  tx: Queryable,
  query: SQL,
  columns: Record<string, string>,
  store: (chunk: SQL) => Promise<number>,
): Promise<void> {
  const typed = Object.entries(columns).map(([name, type]) => `${name}::${type}`);
  await planForManyRows(tx);
  await tx.execute(PLAN_FOR_WHOLE_CURSOR);
  await tx.execute(sql`${sql.raw(DECLARE_CURSOR)} select ${sql.raw(typed.join(', '))} from (${query}) as found`);
  for (let before = 0, isLast = false; !isLast; before += ROWS_IN_A_CHUNK) {
    const chunk = sql`select *, ${before} + position::integer as line from (${nextRows(ROWS_IN_A_CHUNK, columns)}) as fetched`;
    isLast = (await store(chunk)) < ROWS_IN_A_CHUNK;
  }
  await tx.execute(CLOSE_CURSOR);
}
