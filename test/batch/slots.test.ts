import { task } from 'daybreak-jobs';
import pg from 'pg';
import { expect, test } from 'vitest';
import { nextWakeStep } from '../../src/batch/scheduling/due-slots.js';
import { resolveApp } from '../../src/config/app.js';
import { registerJob } from '../../src/engine/jobs.js';
import { waitForWriters } from '../../src/engine/open-writers.js';
import { cleanUp } from '../../src/monitor/clean-up.js';
import { healthOf } from '../../src/monitor/health.js';
import { clientOf } from '../support/books.js';
import { openEngine } from '../support/engine.js';
import { createLedger, inWindow, setClock, tally } from '../support/ledger.js';
import { until } from '../support/project.js';

const daily = (hour, more) => tally({ schedule: { cron: `0 ${hour} * * *` }, ...more });
const everyRow = (options) => tally(options, () => undefined);
const inLastMinute = (to) => inWindow({ from: new Date(to - 60_000), to });

async function contextOf(ledger, definition) {
  const { db } = await openEngine(ledger);
  const [job] = resolveApp(ledger.configOf(definition), '', 'test').jobs;
  return { db, job, jobId: await registerJob(db, job) };
}

/** Does what a wake does at a time, and returns the keys of the runs that it made. */
async function wake(ledger, definition, now) {
  setClock(now);
  const context = await contextOf(ledger, definition);
  const keys = [];
  for (let step; (step = await nextWakeStep(context, { now: new Date() }))?.input;)
    keys.push((await ledger.runJob(definition, step.input)).key);
  return keys;
}

function runAt(ledger, definition, now, options) {
  setClock(now);
  return ledger.runJob(definition, options);
}

test('a daily job runs each missed slot in order, once each across a change of clocks, and not the past', async () => {
  const ledger = await createLedger();
  const job = tally({ schedule: { cron: '30 2 * * *' }, timeZone: 'Europe/Paris' });
  expect(await wake(ledger, job, '2025-03-28T12:00Z')).toEqual([]);
  await wake(ledger, job, '2025-03-31T01:00Z');
  expect(await ledger.runs()).toEqual({ '2025-03-29T02:30': 24, '2025-03-30T02:30': 24, '2025-03-31T02:30': 23 });
});

test('a frequent job runs once after an outage, for all the time that it missed', async () => {
  const ledger = await createLedger();
  const job = tally({ schedule: { every: '1h' } });
  await wake(ledger, job, '2025-03-02T10:01Z');
  await wake(ledger, job, '2025-03-02T14:01Z');
  await runAt(ledger, job, '2025-03-02T16:01Z');
  expect(await ledger.runs()).toEqual({ '2025-03-02T14:00:00Z': 4, '2025-03-02T16:00:00Z': 2 });
  await expect(ledger.runJob(job, { date: '2025-03-02T12:00Z' })).rejects.toThrow(/part of run 2025-03-02T14:00:00Z/);
});

test.each([
  [{ cron: '0 6 * * *', catchUp: 'latest' }, '2025-03-04T12:00Z', { '2025-03-04T06:00': 72 }],
  [
    { cron: '0 * * * *', catchUp: 'each' },
    '2025-03-02T02:10Z',
    { '2025-03-02T01:00:00Z': 1, '2025-03-02T02:00:00Z': 1 },
  ],
  [{ cron: '0 6 * * *', startWithin: '1h' }, '2025-03-02T07:01Z', {}],
  [{ cron: '0 6 * * *', startWithin: '1h' }, '2025-03-03T06:59Z', { '2025-03-03T06:00': 48 }],
])('%j catches up as it says', async (schedule, now, runs) => {
  const ledger = await createLedger();
  await wake(ledger, tally({ schedule }), '2025-03-02T00:00:01Z');
  await wake(ledger, tally({ schedule }), now);
  expect(await ledger.runs()).toEqual(runs);
});

test.each([
  ['its time', { schedule: { cron: '0 6 1 * *' } }, '2025-04-01T06:00'],
  ['its day', { schedule: { cron: '0 4 15 * *' } }, '2025-04-15T04:00'],
  ['its zone', { schedule: { cron: '0 4 1 * *' }, timeZone: 'America/New_York' }, '2025-04-01T04:00'],
])('a month that has run is not run again when %s is moved', async (_, edit, nextKey) => {
  const ledger = await createLedger();
  const [before, after] = [everyRow({ schedule: { cron: '0 4 1 * *' } }), everyRow(edit)];
  await wake(ledger, before, '2025-02-20');
  expect(await wake(ledger, before, '2025-03-01T04:00Z')).toEqual(['2025-03-01T04:00']);

  const client = await clientOf(ledger, ledger.configOf(after));
  const [next] = await client.upcoming('job', { count: 1 });
  expect([next.toISOString().slice(0, 10), (await client.status())[0].nextRun]).toEqual([nextKey.slice(0, 10), next]);
  expect(await wake(ledger, after, '2025-03-20')).toEqual([]);
  expect(await runAt(ledger, after, '2025-03-20')).toMatchObject({ key: '2025-03-01T04:00', revision: 1 });
  expect(await wake(ledger, after, '2025-04-20')).toEqual([nextKey]);
  expect(await ledger.runs()).toEqual({ '2025-03-01T04:00': 744, [nextKey]: 744 });
});

test.each(
  [
    [
      [3, 28],
      [5, 29],
    ],
    [
      [5, 28],
      [3, 29],
    ],
    [
      [5, 29],
      [3, 28],
    ],
    [
      [3, 29],
      [5, 28],
    ],
    [
      [3, 27],
      [9, 29],
      [5, 28],
      [1, 28],
    ],
  ].map((runs) => [runs]),
)('named days under a moved cron leave no row out and none twice: %j', async (runs) => {
  const ledger = await createLedger();
  for (const [hour, day] of runs) await ledger.runJob(daily(hour), { date: `2025-03-${day}` });
  expect([Object.keys(await ledger.runs()).length, await ledger.wrong()]).toEqual([Math.min(runs.length, 3), 0]);
});

test.each(['0 23 L * *', '0 23 15 * *', '0 4 * * MON'])(
  'an undated run under the edited cron %s runs no slot from before the first',
  async (cron) => {
    const ledger = await createLedger();
    await runAt(ledger, everyRow({ schedule: { cron: '0 4 1 * *' } }), '2025-03-01T09:00Z');
    await runAt(ledger, everyRow({ schedule: { cron } }), '2025-03-01T10:00Z');
    expect(await ledger.runs()).toEqual({ '2025-03-01T04:00': 744 });
  },
);

test('the files of slots that were passed over are reported, and can be run', async () => {
  const ledger = await createLedger();
  for (const day of [1, 2, 3]) ledger.write(`2025-03-0${day}.csv`, ['id', day]);
  const job = tally({
    schedule: { cron: '0 3 * * *', catchUp: 'latest' },
    read: { file: '{date}.csv', columns: ['id'] },
  });
  await runAt(ledger, job, '2025-03-01T03:01Z');
  expect((await runAt(ledger, job, '2025-03-03T03:01Z')).warnings).toEqual([
    expect.stringContaining('--date 2025-03-02'),
  ]);
  expect(await ledger.runJob(job, { date: '2025-03-02' })).toMatchObject({ written: 1, warnings: [] });
});

test('a file that has changed since its run is reported', async () => {
  const ledger = await createLedger();
  const job = tally({ schedule: { cron: '0 3 * * *' }, read: { file: '{date}.csv', columns: ['id'] } });
  ledger.write('2025-03-02.csv', ['id', 2]);
  await runAt(ledger, job, '2025-03-02T03:01Z');
  ledger.write('2025-03-02.csv', ['id', 2, 22]);
  // A file's time is only good to a tick of the kernel's clock.
  await ledger.sql(`update daybreak.runs set ended_at = ended_at - interval '1 second'`);
  expect((await ledger.runJob(job, { date: '2025-03-02' })).warnings).toEqual([
    expect.stringContaining('has changed since'),
  ]);
});

test('an undated run makes up for the nights since the first, and the job is overdue until it does', async () => {
  const ledger = await createLedger();
  await runAt(ledger, daily(3), '2025-03-10T03:01Z');
  await runAt(ledger, daily(3), '2025-03-12T03:01Z', { date: '2025-03-12' });
  const context = await contextOf(ledger, daily(3));
  expect((await healthOf(context)).overdue).toMatchObject({ key: '2025-03-11T03:00' });
  expect(await runAt(ledger, daily(3), '2025-03-14T03:01Z')).toMatchObject({ key: '2025-03-14T03:00', warnings: [] });
  expect([Object.keys(await ledger.runs()).length, await ledger.wrong()]).toEqual([5, 0]);
  expect((await healthOf(context)).overdue).toBe(null);
});

test('a missed night that fails holds up no later one, and fails the run', async () => {
  const ledger = await createLedger();
  const broken = daily(3, {
    process: (row, { date }) => (date === '2025-03-11' ? Promise.reject(new Error('no')) : row),
  });
  await runAt(ledger, broken, '2025-03-10T03:01Z');
  await expect(runAt(ledger, broken, '2025-03-12T03:01Z')).rejects.toMatchObject({ code: 'skip-limit' });
  expect(Object.keys(await ledger.runs())).toEqual(['2025-03-10T03:00', '2025-03-12T03:00']);
  await runAt(ledger, daily(3), '2025-03-13T03:01Z');
  expect([Object.keys(await ledger.runs()).length, await ledger.wrong()]).toEqual([4, 0]);
});

test('slots that never ran beside a named date are reported, with a command that runs them', async () => {
  const ledger = await createLedger();
  await ledger.runJob(daily(3), { date: '2025-03-10' });
  const { warnings } = await runAt(ledger, daily(3), '2025-03-14T03:01Z');
  expect(warnings).toEqual([expect.stringContaining('daybreak run job --from 2025-03-11 --to 2025-03-13')]);
  expect(Object.keys(await ledger.runs())).toHaveLength(2);
  expect(await ledger.runJob(daily(3), { from: '2025-03-11', to: '2025-03-13' })).toMatchObject({ warnings: [] });
  expect(await ledger.wrong()).toBe(0);
});

test('time that an earlier release left between two runs is reported, and can be run once', async () => {
  const ledger = await createLedger();
  await ledger.runJob(daily(3), { date: '2025-03-10' });
  await ledger.runJob(daily(5), { date: '2025-03-11' });
  await ledger.sql(`update daybreak.runs set schedule = null, window_from = window_to - interval '1 day';
    delete from handled where id in (select id from events where at between '2025-03-10 03:00Z' and '2025-03-10 05:00Z')`);
  const { warnings } = await ledger.runJob(daily(5), { date: '2025-03-11' });
  const [, from, to] = /--from (\S+) --to (\S+)`/.exec(warnings[0]);
  for (let times = 0; times < 2; times++)
    expect(await ledger.runJob(daily(5), { from, to })).toMatchObject({ written: 2, warnings: [] });
  expect(await ledger.wrong()).toBe(0);
});

test('after resuming an unscheduled batch, an undated run starts no fresh one that day', async () => {
  const ledger = await createLedger();
  await expect(runAt(ledger, everyRow(), '2025-03-10T09:00Z', { crashAt: { chunk: 2 } })).rejects.toThrow('Crashed');
  for (const time of ['09:00', '10:00']) await runAt(ledger, everyRow(), `2025-03-11T${time}Z`);
  expect(await ledger.runs()).toEqual({ '2025-03-09': 744 });
  await runAt(ledger, everyRow(), '2025-03-14T09:00Z');
  expect(await ledger.runs()).toEqual({ '2025-03-09': 744, '2025-03-13': 744 });
});

test('an undated run starts no fresh one after a stopped run that finished while it waited', async () => {
  const ledger = await createLedger();
  await runAt(ledger, everyRow(), '2025-03-10T09:00Z');
  await ledger.sql(`update daybreak.runs set started_at = '2025-03-10 09:00Z', ended_at = '2025-03-11 09:05Z'`);
  for (const time of ['09:00', '10:00']) await runAt(ledger, everyRow(), `2025-03-11T${time}Z`);
  expect(await ledger.runs()).toEqual({ '2025-03-09': 744 });
});

test('an unscheduled batch whose where uses the slot owes the days since its stopped run', async () => {
  const ledger = await createLedger();
  await expect(runAt(ledger, tally(), '2025-03-10T09:00Z', { crashAt: { chunk: 1 } })).rejects.toThrow('Crashed');
  await runAt(ledger, tally(), '2025-03-12T09:00Z');
  expect(await ledger.runs()).toEqual({ '2025-03-09': 24, '2025-03-10': 24, '2025-03-11': 24 });
});

test('an id names one run, and takes no slot its name', async () => {
  const ledger = await createLedger();
  await ledger.runJob(tally(), { id: 'm7', date: '2025-03-10' });
  await expect(ledger.runJob(tally(), { id: 'm7', date: '2025-03-11' })).rejects.toThrow(/m7 is for 2025-03-10/);
  await ledger.runJob(tally(), { id: '2025-03-12', date: '2025-03-11' });
  for (let times = 0; times < 2; times++) await ledger.runJob(tally(), { date: '2025-03-12' });
  await ledger.runJob(tally(), { id: '2025-03-13', date: '2025-03-13' });
  await ledger.runJob(tally(), { date: '2025-03-13' });
  expect([Object.values(await ledger.runs()), await ledger.wrong()]).toEqual([[24, 24, 24, 24], 0]);
});

test('a wake from before its cron was moved is not taken for a trigger', async () => {
  const ledger = await createLedger();
  setClock('2025-03-10T03:30Z');
  const context = await contextOf(ledger, task({ schedule: { cron: '0 5 1 * *' }, run() {} }));
  const wakeFor = (time) =>
    nextWakeStep(context, { now: new Date(), wokenFor: new Date(time), beats: [{ every: 86_400, offset: 3 * 3600 }] });
  expect(await wakeFor('2025-03-10T03:00Z')).toBeUndefined();
  expect(await wakeFor('2025-03-10T03:29Z')).toMatchObject({ input: { id: '2025-03-10T03:29:00Z' } });
});

test.each([
  [0, undefined],
  [1, '2025-03-10T03:00'],
])('a wake resumes a lost task that has %i retries: %s', async (retries, resumed) => {
  const ledger = await createLedger();
  const job = task({ schedule: { cron: '0 3 * * *' }, retries, run() {} });
  await wake(ledger, job, '2025-03-10T02:00Z');
  await wake(ledger, job, '2025-03-10T03:00Z');
  await ledger.sql(`update daybreak.runs set state = 'running'`);
  expect((await nextWakeStep(await contextOf(ledger, job), { now: new Date() }))?.key).toBe(resumed);
});

test('a date without a slot is refused', async () => {
  const ledger = await createLedger();
  await expect(ledger.runJob(tally({ schedule: { cron: '0 4 1 * *' } }), { date: '2025-03-02' })).rejects.toThrow(
    /nearest are 2025-03-01T04:00 and 2025-04-01T04:00/,
  );
});

test('the future is refused for every job, but today is not for one that reads no window', async () => {
  const ledger = await createLedger();
  setClock('2025-03-10T02:00Z');
  for (const [job, options] of [
    [everyRow(), { date: '2025-03-11' }],
    [everyRow(), { date: '2025-09-01', id: 'a' }],
    [everyRow({ schedule: { cron: '0 3 * * *' } }), { date: '2025-03-10' }],
    [tally(), { from: '2025-03-08', to: '2025-03-10' }],
    [task({ run() {} }), { date: '2025-03-11' }],
  ])
    await expect(ledger.runJob(job, options)).rejects.toMatchObject({ code: 'future' });
  expect(await ledger.runJob(everyRow(), { date: '2025-03-10' })).toMatchObject({ written: 744 });
});

test.each([
  [{ cron: '0 3 * * *' }, { from: '2025-03-02', to: '2025-03-05' }, 4],
  [{ every: '6h' }, { from: '2025-03-02', to: '2025-03-03' }, 2],
])('retain never forgets that a slot of %j ran', async (schedule, range, rowsKept) => {
  const ledger = await createLedger();
  const job = tally({ schedule, retain: '30d' });
  await ledger.runJob(job, range);
  await cleanUp(await contextOf(ledger, job), new Date('2100-01-01'));
  expect(await ledger.sql('select from daybreak.runs')).toHaveLength(rowsKept);
  expect(await (await clientOf(ledger, ledger.configOf(job))).runs('job')).toHaveLength(1);
  await ledger.runJob(job, range);
  expect(await ledger.wrong()).toBe(0);
  await ledger.runJob(job, { date: '2025-03-02', again: true });
  expect(await ledger.wrong()).toBe(24);
});

test('a short slot that retain has merged resumes when it is run again', async () => {
  const ledger = await createLedger();
  const job = tally({ schedule: { every: '12h' }, retain: '30d', chunkSize: 4 });
  await ledger.runJob(job, { from: '2025-03-02', to: '2025-03-04' });
  await cleanUp(await contextOf(ledger, job), new Date('2100-01-01'));
  const again = { date: '2025-03-03T00:00Z', again: true };
  await expect(ledger.runJob(job, { ...again, crashAt: { chunk: 2 } })).rejects.toThrow('Crashed');
  expect(await ledger.runJob(job, again)).toMatchObject({ key: '2025-03-03T00:00:00Z', written: 12 });
  expect(await ledger.wrong()).toBe(12);
});

test('retain remembers a named run, and leaves one with items set aside whole', async () => {
  const ledger = await createLedger();
  const job = tally({
    retain: '30d',
    skipLimit: 1,
    process: (row) => (row.id === 30 ? Promise.reject(new Error()) : row),
  });
  for (const day of [1, 2]) await ledger.runJob(job, { id: `run${day}`, date: `2025-03-0${day}` });
  await cleanUp(await contextOf(ledger, job), new Date('2100-01-01'));
  await ledger.runJob(tally(), { id: 'run1' });
  await ledger.runJob(tally(), { retry: true });
  expect(await ledger.runs()).toEqual({ run1: 24, run2: 24 });
});

test('a slot whose record an earlier release has pruned is not run again unasked', async () => {
  const ledger = await createLedger();
  await wake(ledger, daily(3), '2025-03-02');
  await wake(ledger, daily(3), '2025-03-05');
  await ledger.sql(`delete from daybreak.runs where key < '2025-03-04'`);
  await expect(ledger.runJob(daily(3), { date: '2025-03-03' })).rejects.toMatchObject({ code: 'already-covered' });
});

async function openWriter(ledger, statement = 'insert into events (at) values (now())') {
  const writer = new pg.Client({ connectionString: ledger.directUrl, application_name: 'checkout' });
  await writer.connect();
  ledger.defer(() => writer.end());
  await writer.query(`begin; ${statement}`);
  const { rows } = await writer.query(`select ceil(extract(epoch from clock_timestamp()))::float8 * 1000 as slot`);
  return { writer, date: new Date(rows[0].slot).toISOString() };
}

test('a row that is dated inside a slot and commits after its end is waited for', async () => {
  const ledger = await createLedger();
  const { writer, date } = await openWriter(ledger);
  const running = ledger.runJob(
    tally({ schedule: { every: '1s' } }, ({ to }) => inLastMinute(to)),
    { date },
  );
  await until(() =>
    ledger.value(
      `select true from pg_stat_activity where datname = $1 and query like '%pg_prepared' || '_xacts%' and pid <> pg_backend_pid()`,
      [ledger.name],
    ),
  );
  await writer.query('commit');
  expect(await running).toMatchObject({ written: 1 });
});

test("another role's transaction that has not written yet is waited for", async () => {
  const ledger = await createLedger();
  await ledger.sql(`create role ${ledger.name}`);
  const { writer, date } = await openWriter(ledger, 'select 1');
  const { db } = await openEngine(ledger);
  const waiting = db.transaction(async (tx) => {
    await tx.execute(`set local role ${ledger.name}`);
    await waitForWriters({ db: tx }, new Date(date), { waitMs: 0, setting: 'job' });
  });
  await expect(waiting).rejects.toThrow(`process ${writer.processID} `);
});

test('after a bounded wait the run fails, names the blocker, and can be resumed', async () => {
  const ledger = await createLedger();
  const { writer, date } = await openWriter(ledger);
  const job = tally({ schedule: { every: '1s' }, waitForWriters: '300ms' }, ({ to }) => inLastMinute(to));
  await expect(ledger.runJob(job, { date })).rejects.toThrow(new RegExp(`process ${writer.processID} .*checkout`));
  await writer.query('commit');
  expect(await ledger.runJob(job, { date })).toMatchObject({ written: 1 });
});
