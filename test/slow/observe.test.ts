import { once } from 'node:events';
import { createServer } from 'node:http';
import { buffer } from 'node:stream/consumers';
import { describe, expect, test } from 'vitest';
import { createClub } from '../support/members.js';
import { setUpOnce, until } from '../support/project.js';
import { startService } from '../support/service.js';
import { createShop } from '../support/shop.js';
import { camt, statement } from '../support/statements.js';

const logOf = (worker) =>
  worker.output.stderr
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));

describe('a worker with one run that finished and two that failed', () => {
  let club, requests, worker, address, get, handles, metrics, unattended;

  setUpOnce(async () => {
    club = await createClub(10);
    const service = await startService((_, count) => (count === 1 ? 500 : 200));
    requests = service.requests;
    await club.sql(
      `create role ${club.name} login superuser password 'CANARYpassword'; alter table members add secret text default 'CANARYrow'`,
    );
    const leak = (hook) => `${hook}: (_, { tx }) => tx.execute(sql\`select secret::integer from members\`)`;
    club.configure(
      `bonus: bonus({}), leaky: bonus({ ${leak('write')} }), thrower: task({ retries: 0, run: () => { throw new Error('CANARYrow'); } })`,
      `alerts: { webhook: '${service.url}/CANARYhook', hook: (alert) => console.log(alert.event) },`,
    );
    const env = { DATABASE_URL: club.url.replace(/\/\/.*@/, `//${club.name}:CANARYpassword@`), NODE_ENV: 'production' };
    worker = await club.worker('worker --port 0', env);
    const listening = logOf(worker).find((line) => line.port);
    address = listening.address;
    get = (path) => fetch(`http://${address}:${listening.port}${path}`);

    const client = await club.temporal();
    const start = (type, job) =>
      client.workflow.start(type, {
        workflowId: `${club.name}-${job}`,
        taskQueue: `${club.name}/${job}`,
        args: [{ id: 'a' }],
      });
    handles = [await start('batch', 'bonus'), await start('batch', 'leaky'), await start('task', 'thrower')];
    await Promise.allSettled(handles.map((handle) => handle.result()));
    metrics = await (await get('/metrics')).text();
    unattended = await club.run('run leaky --id a', env);
    await club.sql('update daybreak.alerts set next_try_at = now()');
    await until(async () => (await club.value('select count(delivered_at)::int from daybreak.alerts')) === 2);
  });

  test('serves its probes on loopback', async () => {
    expect([address, (await get('/healthz')).status, (await get('/readyz')).status]).toEqual(['127.0.0.1', 200, 200]);
  });

  test('serves the metrics of each job', () => {
    const labels = (job) => `app="${club.name}",job_name="${job}"`;
    for (const line of [
      `rows_total{${labels('bonus')},step="bonus"} 10`,
      `job_failing{${labels('leaky')}} 1`,
      `job_failing{${labels('bonus')}} 0`,
      `last_success_age_seconds{${labels('bonus')}}`,
      `run_duration_seconds_count{${labels('leaky')},state="failed"} 1`,
    ]) {
      expect(metrics).toContain(`daybreak_${line}`);
    }
  });

  test('logs the end of a run', () => {
    expect(logOf(worker)).toContainEqual(
      expect.objectContaining({ msg: 'Run finished', job: 'bonus', slot: 'a', run: expect.any(Number) }),
    );
  });

  test('a failing job exits 1, in a run and in status --check', async () => {
    expect([unattended.code, (await club.run('status --check')).code]).toEqual([1, 1]);
  });

  test('alerts once on each failure, and again if the webhook failed', () => {
    expect(requests.map(({ body }) => body.event)).toEqual(['failed', 'failed', 'failed']);
    expect(new Set(requests.map(({ body }) => body.id)).size).toBe(2);
    expect(worker.output.stdout).toContain('failed');
  });

  test('lets no row or secret out, and keeps the full error in the database', async () => {
    const histories = await Promise.all(handles.map((handle) => handle.fetchHistory()));
    const decoded = JSON.stringify(
      histories.map(({ events }) => events),
      (key, value) => (key === 'data' && typeof value === 'string' ? atob(value) : value),
    );
    expect(decoded).toContain('Finish');
    expect(
      [
        decoded,
        worker.output.stderr,
        unattended.stderr,
        unattended.stdout,
        metrics,
        JSON.stringify(requests.map(({ body }) => body)),
      ].join(),
    ).not.toContain('CANARY');
    expect(await club.value(`select string_agg(error, '') from daybreak.runs`)).toContain('CANARYrow');
  });

  // Last, as it locks the worker out of the database.
  test('is alive but not ready while the database is away', async () => {
    await club.sql(
      `alter role ${club.name} nologin; select pg_terminate_backend(pid) from pg_stat_activity where usename = '${club.name}'`,
    );
    await until(async () => (await get('/readyz')).status === 503);
    expect((await get('/healthz')).status).toBe(200);
  });
});

describe('a one-shot run', () => {
  const pushes = [];
  let requests;

  setUpOnce(async () => {
    const service = await startService();
    requests = service.requests;
    const shop = await createShop({ app: `alerts: { webhook: '${service.url}' },` });
    const collector = createServer(async (request, response) => {
      pushes.push([request.url, await buffer(request)]);
      response.end();
    }).listen(0, '127.0.0.1');
    await once(collector, 'listening');
    shop.defer(() => collector.close());
    shop.settle('2026-03-02', 'A,1.00,EUR', 'B,1.00,EUR');
    shop.settle('2026-03-03');
    await shop.run('run settlement --from 2026-03-02 --to 2026-03-03', {
      OTEL_EXPORTER_OTLP_ENDPOINT: `http://127.0.0.1:${collector.address().port}`,
    });
  });

  test('alerts on new breaks', () => {
    expect(requests.map(({ body }) => body)).toMatchObject([
      { event: 'new-breaks', job: 'settlement', run: '2026-03-02', newBreaks: 2 },
    ]);
  });

  test('pushes its metrics before it exits', () => {
    expect(pushes.at(-1).map(String)).toEqual([
      '/v1/metrics',
      expect.stringMatching(/daybreak_rows.*daybreak_open_breaks/s),
    ]);
  });
});

test('an account that falls silent is alerted on once', async () => {
  const { url, requests } = await startService();
  const shop = await createShop({ app: `alerts: { webhook: '${url}' },` });
  const quiet = (account, id) => statement({ id, account, opening: '5', closing: '5' });
  shop.write('inbox/settlement-2026-03-02.xml', camt(quiet('FR01', 'S2'), quiet('FR02', 'S2')));
  for (const day of [3, 4]) shop.write(`inbox/settlement-2026-03-0${day}.xml`, camt(quiet('FR01', `S${day}`)));
  await shop.json('run settlement --from 2026-03-02 --to 2026-03-04');
  expect(requests.map(({ body }) => body)).toMatchObject([
    { event: 'not-covered', text: `${shop.name}/settlement: Account FR02 has no statement for 2026-03-03` },
  ]);
});

test('a job that has missed its slot is overdue', async () => {
  const club = await createClub(0);
  const { url, requests } = await startService();
  club.configure(
    `stuck: task({ schedule: { cron: '0 2 * * *' }, run: () => new Promise(() => {}) })`,
    `alerts: { webhook: '${url}' },`,
  );
  await club.temporal();
  await club.json('migrate');
  expect((await club.run('status --check')).code).toBe(0);
  await club.sql(
    `insert into daybreak.jobs (app, name, kind, scheduled_since) values ('${club.name}', 'stuck', 'task', now() - interval '2 days')`,
  );
  expect(await club.run('status --check')).toMatchObject({ code: 1, stdout: expect.stringContaining('OVERDUE') });
  await club.worker();
  expect(await until(() => requests[0]?.body)).toMatchObject({ event: 'overdue', job: 'stuck' });
});

test('doctor says how to fix permissions, indexes and folders', async () => {
  const shop = await createShop();
  await shop.sql(`create role ${shop.name} login password 'x'`);
  const doctor = async () => {
    const { code, json } = await shop.run('doctor --json', {
      DATABASE_URL: shop.url.replace(/\/\/.*@/, `//${shop.name}:x@`),
    });
    return { code, advice: json.filter(({ check }) => check !== 'Memory').flatMap(({ advice }) => advice) };
  };
  const denied = await doctor();
  expect(denied).toEqual({
    code: 1,
    advice: [expect.stringContaining('CREATE SCHEMA'), expect.stringContaining('permission denied for table payments')],
  });
  await shop.sql(
    `${denied.advice[0].slice(denied.advice[0].indexOf('CREATE'))} grant select on payments to ${shop.name}`,
  );
  expect((await doctor()).advice).toEqual([
    expect.stringContaining('daybreak migrate'),
    expect.stringContaining('inbox is missing'),
  ]);
  shop.settle('2026-03-02');
  await shop.sql((await shop.run('migrate --print')).stdout.replace('begin;', `begin; set local role ${shop.name};`));
  expect(await doctor()).toEqual({
    code: 0,
    advice: [expect.stringContaining('CREATE INDEX CONCURRENTLY ON "payments" ("captured_at")')],
  });
});
