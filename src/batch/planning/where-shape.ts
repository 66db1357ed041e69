// Compares the `where` that a run began with to the one that the job has now. A run that resumes under a wider `where`
// would miss the rows behind its checkpoint, so only changes that can admit no new row are recognised.
//
// Times are not compared, as a cut-off such as "24 hours ago" differs each time that it is worked out. The run stores
// the times that it began with, and goes on with those.
import { and, is, or, SQL } from 'drizzle-orm';
import { compileSql, type SentValue } from '../../db/compile-sql.js';
import type { Casing } from '../../db/database.js';
import { sqlOf } from '../../db/plain-sql.js';
import { fingerprintOf } from '../../engine/fingerprint.js';

const PLACEHOLDERS = /\$\d+(?:, \$\d+)*/g;
/** A date, with or without a time, a list of those, or a time of day to the second in any spelling. */
const TIME_AS_TEXT = /^[{"]*\d{4}-\d\d-\d\d(?:$|"|[T ]\d)|\b\d\d:\d\d:\d\d/;
/** The seconds or milliseconds from 1970 to a time between 2001 and 2096. */
const EPOCH_TIME = /^[1-3](?:\d{9}|\d{12})(?:\.\d+)?$/;
/** Short, so that it tells little of a value that is a secret. */
const HASH_LENGTH = 6;

function isTime(value: SentValue | undefined): value is string {
  return typeof value === 'string' && (TIME_AS_TEXT.test(value) || EPOCH_TIME.test(value));
}

/** SQL with `?` for each value or list of values. */
export function withoutValues(text: string): string {
  return text.replace(PLACEHOLDERS, '?');
}

/** A condition's SQL, with `?` and a hash for each value or list of values, such as `"state" = ?#3fa9c1`. */
export function shapeOf(condition: SQL | undefined, casing: Casing | undefined): string {
  if (!condition) return 'not set';
  const { text, values } = compileSql(condition, casing);
  return text.replace(PLACEHOLDERS, (placeholders, offset: number) => {
    const listed = placeholders.split(', ').map((placeholder) => values[Number(placeholder.slice(1)) - 1]);
    const compared = listed.map((value) => (isTime(value) ? 'a time' : JSON.stringify(value)));
    const isUnordered = text.endsWith(' in (', offset);
    return `?#${fingerprintOf(isUnordered ? compared.sort() : compared).slice(0, HASH_LENGTH)}`;
  });
}

/** A shape as a message shows it. */
export function withoutHashes(shape: string): string {
  return shape.replace(/\?#[\da-f]+/g, '?');
}

/** Those of a condition's values that are times, in order. */
export function timesIn(condition: SQL | undefined, casing: Casing | undefined): string[] {
  return condition ? compileSql(condition, casing).values.filter(isTime) : [];
}

/** The condition, with `times` in place of its own. */
export function withTimes(condition: SQL, times: string[], casing: Casing | undefined): SQL {
  const { text, values } = compileSql(condition, casing);
  const left = [...times];
  return sqlOf({ text, values: values.map((value) => (isTime(value) ? left.shift() : value)) });
}

/** The arguments, if the condition is Drizzle's `and(…)` or `or(…)`, which builds `(`, a list of them, and `)`. */
function argumentsOf(condition: SQL, join: typeof and, casing: Casing | undefined): SQL[] | undefined {
  const [, list] = condition.queryChunks;
  const parts = is(list, SQL) ? list.queryChunks.filter((chunk) => is(chunk, SQL)) : [];
  return shapeOf(join(...parts), casing) === shapeOf(condition, casing) ? parts : undefined;
}

/**
 * Finds the condition of the shape `before` within one that is sure to narrow it. `and(a, b, c)` narrows itself, `a`,
 * `b`, `c`, `and(a, b)`, `and(b, c)`, and no `where` at all. `timesAhead` counts the times that stand before it.
 */
export function findNarrowed(
  condition: SQL | undefined,
  before: string,
  casing: Casing | undefined,
): { timesAhead: number } | undefined {
  if (before === shapeOf(undefined, casing)) return { timesAhead: 0 };
  const parts = condition ? (argumentsOf(condition, and, casing) ?? [condition]) : [];
  // Drizzle puts no parentheses around an argument, so an OR written as text would reach over its neighbours.
  const isEnclosed = (part: SQL): boolean => !/\bor\b/i.test(shapeOf(part, casing)) || !!argumentsOf(part, or, casing);
  for (let start = 0; start < parts.length; start += 1) {
    for (let end = start + 1; end <= parts.length; end += 1) {
      const [ahead, behind] = [parts.slice(0, start), parts.slice(end)];
      if (shapeOf(and(...parts.slice(start, end)), casing) === before && [...ahead, ...behind].every(isEnclosed))
        return { timesAhead: timesIn(and(...ahead), casing).length };
    }
  }
  return undefined;
}
