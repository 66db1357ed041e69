import type { SQL } from 'drizzle-orm';
import { PgDialect } from 'drizzle-orm/pg-core';
import pgUtils from 'pg/lib/utils.js';
import type { Casing } from './database.js';

export type SentValue = string | Buffer | null;

/** SQL as the server gets it: its text, with `$1` and so on, and the values for those. */
export function compileSql(fragment: SQL, casing?: Casing): { text: string; values: SentValue[] } {
  const { sql: text, params } = new PgDialect({ casing }).sqlToQuery(fragment);
  return { text, values: params.map((param) => pgUtils.prepareValue(param)) };
}
