// What a worker may take from the servers, and what it says when they are away.
import { setTimeout as delay } from 'node:timers/promises';
import { task } from 'daybreak-jobs';
import { connect } from 'daybreak-jobs/client';
import { startWorker } from 'daybreak-jobs/worker';
import { Worker } from '@temporalio/worker';
import { afterEach, expect, test, vi } from 'vitest';
import { createClub } from '../support/members.js';
import { startOwnTemporal } from '../support/own-temporal.js';
import { until } from '../support/project.js';

const LAPSE = (more = '') =>
  `lapse: expire({ table: timed, id: timed.id, deadline: timed.due, where: sql\`points >= 0\`, set: { points: -1 }, ${more} })`;

afterEach(() => {
  vi.unstubAllEnvs();
  vi.restoreAllMocks();
});

function useServersOf(club) {
  for (const name of ['DATABASE_URL', 'TEMPORAL_ADDRESS']) vi.stubEnv(name, club.env[name]);
  vi.stubEnv('DAYBREAK_LOG_LEVEL', 'silent');
}

test('an expire job with nothing due costs under 2,000 actions a day', async () => {
  const club = await createClub(1);
  await club.sql(`alter table members add due timestamptz default now() + interval '40 days'`);
  const temporal = await startOwnTemporal(club);
  club.configure(LAPSE());
  await Promise.all([club.worker(), club.worker()]);
  const total = async () => Object.values(await temporal.actions()).reduce((sum, count) => sum + count, 0);
  await club.sql("update members set due = now() + interval '5 seconds'");
  await until(() => club.value('select points < 0 from members'));
  await temporal.client.workflow.getHandle(`${club.name}/lapse/1`).result();
  const before = await total();
  expect(before).toBeGreaterThan(0);

  // This measures a stretch of time, and waits for no condition.
  const idleSeconds = 90;
  await delay(idleSeconds * 1000);
  expect((((await total()) - before) * 86_400) / idleSeconds).toBeLessThan(2000);
}, 240_000);

test('a hook that hangs on one row holds up no later row, and its row expires after a fix', async () => {
  const club = await createClub(5);
  await club.sql(
    'alter table members add due timestamptz; update members set due = now() where id < 4; create table broken ()',
  );
  await club.sql('insert into broken default values');
  const hook = `async (rows, { tx }) => rows.some(({ id }) => id === 2) && (await tx.execute(sql\`select from broken\`)).rowCount && new Promise(() => {})`;
  club.configure(LAPSE(`timeout: '3s', onExpired: ${hook}`));
  await club.worker();
  const live = () => club.value('select array_agg(id order by id) from members where points >= 0');
  await until(() => club.value('select tries > 0 from daybreak.set_aside'));
  expect(await live()).toEqual([2, 4, 5]);
  await club.sql('update members set due = now() where id > 3');
  await until(async () => String(await live()) === '2');
  await club.sql('delete from broken');
  await until(async () => (await live()) === null);
});

test('many slow jobs share a bounded pool, and all finish', async () => {
  const club = await createClub(8);
  const names = Array.from({ length: 8 }, (_, number) => `job${number}`);
  const slow = `bonus({ partitions: 4, write: (_, { tx }) => tx.execute(sql\`select pg_advisory_xact_lock_shared(1)\`) })`;
  club.configure(names.map((name) => `${name}: ${slow}`).join(), 'poolSize: 4,');
  const gate = await club.gate('none', 1);
  await club.worker();
  useServersOf(club);
  const client = await connect({
    name: club.name,
    poolSize: 2,
    jobs: Object.fromEntries(names.map((name) => [name, task({ run() {} })])),
  });
  club.defer(client.close);
  for (const name of names) await client.start(name, { id: 'a' });
  const count = (which) =>
    club.value(`select count(*)::int from pg_stat_activity where datname = $1 and ${which}`, [club.name]);
  await until(
    async () =>
      (await club.value('select count(*)::int from daybreak.runs')) === 8 &&
      (await count(`wait_event = 'advisory'`)) === 2,
  );
  expect(await count(`application_name = 'daybreak'`)).toBeLessThanOrEqual(4 + 2);
  await gate.open();
  await until(async () => (await club.value(`select sum((result ->> 'written')::int)::int from daybreak.runs`)) === 64);
});

test('the metrics say when the database is away', async () => {
  const club = await createClub(5);
  await club.sql(`alter table members add due timestamptz; create role ${club.name} login superuser password 'x'`);
  club.configure(LAPSE());
  const worker = await club.worker('worker --port 0', {
    DATABASE_URL: club.url.replace(/\/\/.*@/, `//${club.name}:x@`),
  });
  const [, port] = /"port":(\d+)/.exec(worker.output.stderr);
  async function gauges() {
    const text = await (await fetch(`http://127.0.0.1:${port}/metrics`)).text();
    return ['database_up', 'job_failing', 'job_overdue', 'expiry_overdue_rows'].map(
      (name) => new RegExp(`^daybreak_${name}\\{.*\\} (\\S+)`, 'm').exec(text)[1],
    );
  }
  expect(await gauges()).toEqual(['1', '0', '0', '0']);
  await club.sql(
    `alter role ${club.name} nologin; select pg_terminate_backend(pid) from pg_stat_activity where usename = '${club.name}'`,
  );
  expect(await gauges()).toEqual(['0', '1', 'NaN', 'NaN']);
});

test('a worker that fails inside a program rejects `stopped`, and leaves no rejection unhandled', async () => {
  const club = await createClub(0);
  useServersOf(club);
  const { run } = Worker.prototype;
  vi.spyOn(Worker.prototype, 'run').mockImplementation(async function () {
    const running = run.call(this);
    this.shutdown();
    await running;
    throw new Error('The poller has failed');
  });
  const worker = await startWorker({ name: club.name, jobs: { job: task({ run() {} }) } });
  // Vitest fails the run on a rejection that is unhandled by now.
  await until(
    async () =>
      (await club.sql(`select from pg_stat_activity where datname = $1 and application_name = 'daybreak'`, [club.name]))
        .length === 0,
  );
  await expect(worker.stopped).rejects.toThrow('The poller has failed');
});
