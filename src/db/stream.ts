import type { SQL } from 'drizzle-orm';
import { PgDialect } from 'drizzle-orm/pg-core';
import type { Database } from './database.js';
import { PLAN_FOR_MANY_ROWS } from './many-rows.js';
import { DEFAULT_TYPES } from './type-parsers.js';

const PAGE_ROWS = 5000;

/** The rows of a query, a page in memory at a time. */
export async function* streamRows<Row>(db: Database, query: SQL, pageRows = PAGE_ROWS): AsyncGenerator<Row, void> {
  const { sql, params } = new PgDialect({ casing: db.casing }).sqlToQuery(query);
  const client = await db.$client.connect();
  try {
    await client.query(`begin read only; ${PLAN_FOR_MANY_ROWS}`);
    await client.query(`declare pages no scroll cursor for ${sql}`, params);
    for (let more = true; more;) {
      const { rows } = await client.query({ text: `fetch ${pageRows} from pages`, types: DEFAULT_TYPES });
      more = rows.length === pageRows;
      yield* rows as Row[];
    }
  } finally {
    await client.query('rollback').then(
      () => client.release(),
      () => client.release(true),
    );
  }
}
