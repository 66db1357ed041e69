// Describes a condition in a way that changes when its meaning does, so that a resumed run can tell.
import { createHash } from 'node:crypto';
import type { SQL } from 'drizzle-orm';
import { PgDialect } from 'drizzle-orm/pg-core';
import type { Casing } from './database.js';

const PLACEHOLDERS = /\$\d+(?:, \$\d+)*/g;
/** A date, with or without a time, or a time of day to the second in any spelling. */
const TIME_AS_TEXT = /^\d{4}-\d\d-\d\d(?:$|[T ]\d)|\b\d\d:\d\d:\d\d/;
/** The seconds or milliseconds from 1970 to a time between 2001 and 2096. */
const EPOCH_TIME = /^[1-3](?:\d{9}|\d{12})(?:\.\d+)?$/;

/** A value as JSON, with each time in it blanked out. Dates, and the times of date libraries, come as their `toJSON`. */
function withoutTimes(value: unknown): string {
  return JSON.stringify([value], (_, inner: unknown) => {
    if (typeof inner !== 'string' && typeof inner !== 'number' && typeof inner !== 'bigint') return inner;
    const text = String(inner);
    return TIME_AS_TEXT.test(text) || EPOCH_TIME.test(text) ? null : text;
  });
}

/** Short, so that it tells little of a value that is a secret. */
function hashOf(texts: string[]): string {
  return createHash('sha256').update(texts.join()).digest('hex').slice(0, 6);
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
  return text.replace(PLACEHOLDERS, (list, offset: number) => {
    const values = list.split(', ').map((placeholder) => params[Number(placeholder.slice(1)) - 1]);
    const texts = values.map(withoutTimes);
    // The order of an `in (…)` list means nothing.
    return `?#${hashOf(text.endsWith(' in (', offset) ? [...new Set(texts)].sort() : texts)}`;
  });
}

/** A shape as a message shows it. */
export function withoutHashes(shape: string): string {
  return shape.replace(/\?#[\da-f]{6}/g, '?');
}
