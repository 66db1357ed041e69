import type { SQL } from 'drizzle-orm';
import { PgDialect } from 'drizzle-orm/pg-core';
import pgUtils from 'pg/lib/utils.js';
import type { Casing } from './database.js';

export type SentValue = string | Buffer | null;

/** Stands for a value. Unlike `$1`, it cannot be in a quoted text or a comment. */
export const VALUE_MARK = '\0';

class MarkingDialect extends PgDialect {
  override escapeParam(): string {
    return VALUE_MARK;
  }
}

/** SQL as text with a `VALUE_MARK` for each value, and those values as the server gets them. */
export function compileSql(fragment: SQL, casing?: Casing): { text: string; values: SentValue[] } {
  const { sql: text, params } = new MarkingDialect({ casing }).sqlToQuery(fragment);
  return { text, values: params.map((param) => pgUtils.prepareValue(param)) };
}
