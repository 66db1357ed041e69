// Each row has one id and counts once, and an open one is stored only when it changes.
import { Crashed } from 'daybreak-jobs/testing';
import { eq, lt } from 'drizzle-orm';
import { expect, test } from 'vitest';
import { ALL_RULES, createBooks, march, payments } from '../support/books.js';

test('a payment that is moved past the look-back, and paid again, is a second settlement', async () => {
  const books = await createBooks({ lookBack: 1 });
  await books.pay(2, 'A,5.00', 'B,6.00');
  await books.day(2, 'A,5.00', 'B,6.00');
  for (const day of [3, 4]) await books.day(day);
  await books.sql(`update payments set at = '${march(5)} 12:00Z' where reference = 'A'`);
  await books.day(5, 'A,5.00');
  expect([await books.open(), await books.matches()]).toEqual([
    ['duplicate A'],
    ['reference: 2 = 2.2', 'reference: 1 = 5.1'],
  ]);
});

test('a payment that is moved back to a day that is run again leaves its later day', async () => {
  const books = await createBooks();
  await books.pay(3, 'A,5.00');
  for (const day of [2, 3]) await books.day(day);
  await books.sql(`update payments set at = '${march(2)} 12:00Z'`);
  await books.run(2, { again: true });
  expect(await books.breaks()).toMatchObject([{ ours: { date: march(2) } }]);
});

test('rows that say the same have ids of their own, which a corrected file does not move', async () => {
  const books = await createBooks();
  await books.pay(2, 'A,5.00');
  await books.day(2, 'A,5.00', 'A,5.00', 'A,5.00');
  const ids = (await books.breaks()).map(({ id }) => id);
  expect(ids).toEqual([expect.stringMatching(/-2$/), expect.stringMatching(/-3$/)]);
  await books.decide('write-off', [ids[1]]);
  await books.day(2, 'B,1.00', 'A,5.00', 'A,5.00', 'A,5.00');
  expect(await books.breaks({ search: 'A' })).toMatchObject([{ id: ids[0] }]);
  expect(await books.day(2, 'A,5.00', 'A,5.00')).toMatchObject({ matched: 1, writtenOff: 0, lapsedDecisions: [1] });
  await books.decide('unmatch', ['A']);
  expect(new Set((await books.breaks()).map(({ id }) => id)).size).toBe(3);
});

test.each([undefined, ALL_RULES])('a day that only carries breaks stores none of them (%#)', async (rules) => {
  const books = await createBooks({ rules, settlesWithin: 1 });
  const stored = () =>
    books.value(
      'select count(*)::int from (select from daybreak.open_items union all select from daybreak.ended_items) as all_rows',
    );
  await books.pay(2, 'A,5.00', 'B,6.00', 'C,7.00');
  expect(await books.day(2, 'A,4.00', 'D,8.00')).toMatchObject({ pending: 3 });
  const before = await stored();
  expect(await books.day(3)).toMatchObject({ pending: 0, breaks: { amount_differs: 1, only_ours: 2, only_theirs: 1 } });
  expect(await stored()).toBe(before);

  await books.decide('write-off', ['C']);
  await books.day(4, 'B,6.00');
  const open = await books.sql(
    `select count(*)::int as n from daybreak.report_open_rows group by as_of order by as_of`,
  );
  expect(open.map(({ n }) => n)).toEqual([5, 4, 3]);
});

test('a row of the opening position that is moved to a later day, and paid again, is a second settlement', async () => {
  const books = await createBooks({ ours: { opening: eq(payments.state, 'paid') } });
  await books.pay('2026-02-20 12:00Z', 'A,500.00');
  await books.day(2, 'A,500.00');
  await books.sql(`update payments set at = '${march(3)} 12:00Z'`);
  await books.day(3, 'A,500.00');
  expect(await books.open()).toEqual(['duplicate A']);
});

test('an open row that is moved out of a day which `retain` has deleted counts once', async () => {
  const books = await createBooks();
  await books.pay(2, 'A,500.00');
  await books.day(2);
  await books.day(3);
  await books.prune(3);
  await books.sql(`update payments set at = '${march(4)} 12:00Z'`);
  expect(await books.day(4, 'A,500.00')).toMatchObject({ pending: 0 });
  expect(await books.open()).toEqual([]);
});

test('a write-off stays with its account when a file of lines that say the same is corrected', async () => {
  const books = await createBooks();
  const write = (n, ...more) =>
    books.write(`${march(2)}-${n}.csv`, ['reference,amount,account', `FEE,5.00,NL0${n}`, ...more]);
  const fees = () => books.sql(`select id, source from daybreak.report_open_rows where reference = 'FEE' order by 1`);
  [1, 2].forEach((n) => write(n));
  await books.run(2);
  const [first, second] = await fees();
  await books.decide('write-off', [first.id]);
  write(1, 'N,1.00,NL01');
  await books.run(2);
  expect(await fees()).toEqual([second]);
});

test('a day of more rows than one block holds is copied whole, and each row keeps an id of its own', async () => {
  const books = await createBooks();
  await books.sql(`insert into payments (reference, amount, at)
    select 'R' || n, n, '${march(2)} 12:00Z' from generate_series(1, 100002) as n`);
  const lines = Array.from({ length: 100_001 }, (_, index) => `R${index + 1},${index + 1}.00`);
  books.write(`${march(2)}.csv`, ['reference,amount', ...lines]);
  expect(await books.run(2)).toMatchObject({ ours: { rows: 100_002 }, matched: 100_001 });
  expect(await books.value('select count(distinct id)::integer from daybreak.rows')).toBe(200_003);
});

test('an opening position of more than one chunk has one source for each date', async () => {
  const books = await createBooks({ ours: { opening: eq(payments.state, 'paid') } });
  await books.pay('2026-02-20 12:00Z', 'A,1.00');
  await books.sql(`insert into payments (id, reference, amount, currency, state, at)
    select 10 + n, 'R' || n, amount, currency, state, at + n % 2 * interval '1 day' from payments, generate_series(1, 100000) as n`);
  await books.day(2);
  expect(await books.sql(`select rows from daybreak.sources where date < '${march(1)}' order by date`)).toEqual([
    { rows: 50_001 },
    { rows: 50_000 },
  ]);
});

test.each([
  ['a word', eq(payments.state, 'captured'), eq(payments.state, 'paid')],
  ['a time', lt(payments.at, new Date(march(1))), lt(payments.at, new Date(march(9)))],
])('a day that was interrupted is copied afresh if %s in its `where` has changed', async (_, before, after) => {
  const books = await createBooks({ ours: { where: before } });
  await books.pay(2, 'A,5.00');
  books.settle(2, 'A,5.00');
  await expect(books.run(2, { crashAt: { chunk: 4 } })).rejects.toThrow(Crashed);
  const { id, reference, amount, at } = payments;
  const ours = { table: payments, id, reference, amount, currency: 'EUR', at, group: payments.batch };
  const mended = books.reconfigured({ ours: { ...ours, where: after } });
  expect(await mended.run(2)).toMatchObject({ matched: 1 });
});
