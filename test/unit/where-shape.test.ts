import { and, eq, gt, inArray, ne, not, or, sql } from 'drizzle-orm';
import { integer, pgTable } from 'drizzle-orm/pg-core';
import { expect, test } from 'vitest';
import { narrows as narrowsRead, pinWhere, whereOfStep } from '../../src/batch/planning/pinned-where.js';
import { shapeOf, withoutTimes } from '../../src/batch/planning/where-shape.js';
import { timesIn } from '../../src/batch/planning/where-times.js';
import { compileSql } from '../../src/db/compile-sql.js';

const { id, kind } = pgTable('orders', { id: integer(), kind: integer() });
const [a, b, c] = [gt(id, 10), eq(kind, 1), ne(id, 25)];
const narrows = (before, after) => narrowsRead({ where: after }, {}, shapeOf(before));
const timeless = (condition) => withoutTimes(shapeOf(condition));

test.each([
  ['a first condition', undefined, or(a, b)],
  ['a second condition', a, and(a, b)],
  ['a third condition', and(a, b), and(a, b, c)],
  ['a condition around an and', and(a, b), and(and(a, b), c)],
  ['a condition around a condition around it', a, and(and(a, b), c)],
  ['a condition in front', and(a, b), and(c, a, b)],
  ["a condition that is Drizzle's or", a, and(a, or(b, c))],
  ['a condition after an or', or(a, b), and(or(a, b), c)],
])('%s narrows a where', (_, before, after) => expect(narrows(before, after)).toBe(true));

test.each([
  ['no condition', a, undefined],
  ['a condition fewer', and(a, b), a],
  ['another value', a, gt(id, 9)],
  ['another value beside a new condition', a, and(gt(id, 9), b)],
  ['a longer list', inArray(kind, [1]), inArray(kind, [1, 2])],
  ['an alternative', a, or(a, b)],
  ['a negation', a, not(and(a, b))],
  ['a condition with a loose OR', a, and(a, sql`id <> 25 OR id < 5`)],
  ['a loose or before the last condition', a, and(a, sql`id <> 25 or id < 5`, b)],
  ['a test of the whole', a, sql`(${and(a, b)}) is not true`],
])('%s may widen a where', (_, before, after) => expect(narrows(before, after)).toBe(false));

test.each([
  ['a Date', new Date(0), new Date()],
  ['a date as text', '2026-03-02', '2026-03-03'],
  ['a time in milliseconds', 1_700_000_000_000, 1_700_000_009_000],
  ['a time as a bigint', 1_700_000_000_000n, 1_700_000_009_000n],
  ['a time in seconds, as text', '1700000000.5', '1700000009.5'],
  ['a time of day', '10:00:01', '10:00:02'],
  ['a time as HTTP writes it', new Date(0).toUTCString(), new Date().toUTCString()],
  ['a list of Dates', sql.param([new Date(0)]), sql.param([new Date()])],
])('%s may come from the clock, so it may differ', (_, before, after) =>
  expect(timeless(sql`at < ${after}`)).toBe(timeless(sql`at < ${before}`)),
);

test.each([
  ['a text that begins as a date', '2026-03-01-A', '2026-03-01-B'],
  ['a large amount', 5e9, 6e9],
  ['a bigint', 1n, 2n],
  ['a hardware address', '00:11:22:33:44:55', '00:11:22:33:44:56'],
  ['JSON with a time in it', { at: new Date(0), shop: 1 }, { at: new Date(0), shop: 2 }],
  ['the end of a long Buffer', Buffer.from('1'.padStart(99)), Buffer.from('2'.padStart(99))],
])('%s is not from the clock, so it may not differ', (_, before, after) =>
  expect(timeless(sql`x < ${after}`)).not.toBe(timeless(sql`x < ${before}`)),
);

test('the order of a list does not count', () =>
  expect(shapeOf(inArray(kind, [2, 1]))).toBe(shapeOf(inArray(kind, [1, 2]))));

test('a shape does not show its values', () => expect(shapeOf(sql`key = ${'hunter2'}`)).not.toContain('hunter2'));

test('a large id is no time', () => {
  expect(timesIn(and(eq(id, 1234567890), inArray(id, [1234567891, 1234567892])))).toEqual([]);
});

const due = (date) => sql`due < ${date}`;
const afterPinning = (before, now) => whereOfStep({ where: () => now }, {}, pinWhere(before));

test('conditions that are added take their own times, and the rest keep theirs', () => {
  const now = and(sql`made > ${'2020-01-01'}`, due('2026-03-02'), sql`seen > ${'2021-01-01'}`);
  expect(timesIn(afterPinning(due('2026-03-01'), now))).toEqual(['2020-01-01', '2026-03-01', '2021-01-01']);
});

test('a function may not gain a condition that differs from its own only in its time', () => {
  const where = () => and(due('2026-01-01'), due('2026-03-02'));
  expect(narrowsRead({ where }, {}, shapeOf(due('2026-03-01')))).toBe(false);
});

test('putting the times back leaves comments and quotes as they are', () => {
  const on = (date) => sql`/* don't -- */ due < ${date} and note <> $$a--b$$ and kind = 'y'`;
  expect(compileSql(afterPinning(on('2026-03-01'), on('2026-03-02')))).toEqual(compileSql(on('2026-03-01')));
});
