import type { SQL } from 'drizzle-orm';
import { PgDialect } from 'drizzle-orm/pg-core';
import type { Database } from './database.js';

const PAGE_ROWS = 5000;

/** The rows of a query, a page in memory at a time. */
export async function* streamRows<Row>(db: Database, query: SQL): AsyncGenerator<Row, void> {
  const { sql, params } = new PgDialect().sqlToQuery(query);
  const client = await db.$client.connect();
  try {
    // The planner cannot see into arrays, so it would take a million packed rows for a few hundred.
    await client.query(
      `begin read only; set local enable_nestloop = off; set local jit = off; set local work_mem = '64MB'`,
    );
    await client.query(`declare pages no scroll cursor for ${sql}`, params);
    for (let more = true; more;) {
      const { rows } = await client.query(`fetch ${PAGE_ROWS} from pages`);
      more = rows.length === PAGE_ROWS;
      yield* rows as Row[];
    }
  } finally {
    client.release(true);
  }
}
