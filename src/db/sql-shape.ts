// Describes a condition in a way that changes when its meaning does, so that a resumed run can tell.
import { createHash } from 'node:crypto';
import { inspect } from 'node:util';
import type { SQL } from 'drizzle-orm';
import { PgDialect } from 'drizzle-orm/pg-core';
import type { Casing } from './database.js';

const PLACEHOLDERS = /\$\d+(?:, \$\d+)*/g;
/** Seconds since 1970 passed this in 2001. */
const LEAST_EPOCH_TIME = 1e9;

function mayBeFromTheClock(value: unknown): boolean {
  if (typeof value === 'string') return /^\d{4}-\d\d-\d\d/.test(value);
  return value instanceof Date || (typeof value === 'number' && value >= LEAST_EPOCH_TIME);
}

/** A value may be a secret, so only a short hash of it is stored. */
function hashOf(values: unknown[]): string {
  const text = inspect(values, { depth: null, maxArrayLength: null, maxStringLength: null, breakLength: Infinity });
  return createHash('sha256').update(text).digest('hex').slice(0, 6);
}

/** SQL with `?` for each value or list of values. */
export function withoutValues(text: string): string {
  return text.replace(PLACEHOLDERS, '?');
}

/**
 * A condition's SQL, with `?` and a hash for each value or list of values, such as `"state" = ?#3fa9c1`. Dates and times
 * are left out of the hash, as a cut-off such as "30 days ago" differs each time that it is worked out.
 */
export function shapeOf(condition: SQL | undefined, casing?: Casing): string {
  if (!condition) return 'not set';
  const { sql: text, params } = new PgDialect({ casing }).sqlToQuery(condition);
  return text.replace(PLACEHOLDERS, (list) => {
    const values = list.split(', ').map((placeholder) => params[Number(placeholder.slice(1)) - 1]);
    return `?#${hashOf(values.filter((value) => !mayBeFromTheClock(value)))}`;
  });
}

/** A shape as a message shows it. */
export function withoutHashes(shape: string): string {
  return shape.replace(/\?#[\da-f]{6}/g, '?');
}
