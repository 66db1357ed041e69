import { batch, insertMany } from 'daybreak-jobs';
import { Crashed } from 'daybreak-jobs/testing';
import { eq, sql } from 'drizzle-orm';
import { bigint, integer, pgTable, text, timestamp, uuid } from 'drizzle-orm/pg-core';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { beginNextRun } from '../../src/batch/planning/next-run.js';
import { completeRun, planStages, runLane } from '../../src/batch/running/steps.js';
import { resolveApp } from '../../src/config/app.js';
import { registerJob } from '../../src/engine/jobs.js';
import { EXECUTION, openEngine } from '../support/engine.js';
import { addPoints, createClub, members } from '../support/members.js';

const events = pgTable('events', {
  n: integer('n'),
  big: bigint('big', { mode: 'number' }),
  token: uuid('token'),
  at: timestamp('at', { withTimezone: true }),
  label: text('label'),
  maybe: integer('maybe'),
});

async function clubWithEvents() {
  const club = await createClub(0);
  await club.sql(`
    create table events (n integer primary key, big bigint not null unique, token uuid not null unique, at timestamptz not null,
      label text not null unique, maybe integer unique);
    insert into events select n, 9007199254740992 + n, md5(n::text)::uuid, '2026-03-02'::timestamptz + (n / 3) * interval '1 microsecond',
      '["' || repeat('é,''', n % 4) || n, n from generate_series(1, 60) as n`);
  return club;
}

test('every row is read once, whatever the key, chunk size, partitions and crash', async () => {
  const club = await clubWithEvents();
  const keys = { big: events.big, token: events.token, label: events.label, composite: [events.at, events.n] };
  const crashes = fc.record({
    chunk: fc.integer({ min: 1, max: 6 }),
    when: fc.constantFrom('before-commit', 'after-commit'),
  });
  let id = 0;
  await fc.assert(
    fc.asyncProperty(
      fc.constantFrom(...Object.keys(keys)),
      fc.integer({ min: 2, max: 10 }),
      fc.integer({ min: 1, max: 7 }),
      crashes,
      async (key, chunkSize, partitions, crashAt) => {
        await club.sql('truncate members');
        const write = (items, { tx }) =>
          insertMany(
            tx,
            members,
            items.map(({ n }) => ({ id: n, points: 1 })),
          );
        const job = { read: { table: events, key: keys[key] }, write, chunkSize, partitions };
        id += 1;
        await expect(club.runBatch(job, { id: `${id}`, crashAt })).rejects.toThrow(Crashed);
        expect(await club.runBatch(job, { id: `${id}` })).toMatchObject({ read: 60, written: 60 });
        expect(await club.points()).toEqual({ 1: 60 });
      },
    ),
    { numRuns: 16 },
  );
});

async function pagingEvents() {
  const club = await clubWithEvents();
  const seen = [];
  const pageBy = (key, id) =>
    club.runBatch({ read: { table: events, key }, write: (items) => seen.push(...items) }, { id });
  return { club, seen, pageBy };
}

test('a key that could miss rows is refused before any is read', async () => {
  const { seen, pageBy } = await pagingEvents();
  await expect(pageBy(events.at, 'a')).rejects.toThrow(/\(at\) is not unique.*CREATE UNIQUE INDEX/);
  await expect(pageBy(events.maybe, 'b')).rejects.toThrow(/maybe can be null/);
  expect(seen).toEqual([]);
});

test('a key without an index is reported', async () => {
  const { club, seen, pageBy } = await pagingEvents();
  expect((await pageBy([events.at, events.n], 'c')).warnings).toEqual([
    expect.stringContaining('CREATE INDEX CONCURRENTLY ON "events" ("at", "n");'),
  ]);
  expect(seen[0]).toMatchObject({ n: 1, at: new Date('2026-03-02T00:00Z') });
  await club.sql('create index on events (at, n)');
  expect((await pageBy([events.at, events.n], 'd')).warnings).toEqual([]);
});

test('a write may take rows out of the where, add rows, and change rows that are still to come', async () => {
  const club = await createClub(50);
  const read = { table: members, key: members.id, where: eq(members.points, 0) };
  const write = async (items, context) => {
    await addPoints([...items, { id: items.at(-1).id + 1 }], context);
    await context.tx.insert(members).values({ id: 1000 + items[0].id, points: 0 });
  };
  expect(await club.runBatch({ read, write, chunkSize: 4 })).toMatchObject({ read: 40 });
  expect(await club.points()).toEqual({ 0: 10, 100: 50 });
});

const rekeyed = { read: { table: members, key: [members.points, members.id] }, write: () => {} };

test('a run does not resume under another key, and does once that is put back', async () => {
  const club = await createClub(10);
  await expect(club.runBatch({ chunkSize: 4 }, { crashAt: { chunk: 2 } })).rejects.toThrow(Crashed);
  await expect(club.runBatch(rekeyed)).rejects.toThrow(/read was "members" by id/);
  expect(await club.runBatch({ chunkSize: 4 }, { again: false })).toMatchObject({ read: 10, revision: 1 });
  expect(await club.points()).toEqual({ 100: 10 });
});

test('a run whose key has changed can be started over', async () => {
  const club = await createClub(10);
  await expect(club.runBatch({ chunkSize: 4 }, { id: 'b', crashAt: { chunk: 2 } })).rejects.toThrow(Crashed);
  await expect(club.runBatch(rekeyed, { id: 'b' })).rejects.toThrow(/began when/);
  expect(await club.runBatch(rekeyed, { id: 'b', again: true })).toMatchObject({ read: 10, revision: 2 });
});

test('too many parameters are no fault of any item', async () => {
  const club = await createClub(3000);
  const write = (items, { tx }) => tx.execute(sql`select 1 in ${items.flatMap(({ id }) => Array(30).fill(id))}`);
  expect(await club.runBatch({ write, chunkSize: 3000 })).toMatchObject({ written: 3000, skipped: 0 });
});

test('workers that disagree about the partitions of a run miss no row', async () => {
  const club = await createClub(10);
  const { db, slice } = await openEngine(club);
  const [whole, divided] = [1, 2].map((partitions) => {
    const job = batch({ read: { table: members, key: members.id }, write: addPoints, partitions });
    return resolveApp({ name: club.name, jobs: { job } }, club.folder, 'The config').jobs[0];
  });
  const context = { db, job: whole, jobId: await registerJob(db, whole) };
  const caller = { execution: EXECUTION, version: '', acquireLock: async () => true };
  const begin = (id) => beginNextRun(context, caller, { id }, { startedAt: Date.now(), done: [], skipped: 0 });

  const first = await begin('a');
  await runLane(slice, { ...context, job: divided }, first.runId, first.steps[0].stages[0][0]);
  expect(await completeRun(context, first.runId)).toMatchObject({ written: 10 });

  const second = await begin('b');
  await planStages(slice, { ...context, job: divided }, second.runId, 'job');
  await runLane(slice, context, second.runId, second.steps[0].stages[0][0]);
  await expect(completeRun(context, second.runId)).rejects.toThrow(/partition 2 of 2 has not ended/);
  expect(await club.runBatch({}, { id: 'b' })).toMatchObject({ written: 10 });
  expect(await club.points()).toEqual({ 200: 10 });
});
