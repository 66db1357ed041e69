import { setTimeout as delay } from 'node:timers/promises';
import { batch, defineConfig, expire, task } from 'daybreak-jobs';
import { runJob } from 'daybreak-jobs/testing';
import { eq, sql } from 'drizzle-orm';
import { integer, pgTable, timestamp } from 'drizzle-orm/pg-core';
import { expect, onTestFinished, test, vi } from 'vitest';
import { all, clientOf } from '../support/books.js';
import { addPoints, createClub, members } from '../support/members.js';
import { until } from '../support/project.js';

const forEver = new Promise(() => {});
const add = (tx, { id }) => tx.update(members).set({ points: 100 }).where(eq(members.id, id));
const hasSeven = (items) => items.some(({ id }) => id === 7);
const reasons = async (club) => (await club.sql('select item, reason from daybreak.set_aside')).map(Object.values);

// `pg` warns once in a process, so this test comes before any other that sends queries side by side.
test('queries that a write sends side by side all commit, with no warning from the driver', async () => {
  const club = await createClub(5);
  const onWarning = vi.fn();
  process.on('warning', onWarning);
  onTestFinished(() => void process.off('warning', onWarning));
  await club.runBatch({ write: (rows, { tx }) => Promise.all(rows.map((row) => add(tx, row))) });
  expect([await club.points(), onWarning.mock.calls]).toEqual([{ 100: 5 }, []]);
});

test.each([
  ['builders that are returned', (rows, { tx }) => rows.map((row) => add(tx, row))],
  ['builders that are dropped', (rows, { tx }) => rows.forEach((row) => add(tx, row))],
  ['async callbacks', (rows, { tx }) => rows.forEach(async (row) => void (await add(tx, row)))],
  ['promises in an array', (rows, { tx }) => rows.map(async (row) => (await new Promise(setImmediate), add(tx, row)))],
  [
    'callbacks that wait first',
    (rows, { tx }) => rows.forEach(async (row) => void (await delay(50), await add(tx, row))),
  ],
  ['a raw statement', (_, { tx }) => void tx.execute(sql`update members set points = 100`)],
  ['a builder in a savepoint', (rows, { tx }) => tx.transaction(async (inner) => void add(inner, rows[0]))],
  ['an insert from a select', (_, { tx }) => void tx.insert(members).select(tx.select().from(members))],
])('a write that leaves %s unawaited fails, and commits nothing', async (_, write) => {
  const club = await createClub(3);
  await expect(club.runBatch({ write, skipLimit: 10 })).rejects.toThrow(/without awaiting/);
  expect(await club.points()).toEqual({ 0: 3 });
});

test('a write that comes after its chunk has committed takes the success back', async () => {
  const club = await createClub(3);
  let late;
  const write = async ([first, second], { tx }) => {
    await add(tx, first);
    late ??= () => add(tx, second);
  };
  await expect(
    club.runBatch({ write, chunkSize: 2, process: async (row) => (await late?.().catch(() => {}), row) }),
  ).rejects.toThrow();
  await expect(club.runBatch({})).rejects.toThrow('after its chunk had committed');
  expect(await club.runBatch({}, { again: true })).toMatchObject({ revision: 2, written: 3 });
});

test.each([
  ['leaves a query unawaited', ({ db }) => void add(db, { id: 1 }), /without awaiting/],
  ['does so in a transaction', ({ db }) => db.transaction(async (tx) => void add(tx, { id: 1 })), /without awaiting/],
  [
    'swallows an SQL error',
    ({ db }) => db.transaction((tx) => tx.execute(sql`select 1 / 0`).catch(() => {})),
    /caught an SQL error/,
  ],
])('a task that %s fails', async (_, run, message) => {
  const club = await createClub(1);
  const error = await club.runDefinition(task({ run })).catch((thrown) => thrown);
  expect(error.message).toMatch(message);
});

test('a builder that is part of another statement, or awaited with others, counts as sent', async () => {
  const club = await createClub(2);
  await club.runBatch({
    async write([first, second], { tx }) {
      const changed = tx.$with('changed').as(add(tx, first).returning());
      await Promise.all([tx.with(changed).select().from(changed), add(tx, second)]);
    },
  });
  expect(await club.points()).toEqual({ 100: 2 });
});

test.each([
  ['process', (signals) => ({ process: (row, { signal }) => (row.id === 7 ? (signals.push(signal), forEver) : row) })],
  [
    'write',
    (signals) => ({
      write: async (items, given) => (
        await addPoints(items, given),
        hasSeven(items) && (signals.push(given.signal), forEver)
      ),
    }),
  ],
  [
    'write',
    (signals) => ({
      write: async (items, given) => (
        await addPoints(items, given),
        hasSeven(items) && (signals.push(given.signal), given.tx.execute(sql`select pg_sleep(600)`))
      ),
    }),
  ],
])('an item on which %s hangs is set aside with its signal aborted, and the others go on', async (what, hanging) => {
  const club = await createClub(8);
  const signals = [];
  expect(await club.runBatch({ ...hanging(signals), timeout: '400ms', skipLimit: 1 })).toMatchObject({
    written: 7,
    skipped: 1,
  });
  expect(await reasons(club)).toEqual([['7', expect.stringContaining(`\`${what}\` did not finish within 0.4 s`)]]);
  expect([await club.points(), signals.length > 0 && signals.every(({ aborted }) => aborted)]).toEqual([
    { 0: 1, 100: 7 },
    true,
  ]);
});

test('the timeout is for one call of process, not for the chunk', async () => {
  const club = await createClub(12);
  const slow = async (row, { tx }) => (await tx.execute(sql`select pg_sleep(0.1)`), row);
  expect(await club.runBatch({ process: slow, timeout: '1s' })).toMatchObject({ written: 12 });
});

test('a call that wakes after its timeout can no longer write', async () => {
  const club = await createClub(2);
  const late = [];
  const process = (row, { tx, signal }) =>
    row.id === 2
      ? row
      : new Promise(
          () =>
            (signal.onabort = () =>
              late.push(new Promise(setImmediate).then(() => add(tx, row)).catch((error) => error))),
        );
  await club.runBatch({ process, timeout: '100ms', skipLimit: 1 });
  expect([(await late[0]).message, await club.points()]).toEqual([
    expect.stringContaining('had ended'),
    { 0: 1, 100: 1 },
  ]);
});

test('an effect that hangs is set aside, and the others are sent', async () => {
  const club = await createClub(8);
  const sent = [];
  await club.runBatch({ effect: ({ id }) => (id === 7 ? forEver : sent.push(id)), timeout: '200ms', skipLimit: 1 });
  expect([sent.length, await reasons(club)]).toEqual([7, [['7', expect.stringContaining('`effect` did not finish')]]]);
});

test('a row on which onExpired hangs is set aside and unlocked, and the others expire', async () => {
  const club = await createClub(8);
  await club.sql('alter table members add due timestamptz default now()');
  const table = pgTable('members', { id: integer(), points: integer(), due: timestamp({ withTimezone: true }) });
  const hungIn = [];
  const job = expire({
    table,
    id: table.id,
    deadline: table.due,
    where: eq(table.points, 0),
    set: { points: -1 },
    timeout: '300ms',
    async onExpired(rows, { tx }) {
      if (!hasSeven(rows)) return;
      hungIn.push((await tx.execute(sql`select pg_current_xact_id()::text as id`)).rows[0].id);
      await forEver;
    },
  });
  expect(await club.runDefinition(job)).toMatchObject({ expired: 7, skipped: 1 });
  // The search hangs on 8, 4, 2 and 1 rows, and no transaction keeps its locks through two of those.
  expect([hungIn.length, new Set(hungIn).size]).toEqual([4, 4]);
  expect(await club.sql('select id from members where points = 0 for update nowait')).toEqual([{ id: 7 }]);
});

test('a connection that is lost while a call hangs is tried again, and does not fail the run', async () => {
  const club = await createClub(8);
  let wasCut = false;
  async function write(rows, { tx }) {
    if (!hasSeven(rows)) return void (await Promise.all(rows.map((row) => add(tx, row))));
    const [{ pid }] = (await tx.execute(sql`select pg_backend_pid() as pid`)).rows;
    wasCut ||= await club.value('select pg_terminate_backend($1)', [pid]);
    await forEver;
  }
  const job = batch({ read: { table: members, key: members.id }, timeout: '500ms', skipLimit: 1, write });
  expect(await club.runDefinition(job)).toMatchObject({ written: 7, skipped: 1 });
  expect([wasCut, await club.points()]).toEqual([true, { 0: 1, 100: 7 }]);
});

test("a task's transaction ends at its timeout", async () => {
  const club = await createClub(1);
  const run = ({ db }) =>
    db.transaction(async (tx) => (await add(tx, { id: 1 }), tx.execute(sql`select pg_sleep(600)`)));
  await expect(club.runDefinition(task({ timeout: '300ms', run }))).rejects.toMatchObject({ code: 'timeout' });
  expect(await until(() => club.sql('select points from members for update nowait'), 10_000)).toEqual([{ points: 0 }]);
});

test("an error's stack and causes are kept, thrown as the cause, and given to onError", async () => {
  const club = await createClub(2);
  const thrown = new TypeError('no price', { cause: Object.assign(new Error('socket\0'), { code: 'E42' }) });
  const heard = [];
  const failing = (skipLimit) =>
    batch({
      read: { table: members, key: members.id },
      skipLimit,
      write: (rows) => rows.some(({ id }) => id === 2) && Promise.reject(thrown),
    });
  const jobs = { stops: failing(0), skips: failing(1), task: task({ run: () => Promise.reject(thrown) }) };
  const config = defineConfig({
    name: club.name,
    jobs,
    onError: (...given) => (heard.push(given), Promise.reject(new Error('down'))),
  });
  const run = (name) => runJob(config, name, { databaseUrl: club.url, id: 'a' });
  for (const name of ['stops', 'task']) expect((await run(name).catch((error) => error)).cause).toBe(thrown);
  await run('skips');

  const where = { app: club.name, run: 'a' };
  expect(heard).toEqual([
    [thrown, { ...where, job: 'stops' }],
    [thrown, { ...where, job: 'task' }],
    [thrown, { ...where, job: 'skips', item: '2' }],
  ]);
  const client = await clientOf(club, config);
  const cause = {
    name: 'TypeError',
    stack: expect.stringContaining('user-code.test.ts'),
    cause: { message: 'socket', code: 'E42' },
  };
  expect(await client.runs('stops')).toMatchObject([{ errorCode: 'skip-limit', cause }]);
  expect(await all(client.setAside('skips'))).toMatchObject([{ cause }]);
});

test('finding a job or a lane that exists uses up no id', async () => {
  const club = await createClub(3);
  const lastIds = () =>
    club.sql(`select sequencename, last_value from pg_sequences where schemaname = 'daybreak' order by 1`);
  const crash = () => club.runBatch({ chunkSize: 1 }, { crashAt: { chunk: 2 } }).catch(() => {});
  await crash();
  const before = await lastIds();
  await crash();
  expect(await lastIds()).toEqual(before);
});
