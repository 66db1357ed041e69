// Compares the `where` that a run began with to the one that the job has now. A run that resumes under a wider `where`
// would miss the rows behind its checkpoint, so only changes that can admit no new row are recognised.
import { and, is, or, SQL } from 'drizzle-orm';
import type { Casing } from '../../db/database.js';
import { fingerprintOf } from '../../engine/fingerprint.js';
import { splitAtValues, timesIn, type ValueInSql } from './where-times.js';

/** Short, so that it tells little of a value that is a secret. */
const HASH_LENGTH = 6;

/** SQL with `?` for each value or list of values. */
export function withoutValues(text: string): string {
  return text.replace(/\$\d+(?:, \$\d+)*/g, '?');
}

function describeList(list: ValueInSql[]): string {
  const before = list[0]?.before ?? '';
  const hashOf = (texts: string[]): string =>
    fingerprintOf(before.endsWith(' in (') ? texts.toSorted() : texts).slice(0, HASH_LENGTH);
  const others = list.map(({ value, isTime }) => (isTime ? 'a time' : JSON.stringify(value)));
  const times = list.filter(({ isTime }) => isTime).map(({ value }) => String(value));
  return `${before}?#${hashOf(others)}${times.length ? `@${hashOf(times)}` : ''}`;
}

/**
 * A condition's SQL, with `?` and a hash for each value or list of values, such as `"state" = ?#3fa9c1`. Times have a
 * second hash, after `@`.
 */
export function shapeOf(condition: SQL | undefined, casing: Casing | undefined): string {
  if (!condition) return 'not set';
  const { values, rest } = splitAtValues(condition, casing);
  const lists: ValueInSql[][] = [];
  for (const value of values) {
    if (value.before !== ', ') lists.push([]);
    lists.at(-1)?.push(value);
  }
  return lists.map(describeList).join('') + rest;
}

const HASH_OF_TIMES = /(?<=\?#[\da-f]+)@[\da-f]+/g;

/** A shape that shows where it has times, and not which. */
export function withAnyTimes(shape: string): string {
  return shape.replace(HASH_OF_TIMES, '@0');
}

/** A shape that stays the same when only its times change. */
export function withoutTimes(shape: string): string {
  return shape.replace(HASH_OF_TIMES, '');
}

/** A shape as a message shows it. */
export function withoutHashes(shape: string): string {
  return withoutTimes(shape).replace(/\?#[\da-f]+/g, '?');
}

/** The arguments, if the condition is Drizzle's `and(…)` or `or(…)`, which builds `(`, a list of them, and `)`. */
function argumentsOf(condition: SQL, join: typeof and, casing: Casing | undefined): SQL[] | undefined {
  const [, list] = condition.queryChunks;
  const parts = is(list, SQL) ? list.queryChunks.filter((chunk) => is(chunk, SQL)) : [];
  return shapeOf(join(...parts), casing) === shapeOf(condition, casing) ? parts : undefined;
}

/** A condition that another narrows. `timesAhead` counts the other's times that stand before it. */
export interface Narrowed {
  shape: string;
  timesAhead: number;
}

/**
 * The conditions that this one is sure to narrow. `and(a, b, c)` narrows itself, `a`, `b`, `c`, `and(a, b)`, `and(b, c)`,
 * and whatever `a`, `b` or `c` narrows.
 */
export function narrowedBy(condition: SQL | undefined, casing: Casing | undefined): Narrowed[] {
  const parts = condition && argumentsOf(condition, and, casing);
  if (!parts) return [{ shape: shapeOf(condition, casing), timesAhead: 0 }];
  // Drizzle puts no parentheses around an argument, so an OR written as text would reach over its neighbours.
  const isEnclosed = (part: SQL): boolean => !/\bor\b/i.test(shapeOf(part, casing)) || !!argumentsOf(part, or, casing);
  const found: Narrowed[] = [];
  for (let start = 0; start < parts.length; start += 1) {
    for (let end = start + 1; end <= parts.length; end += 1) {
      const [ahead, kept, behind] = [parts.slice(0, start), parts.slice(start, end), parts.slice(end)];
      if (![...ahead, ...behind].every(isEnclosed)) continue;
      const skipped = timesIn(and(...ahead), casing).length;
      const inner =
        kept.length === 1 ? narrowedBy(kept[0], casing) : [{ shape: shapeOf(and(...kept), casing), timesAhead: 0 }];
      found.push(...inner.map(({ shape, timesAhead }) => ({ shape, timesAhead: skipped + timesAhead })));
    }
  }
  return found;
}
