import { is, SQL } from 'drizzle-orm';
import { PgColumn, PgDialect, PgTable } from 'drizzle-orm/pg-core';
import { qualifiedName } from '../db/user-tables.js';
import { fingerprintOf } from '../engine/fingerprint.js';

/** Tells whether two processes have loaded the same job: its settings, and the text of its functions. */
export function versionOf(job: object): string {
  const plain = (setting: string, value: unknown): unknown => {
    if (setting === 'root') return undefined;
    if (typeof value === 'function' || typeof value === 'bigint') return String(value);
    if (is(value, PgTable)) return qualifiedName(value);
    if (is(value, PgColumn)) return value.name;
    // Without its values, which may come from the clock.
    return is(value, SQL) ? new PgDialect().sqlToQuery(value).sql : value;
  };
  return fingerprintOf(JSON.stringify(job, plain));
}
