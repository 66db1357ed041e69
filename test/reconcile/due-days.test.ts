import pg from 'pg';
import { expect, test } from 'vitest';
import { requireSameSettings } from '../../src/reconcile/plan/pinned-settings.js';
import { getRun } from '../../src/engine/runs.js';
import { createBooks, march } from '../support/books.js';
import { openEngine, reconcileJob } from '../support/engine.js';
import { setClock } from '../support/ledger.js';
import { createProject } from '../support/project.js';
import { HEADER } from '../support/shop.js';

function undatedRunOn(books, day) {
  setClock(`${march(day)}T03:00Z`);
  return books.run(day, { date: undefined });
}

const published = async (books) =>
  (await books.sql(`select date::text from daybreak.report_days order by 1`)).map(({ date }) => date);

test.each([undefined, { cron: '0 2 * * *' }])(
  'an undated run takes in a missed night and a late file (%j)',
  async (schedule) => {
    const books = await createBooks({ schedule });
    await books.pay(2, 'A,1.00');
    await expect(undatedRunOn(books, 3)).rejects.toMatchObject({ code: 'missing-file' });
    books.settle(2, 'A,1.00');
    for (const day of [3, 4]) books.settle(day);
    expect(await undatedRunOn(books, 5)).toMatchObject({
      date: march(4),
      days: [2, 3, 4].map((day) => ({ date: march(day), computed: true })),
    });
    expect(await books.matches()).toHaveLength(1);
    expect(await undatedRunOn(books, 5)).toMatchObject({ revision: 1, days: [{ computed: false }] });
  },
);

test('a missed night without its file fails the undated run, after the days that follow it', async () => {
  const books = await createBooks();
  for (const day of [2, 4]) books.settle(day);
  await undatedRunOn(books, 3);
  await expect(undatedRunOn(books, 5)).rejects.toThrow(`No file for ${march(3)}`);
  expect(await published(books)).toEqual([march(2), march(4)]);
});

test('only a day that is named is read without its marker', async () => {
  const books = await createBooks({ theirs: { marker: '.ready' } });
  books.settle(2);
  await expect(undatedRunOn(books, 3)).rejects.toThrow('has no marker');
  await books.run(2);
  books.settle(3, 'A,1.00');
  setClock(march(5));
  expect(await books.day(4)).toMatchObject({ theirs: { rows: 0 }, missingFiles: [{ date: march(3) }] });
  expect(await published(books)).toEqual([march(2), march(4)]);
});

test.each([0, 2])('days join end to end when the zone is changed, with a lookBack of %i', async (lookBack) => {
  const books = await createBooks({ lookBack });
  const moved = await books.reconfigured({ timeZone: 'Pacific/Auckland' });
  const days = [2, 3, 4, 5, 6, 7, 8];
  for (const day of days) await books.pay(day, `R${day},1.00`);
  for (const day of days) books.settle(day, `R${day},1.00`);
  for (const day of days) await (day === 5 || day === 6 ? moved : books).run(day);
  expect([await books.open(), (await books.matches()).length]).toEqual([[], 7]);
});

test('a future day is refused, even one that needs no file', async () => {
  const books = await createBooks({ calendar: { weekend: ['sat', 'sun'] } });
  setClock(`${march(6)}T12:00Z`);
  await expect(books.run(7)).rejects.toMatchObject({ code: 'future' });
  expect(await books.day(6)).toMatchObject({ provisional: true });
});

test("a day's table is not copied while a writer from before its end is open", async () => {
  const books = await createBooks({ waitForWriters: '200ms' });
  await books.sql(
    `create role ${books.name} login password 'x'; grant all on payments to ${books.name}; grant create on database ${books.name} to ${books.name}`,
  );
  const writer = new pg.Client(books.url);
  await writer.connect();
  books.defer(() => writer.end());
  await writer.query(`begin; insert into payments (reference, amount, at) values ('A', 1, '${march(2)} 12:00Z')`);
  books.settle(2, 'A,1.00');
  // This role cannot see when another's transaction began, so it waits for any that has written.
  const run = () => books.run(2, { databaseUrl: books.url.replace(/\/\/.*@/, `//${books.name}:x@`) });
  await expect(run()).rejects.toMatchObject({ code: 'blocked' });
  await writer.query('commit');
  expect(await run()).toMatchObject({ matched: 1 });
});

test('a day does not go on under rules other than those that it began with', async () => {
  const project = await createProject();
  const engine = await openEngine(project);
  for (const side of ['a', 'b']) project.write(`${side}-${march(2)}`, [side, HEADER]);
  const jobWith = (options) =>
    reconcileJob(project, engine, 'job', { ours: { files: 'a-{date}' }, theirs: { files: 'b-{date}' }, ...options });
  const { runId } = await (await jobWith()).begin(march(2));
  const run = await getRun(engine.db, runId);
  await requireSameSettings((await jobWith({ waitForFiles: '1h' })).context, run);
  await expect(
    requireSameSettings((await jobWith({ rules: [{ by: 'amount-and-date' }] })).context, run),
  ).rejects.toThrow('jobs.job.rules changed');
});
