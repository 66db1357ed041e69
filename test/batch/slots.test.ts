import { expect, test } from 'vitest';
import { beginRun } from '../../src/batch/begin-run.js';
import { nextDueSlot } from '../../src/batch/due-slots.js';
import { readStepsRequest } from '../../src/batch/request.js';
import { resolveApp } from '../../src/config/app.js';
import { batch } from '../../src/config/define.js';
import { registerJob } from '../../src/engine/jobs.js';
import { finishRun } from '../../src/engine/runs.js';
import { EXECUTION, openEngine } from '../support/engine.js';
import { members } from '../support/members.js';
import { createProject } from '../support/project.js';

/** A job that got its schedule at `since`, and a clock that the test moves. */
async function scheduledSince(since, schedule) {
  const project = await createProject();
  const { db } = await openEngine(project);
  const definition = batch({ schedule, read: { table: members, key: members.id }, write: () => {} });
  const [job] = resolveApp({ name: 'app', timeZone: 'Europe/Paris', jobs: { job: definition } }, '', 'test').jobs;
  const context = { db, job, jobId: await registerJob(db, job) };
  await project.sql('update daybreak.jobs set scheduled_since = $1', [since]);

  async function run(input, now) {
    const request = { ...readStepsRequest(input, job, new Date(now)), askedAt: now, execution: EXECUTION };
    const runId = await beginRun(context, request.slots[0], request);
    await finishRun(db, runId, {});
    return project.value(
      `select concat_ws(' ', key, 'from', to_char(window_from at time zone 'UTC', 'MM-DD HH24:MI')) from daybreak.runs where id = $1`,
      [runId],
    );
  }
  async function wakeAt(now) {
    const ran = [];
    for (let due; (due = await nextDueSlot(context, { now: new Date(now), handled: due && new Date(due.slot) }));)
      ran.push(await run(due.input, now));
    return ran;
  }
  return { wakeAt, run };
}

test('a daily job runs each missed slot in order, once each across a change of clocks, and not the past', async () => {
  const { wakeAt } = await scheduledSince('2027-10-29T12:00Z', { cron: '30 2 * * *' });
  expect(await wakeAt('2027-10-29T13:00Z')).toEqual([]);
  expect(await wakeAt('2027-10-31T00:30Z')).toEqual([
    '2027-10-30T02:30 from 10-29 00:30',
    '2027-10-31T02:30 from 10-30 00:30',
  ]);
  expect(await wakeAt('2027-10-31T01:30Z')).toEqual([]);
  expect(await wakeAt('2027-11-01T01:30Z')).toEqual(['2027-11-01T02:30 from 10-31 00:30']);
});

test('a frequent job runs once after an outage, for all the time that it missed', async () => {
  const { wakeAt, run } = await scheduledSince('2027-01-01T10:01Z', { every: '5m' });
  expect(await wakeAt('2027-01-01T10:21Z')).toEqual(['2027-01-01T10:20:00Z from 01-01 10:00']);
  expect(await run({}, '2027-01-01T10:31Z')).toBe('2027-01-01T10:30:00Z from 01-01 10:20');
  expect(await wakeAt('2027-01-01T10:32Z')).toEqual([]);
  expect(await wakeAt('2027-01-01T12:00Z')).toEqual(['2027-01-01T12:00:00Z from 01-01 10:30']);
  await expect(run({ date: '2027-01-01T11:00Z' }, '2027-01-02')).rejects.toThrow(/part of run 2027-01-01T12:00:00Z/);
});

test('the user can choose otherwise, or set a deadline', async () => {
  const latest = await scheduledSince('2027-01-01T00:00Z', { cron: '0 6 * * *', catchUp: 'latest' });
  expect(await latest.wakeAt('2027-01-03T12:00Z')).toEqual(['2027-01-03T06:00 from 12-31 05:00']);
  const each = await scheduledSince('2027-01-01T00:00Z', { cron: '0 * * * *', catchUp: 'each' });
  expect(await each.wakeAt('2027-01-01T03:10Z')).toHaveLength(3);
  const punctual = await scheduledSince('2027-01-01T00:00Z', { cron: '0 6 * * *', startWithin: '1h' });
  expect(await punctual.wakeAt('2027-01-01T06:01Z')).toEqual([]);
  expect(await punctual.wakeAt('2027-01-02T05:59Z')).toEqual(['2027-01-02T06:00 from 12-31 05:00']);
});

test('a date without a slot is refused', async () => {
  const { run } = await scheduledSince('2027-01-01T00:00Z', { cron: '0 4 1 * *' });
  await expect(run({ date: '2027-03-02' }, '2027-04-02')).rejects.toThrow(
    /nearest are 2027-03-01T04:00 and 2027-04-01T04:00/,
  );
});
