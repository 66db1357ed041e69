import { batch } from 'daybreak-jobs';
import { Crashed } from 'daybreak-jobs/testing';
import { sql } from 'drizzle-orm';
import { expect, test } from 'vitest';
import { resolveApp } from '../../src/config/app.js';
import { migrate } from '../../src/db/migrate.js';
import { registerJob } from '../../src/engine/jobs.js';
import { withOutbox } from '../../src/expire/outbox.js';
import { watchLoops } from '../../src/expire/watch.js';
import { COLUMNS, createTeam, declare, expiring, reading, reconciling } from './team.js';

const ENABLE = 'alter table orders enable row level security';

test('with no policy every kind of job is refused, and the advice lets it see every row', async () => {
  const team = await createTeam();
  await team.sql(ENABLE);
  const advice = [];
  for (const job of [reading(), expiring(), reconciling(), reading({ scopedByPolicy: true })])
    advice.push(await team.refusal(job, /row-level security on orders lets \w+ select no rows/));
  await team.follow(advice[0]);
  expect(await team.run(reading())).toMatchObject({ read: 3 });
  expect(await team.reconciled()).toEqual([3, 3]);
  expect(await team.run(expiring())).toMatchObject({ expired: 3 });
});

test('a query is refused for a policy on any table that it reads', async () => {
  const team = await createTeam();
  await team.sql(`${ENABLE}; create policy few on orders using (id < 3)`);
  const joined = (more) => batch({ read: { query: 'select id from (select) as one, orders', ...more }, write() {} });
  await expect(team.run(joined())).rejects.toThrow(/security on orders.*only some rows/);
  expect(await team.run(joined({ scopedByPolicy: true }))).toMatchObject({ read: 2 });
});

test('a job is scoped by a policy only if it says so', async () => {
  const team = await createTeam();
  await team.sql(
    `${ENABLE}; create policy everyone on orders using (true); create policy few on orders as restrictive using (id < 3)`,
  );
  const advice = await team.refusal(reading(), /only some rows.*scopedByPolicy.*BYPASSRLS/);
  const scoped = { scopedByPolicy: true };
  expect(await team.run(reading(scoped))).toMatchObject({ read: 2 });
  expect(await team.reconciled(reconciling(scoped))).toEqual([2, 2]);
  expect(await team.run(expiring(scoped))).toMatchObject({ expired: 2 });
  await team.follow(advice);
  expect(await team.run(expiring())).toMatchObject({ expired: 1 });
});

test('a policy for reading is enough for a reconciliation, but not for jobs that may update', async () => {
  const team = await createTeam();
  await team.sql(`${ENABLE}; create policy readers on orders for select using (true)`);
  expect(await team.reconciled()).toEqual([3, 3]);
  for (const job of [reading(), expiring()]) await team.refusal(job, /update no rows/);
  await team.sql(`alter table orders owner to ${team.role}`);
  expect(await team.doctor(expiring())).toEqual([]);
  await team.sql('alter table orders force row level security');
  await team.refusal(expiring(), /update no rows/);
});

test('policies are found under views and in subqueries, and those of partitions do not apply', async () => {
  const team = await createTeam(`
    create table orders (${COLUMNS}, primary key (id)) partition by range (id); create table part partition of orders default;
    insert into orders values (1), (2), (3); alter table part enable row level security;
    create table hidden as table orders; alter table hidden enable row level security;
    create view inner_view as table hidden; create view outer_view as table inner_view`);
  expect(await team.run(reading(), { id: 'whole' })).toMatchObject({ read: 3 });
  await team.refusal(reading({}, {}, declare('part')), /security on part/);
  const where = sql`id in (select id from ${declare('hidden')}) and extract(year from at) > 0`;
  await team.refusal(reading({ where }), /security on hidden/);
  await expect(team.run(reading({ where: () => where }))).rejects.toThrow(/security on hidden/);

  const throughViews = reconciling({}, declare('outer_view'));
  expect(await team.doctor(throughViews)).toEqual([]);
  await team.sql(
    `create role ${team.role}_owner; grant select on hidden to ${team.role}_owner; alter view inner_view owner to ${team.role}_owner`,
  );
  await team.follow(await team.refusal(throughViews, /security on hidden lets \w+_owner select/));
  expect(await team.reconciled(throughViews)).toEqual([3, 3]);
  if ((await team.value(`select current_setting('server_version_num')::integer`)) < 150_000) return;
  await team.sql('alter view inner_view set (security_invoker)');
  expect(await team.doctor(throughViews)).toEqual([expect.stringContaining(`lets ${team.role} select`)]);
});

test('switched on in the middle of a batch, it stops the run, which later resumes with no row missed', async () => {
  const team = await createTeam();
  const seen = [];
  const job = reading({}, { chunkSize: 1, write: ([{ id }]) => seen.push(id) });
  await expect(team.run(job, { crashAt: { chunk: 1, when: 'after-commit' } })).rejects.toThrow(Crashed);
  await team.sql(`${ENABLE}; create policy odd on orders using (id <> 2)`);
  await team.follow(await team.refusal(job, /only some rows/));
  expect(await team.run(job)).toMatchObject({ read: 3 });
  expect(seen).toEqual([1, 2, 3]);
});

test('switched on while deadlines are being watched, it stops the watch', async () => {
  const team = await createTeam();
  const db = await team.open();
  await migrate(db);
  const [job] = resolveApp({ name: 'app', jobs: { job: expiring() } }, team.folder, 'test').jobs;
  const jobId = await registerJob(db, job);
  const [look] = watchLoops(await withOutbox({ db, job, jobId }), { onExpired: () => {} });
  const slice = { db, signal: new AbortController().signal, isOver: () => false, onCommit: () => {} };
  await look(slice);
  expect(await team.value('select sum(rows)::int from daybreak.checkpoints')).toBe(3);
  await team.sql(ENABLE);
  await expect(look(slice)).rejects.toThrow(/row-level security/);
});
