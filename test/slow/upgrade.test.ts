// A deploy from 0.1.0 to today's code, while a workflow of every type is under way. It needs the git history.
import { execFile } from 'node:child_process';
import { cpSync, mkdirSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import pg from 'pg';
import { describe, expect, test } from 'vitest';
import { all } from '../support/books.js';
import { createProject, ROOT, setUpOnce, until } from '../support/project.js';

const RELEASE_COMMIT = 'ea7baeb';
const TYPES = 'batch expire expireOne reconcile reconcileOnSchedule runOnSchedule sequence task'.split(' ');
const LINES = 30_000;
// A zone where it is about noon, so that the date does not change and no nightly cron fires.
const OFFSET = new Date().getUTCHours() - 12;
const ZONE = `Etc/GMT${OFFSET < 0 ? '' : '+'}${OFFSET}`;
const YESTERDAY = new Date(Date.now() - (24 + OFFSET) * 3_600_000).toISOString().slice(0, 10);

const range = (last) => Array.from({ length: last }, (_, index) => index + 1);
const MEMBERS = range(40);

/** Builds 0.1.0 with today's dependencies, and returns its command. */
async function buildRelease(folder) {
  const run = (cwd, program, ...args) => promisify(execFile)(program, args, { cwd });
  mkdirSync(folder);
  await run(ROOT, 'git', 'archive', `--output=${join(folder, 'release.tar')}`, RELEASE_COMMIT);
  await run(folder, 'tar', '-xf', 'release.tar');
  symlinkSync(join(ROOT, 'node_modules'), join(folder, 'node_modules'));
  await run(folder, 'npx', '--no', '--', 'tsc', '--noCheck');
  await run(folder, process.execPath, 'scripts/finish-build.js');
  // Only 0.1.0 needs this package. It brings an older SDK core, which must stay nested inside it.
  const own = join(folder, 'own');
  mkdirSync(own);
  await run(
    own,
    'npm',
    'install',
    '--prefix=.',
    '--install-strategy=nested',
    '--ignore-scripts',
    '@temporalio/envconfig@1.24.0',
  );
  symlinkSync(join(own, 'node_modules'), join(folder, 'dist/node_modules'));
  return join(folder, 'dist/cli/main.js');
}

async function createTables({ sql, write }) {
  await sql(`
    create table members (id integer primary key, name text not null);
    insert into members select n, 'Member ' || n from generate_series(1, ${MEMBERS.length}) as n;
    create table orders (id serial primary key, at timestamptz not null);
    create index on orders (at, id);
    create table coupons (id integer primary key, state text not null default 'active', due timestamptz, refunds integer not null default 0);
    create index on coupons (due) where state = 'active';
    create table handled (step text, run text, item integer);
    alter table handled add constraint frozen check (step <> 'interest' or item not in (7, 33))`);
  // The long text makes their file more than one chunk.
  const lines = range(LINES).map((n) => `R${n},1.00,EUR,${'x'.repeat(300)}`);
  write('ours-2026-03-02.csv', ['reference,amount,currency', ...range(LINES).map((n) => `R${n},1.00,EUR`)]);
  write('theirs-2026-03-02.csv', ['reference,amount,currency,text', ...lines]);
}

/** Makes each job wait part of the way through its work, with earlier chunks committed. */
async function closeGates(project) {
  const holder = new pg.Client(project.url);
  await holder.connect();
  project.defer(() => holder.end());
  await holder.query(`select pg_advisory_lock(1);
    create function wait_at_gate() returns trigger language plpgsql as
      $$ begin perform pg_advisory_xact_lock_shared(1); return new; end $$;
    create trigger gate before insert on handled for each row
      when (new.step = 'backup' or new.step in ('roster', 'interest', 'byHand', 'remind', 'fees') and new.item in (13, 33))
      execute function wait_at_gate();
    create trigger gate before update on daybreak.checkpoints for each row
      when (new.step = 'read theirs' and old.rows > 0 and new.rows > old.rows) execute function wait_at_gate()`);
  const waiting = `from pg_stat_activity where datname = current_database() and wait_event = 'advisory'`;
  return {
    reachedBy: (count) => until(async () => (await project.value(`select count(*)::integer ${waiting}`)) === count),
    /** PostgreSQL does not notice that a waiting statement's process has gone, so those statements are ended first. */
    async remove() {
      await until(async () => (await project.sql(`select pg_terminate_backend(pid) ${waiting}`)).length === 0);
      await holder.query('drop function wait_at_gate cascade; select pg_advisory_unlock_all()');
    },
  };
}

describe('after a deploy from 0.1.0', { timeout: 300_000 }, () => {
  let project, name, folder, sql, value, env, temporal, oldCommand, begun, inherited, pollsBefore;

  const startOld = (line) => project.spawn(process.execPath, [oldCommand, ...line.split(' ')], env);
  const start = (type, job, label, input) =>
    temporal.workflow.start(type, {
      workflowId: `${name}/${job}/${label}`,
      taskQueue: `${name}/${job}`,
      args: [input],
    });
  const handled = (step) => value('select array(select item from handled where step = $1 order by 1)', [step]);
  const takeOrders = () =>
    sql(`insert into orders (at) select now() + interval '2 seconds' from generate_series(1, 20)`);
  const listRunning = () =>
    all(temporal.workflow.list({ query: `WorkflowId STARTS_WITH '${name}/' and ExecutionStatus = 'Running'` }));
  const handleOf = ({ workflowId, runId }) => temporal.workflow.getHandle(workflowId, runId);
  const untilAsleep = (type) =>
    until(async () => {
      const found = (await listRunning()).find((workflow) => workflow.type === type);
      return found && (await handleOf(found).fetchHistory()).events.at(-1).timerStartedEventAttributes;
    });
  const inheritedOf = (job, type) =>
    handleOf(inherited.find((workflow) => workflow.type === type && workflow.taskQueue === `${name}/${job}`));

  /** A history that today's code cannot follow leaves its workflow open for ever, so that is looked for meanwhile. */
  async function expectToReplay(handle) {
    const { events } = await handle.fetchHistory();
    const failures = events.flatMap((event) => event.workflowTaskFailedEventAttributes?.failure?.message ?? []);
    expect(
      failures.filter((message) => /determinis/i.test(message)),
      handle.workflowId,
    ).toEqual([]);
  }
  async function resultOf(handle) {
    await until(async () => (await handle.describe()).status.name !== 'RUNNING', 120_000).finally(() =>
      expectToReplay(handle),
    );
    return handle.result();
  }

  setUpOnce(async () => {
    project = await createProject();
    ({ name, folder, sql, value } = project);
    oldCommand = await buildRelease(join(folder, 'release'));
    cpSync(join(ROOT, 'test/slow/upgrade.config.js'), join(folder, 'daybreak.config.js'));
    await createTables(project);
    env = { APP_NAME: name, APP_ZONE: ZONE };
    temporal = await project.temporal();
  });

  // 0.1.0 gets everything under way, and stops.
  setUpOnce(async () => {
    const oldWorker = startOld('worker');
    await until(() => oldWorker.output.stderr.includes('Worker ready'));
    expect(await (await start('batch', 'interest', 'a', { id: 'a' })).result()).toMatchObject({ skipped: 2 });
    await sql('alter table handled drop constraint frozen');
    const gates = await closeGates(project);
    const oldRun = startOld('run byHand --id a');
    begun = {
      roster: await start('batch', 'roster', 'a', { id: 'a' }),
      interest: await start('batch', 'interest', 'retry', { id: 'a', retry: true }),
      byHand: temporal.workflow.getHandle(`${name}/byHand/a`),
      monthEnd: await start('sequence', 'monthEnd', 'a', { id: 'a' }),
      backup: await start('task', 'backup', 'a', { id: 'a' }),
      settlement: await start('reconcile', 'settlement', '2026-03-02', { date: '2026-03-02' }),
    };
    await takeOrders();
    await temporal.schedule.getHandle(`${name}/bank`).trigger();
    // Those six, the second partition of the roster, and a slot of the fees.
    await gates.reachedBy(8);
    await untilAsleep('reconcileOnSchedule');
    await until(async () => (await handled('poll')).length > 0);
    await sql(`insert into coupons (id, due) values (1, now() + interval '29 seconds')`);
    await untilAsleep('expireOne');

    for (const { child } of [oldWorker, oldRun]) child.kill('SIGTERM');
    await Promise.all([oldWorker.ended, oldRun.ended]);
    await gates.remove();
    inherited = await listRunning();
    expect([...new Set(inherited.map(({ type }) => type))].sort()).toEqual(TYPES);
    const midWay = { roster: 20, interest: 38, byHand: 10, invoice: 40, remind: 10, tell: 0, backup: 0, fees: 10 };
    for (const [step, count] of Object.entries(midWay)) expect((await handled(step)).length, step).toBe(count);
    pollsBefore = (await handled('poll')).length;
  });

  // While no worker is up, orders come and a coupon falls due. Then this release starts.
  setUpOnce(async () => {
    await takeOrders();
    await sql('insert into coupons (id, due) values (2, now())');
    await project.worker('worker', env);
    for (const side of ['ours', 'theirs'])
      project.write(`${side}-${YESTERDAY}.csv`, ['reference,amount,currency', 'A,1.00,EUR']);
  });

  test.each([
    ['a batch in two partitions', 'roster'],
    ['a retry of the items that were set aside', 'interest'],
    ['a batch that the command began', 'byHand'],
  ])('%s goes on, with each row once', async (_, job) => {
    expect(await resultOf(begun[job])).toMatchObject({ key: 'a', revision: 1, written: 40, skipped: 0 });
    expect(await handled(job)).toEqual(MEMBERS);
  });

  test('a sequence goes on, with each step once', async () => {
    await resultOf(begun.monthEnd);
    for (const step of ['invoice', 'remind']) expect(await handled(step), step).toEqual(MEMBERS);
    expect(await handled('tell')).toEqual([1]);
  });

  test('a task that was cut short does its work once', async () => {
    await resultOf(begun.backup);
    expect(await handled('backup')).toEqual([1]);
  });

  test('an export has each line once', async () => {
    await resultOf(begun.roster);
    const roster = readFileSync(join(folder, 'roster.csv'), 'utf8').trim().split(/\r?\n/);
    expect(roster).toEqual(['id,name', ...MEMBERS.map((id) => `${id},Member ${id}`)]);
  });

  test('a day whose file was half read is reconciled whole', async () => {
    const whole = { revision: 1, ours: { rows: LINES }, theirs: { rows: LINES }, matched: LINES };
    expect(await resultOf(begun.settlement)).toMatchObject(whole);
  });

  test('a scheduled reconciliation that was waiting takes its files when they come', async () => {
    expect(await resultOf(inheritedOf('bank', 'reconcileOnSchedule'))).toMatchObject({ reconciled: [YESTERDAY] });
    expect(await sql(`select summary -> 'matched' as matched from daybreak.report_days where job = 'bank'`)).toEqual([
      { matched: 1 },
    ]);
  });

  test('a cron schedule runs the slot that was cut short, those that passed meanwhile, and new ones', async () => {
    expect(await resultOf(inheritedOf('fees', 'batch'))).toMatchObject({ written: 20 });
    await takeOrders();
    await until(async () => (await handled('fees')).includes(60));
    expect(await handled('fees')).toEqual(range(60));
  });

  test('a looping schedule goes on', async () => {
    await until(async () => (await handled('poll')).length > pollsBefore + 1);
    // A task runs at least once, so only the run that the deploy cut short may have come twice.
    expect(await value(`select count(*) - count(distinct run) <= 1 from handled where step = 'poll'`)).toBe(true);
  });

  test('rows that fall due before, during and after the deploy each expire once', async () => {
    // The sweep may reach the first coupon before its own workflow does.
    expect(await resultOf(inheritedOf('coupons', 'expireOne'))).toBeOneOf(['expired', 'no longer live']);
    await sql(`insert into coupons (id, due) values (3, now() + interval '1 second')`);
    await until(() => value(`select bool_and(state = 'expired') from coupons`));
    expect(await value('select array_agg(refunds) from coupons')).toEqual([1, 1, 1]);
  });

  // These two are last, as they look at what the work above has left.
  test('every inherited history replays', async () => {
    for (const workflow of inherited) await expectToReplay(handleOf(workflow));
  });

  test('status --check finds nothing wrong', async () => {
    const { code, stdout } = await project.run('status --check', env);
    expect(code, stdout).toBe(0);
  });
});
