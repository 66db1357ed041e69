import { type SQL, sql } from 'drizzle-orm';
import { PgDialect } from 'drizzle-orm/pg-core';
import { type Database, type Queryable, rowsOf } from './database.js';
import { PLAN_FOR_MANY_ROWS } from './many-rows.js';
import { DEFAULT_TYPES } from './type-parsers.js';

const PAGE_ROWS = 5000;

let cursors = 0;

/** The rows of a query within a transaction, which ends the cursor if the caller stops early. */
export async function* pagesOf<Row>(tx: Queryable, query: SQL, pageRows = 1000): AsyncGenerator<Row[], void> {
  const name = sql.raw(`pages_${(cursors += 1)}`);
  await tx.execute(sql`declare ${name} no scroll cursor for ${query}`);
  for (let more = true; more;) {
    const page = await rowsOf<Row>(tx, sql`fetch ${sql.raw(String(pageRows))} from ${name}`);
    more = page.length === pageRows;
    yield page;
  }
  await tx.execute(sql`close ${name}`);
}

/** The rows of a query, a page in memory at a time. */
export async function* streamRows<Row>(db: Database, query: SQL, pageRows = PAGE_ROWS): AsyncGenerator<Row, void> {
  const { sql: text, params } = new PgDialect({ casing: db.casing }).sqlToQuery(query);
  const client = await db.$client.connect();
  try {
    await client.query(`begin read only; ${PLAN_FOR_MANY_ROWS}`);
    await client.query(`declare pages no scroll cursor for ${text}`, params);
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
