import { is, SQL } from 'drizzle-orm';
import { PgColumn, PgDialect, PgTable } from 'drizzle-orm/pg-core';
import { qualifiedName } from '../db/user-tables.js';
import { fingerprintOf } from '../engine/fingerprint.js';

/** Tells whether two processes have loaded the same job: its settings, and the text of its functions. */
export function versionOf(job: object): string {
  const plain = (setting: string, value: unknown): unknown => {
    // A schema is a library's own structure, which may refer to itself.
    if (setting === 'root' || setting === 'params') return undefined;
    if (typeof value === 'function' || typeof value === 'bigint') return String(value);
    // A time in a setting has most likely come from the clock, as the config was loaded.
    if (typeof value === 'string' && /^\d{4}-\d\d-\d\dT[\d:]+\.\d{3}Z$/.test(value)) return 'a time';
    if (is(value, PgTable)) return qualifiedName(value);
    if (is(value, PgColumn)) return value.name;
    return is(value, SQL) ? new PgDialect().sqlToQuery(value) : value;
  };
  return fingerprintOf(JSON.stringify(job, plain));
}
