import { and, eq, gt, inArray, ne, not, or, sql } from 'drizzle-orm';
import { integer, pgTable } from 'drizzle-orm/pg-core';
import { expect, test } from 'vitest';
import { narrows as narrowsShape, shapeOf } from '../../src/batch/planning/narrowing.js';

const { id, kind } = pgTable('orders', { id: integer(), kind: integer() });
const [a, b, c] = [gt(id, 10), eq(kind, 1), ne(id, 25)];
const narrows = (before, after) => narrowsShape(after, shapeOf(before));

test.each([
  ['a first condition', undefined, or(a, b)],
  ['a second condition', a, and(a, b)],
  ['a third condition', and(a, b), and(a, b, c)],
  ['a condition around an and', and(a, b), and(and(a, b), c)],
  ['a condition around a condition around it', a, and(and(a, b), c)],
  ['a condition in front', and(a, b), and(c, a, b)],
  ["a condition that is Drizzle's or", a, and(a, or(b, c))],
  ['an OR in parentheses', a, and(a, sql`(id <> 25 or (id < 5))`)],
  ['a negated or', a, and(a, not(or(b, c)))],
  ['a text with the word or', a, and(a, sql`note <> 'this or that'`)],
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
  ['an OR between parentheses', a, and(a, sql`(id <> 25) or (id < 5)`)],
  ['an OR between quoted parentheses', a, and(a, sql`note = '(' or note = ')'`)],
  ['an OR between parentheses in comments', a, and(a, sql`true /* ( */ or true /* ) */`)],
  ['another price in a text', sql`price = '$5'`, sql`price = '$6'`],
  ['a test of the whole', a, sql`(${and(a, b)}) is not true`],
])('%s may widen a where', (_, before, after) => expect(narrows(before, after)).toBe(false));

test.each([
  ['a Date', new Date(0), new Date(1)],
  ['a list of Dates', sql.param([new Date(0)]), sql.param([new Date(0), new Date(1)])],
  ['a large id', 1_500_000_000, 1_200_000_000],
  ['a text that begins as a date', '2026-03-01-A', '2026-03-01-B'],
  ['a large amount', 5e9, 6e9],
  ['a bigint', 1n, 2n],
  ['a hardware address', '00:11:22:33:44:55', '00:11:22:33:44:56'],
  ['JSON with a time in it', { at: new Date(0), shop: 1 }, { at: new Date(0), shop: 2 }],
  ['the end of a long Buffer', Buffer.from('1'.padStart(99)), Buffer.from('2'.padStart(99))],
])('a change to %s changes the shape', (_, before, after) =>
  expect(shapeOf(sql`x < ${after}`)).not.toBe(shapeOf(sql`x < ${before}`)),
);

test('the order of a list does not count', () =>
  expect(shapeOf(inArray(kind, [2, 1]))).toBe(shapeOf(inArray(kind, [1, 2]))));

test.each(['hunter2', '1234567890'])('a shape does not show the value %s', (value) =>
  expect(shapeOf(sql`key = ${value} or key <> ${value}`)).not.toContain(value),
);

test.each(['2026-03-02', '2026-03-02T10:00:00.123Z', 1_700_000_000_000])('a shape shows the time %s', (time) =>
  expect(shapeOf(sql`at < ${time}`)).toBe(`at < '${time}'`),
);
