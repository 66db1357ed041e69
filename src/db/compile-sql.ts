import type { SQL } from 'drizzle-orm';
import { PgDialect } from 'drizzle-orm/pg-core';
import pgUtils from 'pg/lib/utils.js';
import type { Casing } from './database.js';

export type SentValue = string | Buffer | null;

export interface CompiledSql {
  /** With `$1`, `$2`… for the values. */
  text: string;
  values: SentValue[];
}

/** Values as the server gets them. */
export function asSent(values: readonly unknown[]): SentValue[] {
  return values.map((value) => pgUtils.prepareValue(value));
}

export function compileSql(fragment: SQL, casing?: Casing): CompiledSql {
  const { sql: text, params } = new PgDialect({ casing }).sqlToQuery(fragment);
  return { text, values: asSent(params) };
}
