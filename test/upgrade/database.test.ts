// Today's code on a database that 0.1.0 made. 0.1.0/make.js says how each run came to be as it is.
import { cpSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { defineConfig } from 'daybreak-jobs';
import { connect } from 'daybreak-jobs/client';
import { runJob } from 'daybreak-jobs/testing';
import { expect, test, vi } from 'vitest';
import { all } from '../support/books.js';
import { createProject, ROOT } from '../support/project.js';
import config, { sent } from './0.1.0/daybreak.config.js';

const FIXTURE = join(ROOT, 'test/upgrade/0.1.0');
const { commands, views } = JSON.parse(readFileSync(join(FIXTURE, 'printed.json'), 'utf8'));
const oldRuns = commands['runs --limit 100'];

const range = (first, last) => Array.from({ length: last - first + 1 }, (_, index) => first + index);
const MEMBERS = range(1, 24);
const ROSTER = ['id,name', ...MEMBERS.map((id) => `${id},Member ${id}`)];
const asJson = (value) => JSON.parse(JSON.stringify(value));

/** Loads the dump into a database of its own, and migrates it. */
async function upgrade() {
  const project = await createProject();
  cpSync(join(FIXTURE, 'inputs'), join(project.folder, 'inputs'), { recursive: true });
  await project.sql(readFileSync(join(FIXTURE, 'dump.sql'), 'utf8'));
  const oldEffects = await project.sql(`select item, idempotency_key as key from daybreak.effects
    union all select item, idempotency_key from daybreak.set_aside where idempotency_key is not null`);
  sent.length = 0;

  const run = (job, options, given = config) =>
    runJob(given, job, { databaseUrl: project.url, root: project.folder, ...options });
  // `runJob` migrates first, and this run has finished, so that is all that it does.
  await run('backup', { id: 'first' });
  for (const name of ['DATABASE_URL', 'TEMPORAL_ADDRESS']) vi.stubEnv(name, project.env[name]);
  project.defer(() => vi.unstubAllEnvs());
  const client = await connect(config);
  project.defer(client.close);
  return {
    ...project,
    client,
    run,
    /** The idempotency keys that 0.1.0 gave to the unsent effects of these items. */
    oldKeysOf: (...items) => items.map((item) => oldEffects.find((effect) => effect.item.match(/\d+/)[0] == item).key),
    /** The items that a step has written in a run, as often as it wrote them. */
    handled: (step, key) =>
      project.value('select array(select item from handled where step = $1 and run = $2 order by 1)', [step, key]),
    lines: (name) =>
      readFileSync(join(project.folder, 'out', name), 'utf8')
        .trim()
        .split(/\r?\n/),
  };
}

async function expectSameReport(client, from, to) {
  const { file, verdict, ...printed } = commands[`report settlement --from ${from} --to ${to}`];
  const report = await client.report('settlement', { from, to });
  expect(asJson({ ...report, breaks: report.breaks.length })).toMatchObject(printed);
}

test('listings, reports and views give what 0.1.0 gave, though they may have more fields', async () => {
  const { client, sql } = await upgrade();
  const listings = {
    'breaks settlement --pending': client.breaks('settlement', { pending: true }),
    'breaks settlement --date 2026-03-03': client.breaks('settlement', { date: '2026-03-03' }),
    'matches settlement': client.matches('settlement'),
    'decisions settlement': client.decisions('settlement'),
  };
  for (const job of ['interest', 'mail', 'coupons', 'settlement']) listings[`set-aside ${job}`] = client.setAside(job);
  for (const [line, items] of Object.entries(listings))
    expect(asJson(await all(items)), line).toMatchObject(commands[line]);

  await expectSameReport(client, '2026-03-02', '2026-03-03');
  await expectSameReport(client, '2026-03-02', '2026-03-06');
  for (const [view, rows] of Object.entries(views)) {
    const now = await sql(`set local timezone = 'UTC'; select to_jsonb(v) as row from daybreak.${view}`);
    expect(now, view).toMatchObject(rows.map((row) => ({ row })));
  }
  const paused = (await client.status()).filter((status) => status.paused);
  expect(paused).toMatchObject([{ job: 'fees' }]);
});

test('each unfinished run resumes, and handles each row once', async () => {
  const { run, handled, lines } = await upgrade();
  for (const [job, options, key, items] of [
    ['bonus', { date: '2026-03-02' }, '2026-03-02', MEMBERS],
    ['bonus', { id: 'summer' }, 'summer', MEMBERS],
    ['points', { id: 'killed' }, 'killed', MEMBERS],
    ['roster', { id: 'half-staged' }, 'half-staged', MEMBERS],
    ['signUps', { id: 'march' }, 'march', MEMBERS],
    ['fees', { date: '2026-03-04' }, '2026-03-04T03:00', range(13, 24)],
  ]) {
    expect((await handled(job, key)).length, `${job} ${key}`).toBeOneOf(range(1, items.length - 1));
    expect(await run(job, options)).toMatchObject({ key, revision: 1, read: items.length, written: items.length });
    expect(await handled(job, key), `${job} ${key}`).toEqual(items);
  }
  expect(lines('roster-half-staged.csv')).toEqual(ROSTER);

  await run('fees', { date: '2026-03-05' });
  expect(await handled('fees', '2026-03-05T03:00')).toEqual(range(25, 36));
  await run('backup', { id: 'second' });
  expect(await handled('backup', 'second')).toEqual([1]);
  await run('monthEnd', { date: '2026-02-28' });
  const steps = await Promise.all(['invoice', 'remind', 'tell'].map((step) => handled(step, '2026-02-28')));
  expect(steps).toEqual([MEMBERS, MEMBERS, [1]]);
  expect(await run('bank', { date: '2026-03-02' })).toMatchObject({
    revision: 1,
    ours: { rows: 3 },
    theirs: { rows: 3 },
    matched: 2,
    breaks: { only_ours: 1, only_theirs: 1, duplicate: 0 },
  });
});

test('what was set aside or queued is done once, under the idempotency key that it had', async () => {
  const { run, client, handled, lines, oldKeysOf, sql } = await upgrade();
  for (const id of ['set-aside', 'retried']) {
    expect(await run('interest', { id, retry: true })).toMatchObject({ written: 24, skipped: 0 });
    expect(await handled('interest', id)).toEqual(MEMBERS);
    expect(lines(`interest-${id}.csv`)).toEqual([
      ...ROSTER.filter((line) => !/^(5|17),/.test(line)),
      ROSTER[5],
      ROSTER[17],
    ]);
  }

  await run('mail', { id: 'bounced', retry: true });
  expect(sent.splice(0)).toMatchObject([{ item: 7, idempotencyKey: oldKeysOf(7)[0] }]);
  await run('mail', { id: 'queued' });
  expect([await handled('mail', 'bounced'), await handled('mail', 'queued')]).toEqual([MEMBERS, MEMBERS]);
  // 0.1.0 died while it sent the effects of the third chunk.
  expect(sent.map(({ item }) => item)).toEqual(range(9, 24));
  expect(sent.splice(0).slice(0, 4)).toMatchObject(oldKeysOf(9, 10, 11, 12).map((key) => ({ idempotencyKey: key })));

  expect(await run('coupons', { retry: true })).toMatchObject({ expired: 1, skipped: 0 });
  expect(await sql('select state, refunds from coupons order by id')).toEqual(
    ['expired', 'expired', 'used', 'active', 'expired'].map((state) => ({ state, refunds: +(state === 'expired') })),
  );
  expect(sent.sort((one, other) => one.item - other.item)).toMatchObject([
    { item: 2 },
    { item: 5, idempotencyKey: oldKeysOf(5)[0] },
  ]);
  for (const job of ['interest', 'mail', 'coupons']) expect(await all(client.setAside(job))).toEqual([]);
});

test('no finished run is repeated', async () => {
  const { run, value } = await upgrade();
  const before = await value('select count(*) from handled');
  const finished = oldRuns.filter(({ job, state }) => state === 'finished' && !['settlement', 'coupons'].includes(job));
  expect(finished.filter(({ job }) => job === 'billing').length).toBeGreaterThan(1);
  for (const { job, key } of finished) {
    const options = /^\d/.test(key) ? { date: key.slice(0, 10) } : { id: key };
    expect(await run(job, options)).toMatchObject({ key, revision: 1 });
  }
  expect(await value('select count(*) from handled')).toBe(before);
});

test('a month that 0.1.0 billed is not billed again when its cron moves', async () => {
  const { run, sql } = await upgrade();
  const { billing } = config.jobs;
  const later = { ...billing, options: { ...billing.options, schedule: { cron: '0 5 1 * *' } } };
  const moved = defineConfig({ ...config, jobs: { billing: later } });
  const lastBilled = oldRuns.find(({ job }) => job === 'billing').key.slice(0, 10);
  // It may be refused, or find nothing to do.
  await run('billing', { date: lastBilled }, moved).catch((error) => expect(error.name).toBe('Refusal'));
  await run('billing', {}, moved);
  const perMonth = `select distinct count(*)::integer as bills from handled where step = 'billing' group by left(run, 7)`;
  expect(await sql(perMonth)).toEqual([{ bills: MEMBERS.length }]);
});

test('the next day reconciles from what was left open, and the closed period stays as it was', async () => {
  const { run, client } = await upgrade();
  const lastDay = views[Object.keys(views)[0]].at(-1);
  expect(await run('settlement', { date: lastDay.date })).toMatchObject(lastDay.summary);

  expect(await run('settlement', { date: '2026-03-07' })).toMatchObject({
    revision: 1,
    matched: 3,
    matchedTotals: { EUR: '120.00' },
    corrections: { added: 0, withdrawn: 0 },
    lapsedDecisions: [],
  });
  const named = (breaks) => breaks.map(({ id, kind, reference }) => `${reference} ${kind} ${id}`).sort();
  const stillOpen = commands['breaks settlement --pending'].filter(
    ({ reference }) => !['LATE-1', 'TRANSIT-1'].includes(reference),
  );
  expect(named(await all(client.breaks('settlement', { pending: true })))).toEqual(named(stillOpen));

  // A new revision makes each decision again, from what 0.1.0 stored of it.
  expect(await run('settlement', { date: '2026-03-05', again: true })).toMatchObject({ lapsedDecisions: [] });
  expect(named(await all(client.breaks('settlement', { pending: true })))).toEqual(named(stillOpen));
  expect(await run('settlement', { date: '2026-03-03', again: true })).toMatchObject({ closed: true, revision: 1 });
  await expectSameReport(client, '2026-03-02', '2026-03-03');
});
