import { Crashed } from 'daybreak-jobs/testing';
import { sql } from 'drizzle-orm';
import { expect, test } from 'vitest';
import { COLUMNS, createTeam, declare, expiring, orders, reading, reconciling } from './team.js';

const INHERITED = `create table orders (${COLUMNS}, primary key (id)); create table old_orders () inherits (orders);
  insert into orders values (1), (2); insert into old_orders values (3), (4)`;
const PARTITIONED = `create table orders (${COLUMNS}) partition by range (id);
  create table low partition of orders for values from (1) to (3); create table high partition of orders default;
  insert into orders values (1), (2), (3), (4)`;

test('inherited tables work until their children repeat an id, even in the middle of a run', async () => {
  const team = await createTeam(INHERITED);
  expect(await team.run(reading(), { id: 'whole' })).toMatchObject({ read: 4 });
  const job = reading({}, { chunkSize: 1 });
  await expect(team.run(job, { crashAt: { chunk: 1, when: 'after-commit' } })).rejects.toThrow(Crashed);
  await team.sql('insert into old_orders values (2)');
  await expect(team.run(job)).rejects.toThrow(/several rows now have the key “2”/);
  await expect(team.run(job, { id: 'new' })).rejects.toThrow(/“\(2\)” is repeated/);
  await team.refusal(expiring(), /“\(2\)” is repeated/);
  await team.sql('delete from old_orders where id = 2');
  expect(await team.run(job)).toMatchObject({ read: 4 });
});

test.each([
  ['inherited', INHERITED],
  ['partitioned', `${PARTITIONED}; alter table orders add primary key (id)`],
])('in %s tables, a row that shares its ctid with a due one is left alone', async (_, schema) => {
  const team = await createTeam(schema.replace(/insert into.*\(4\)/, ''));
  const second = schema === INHERITED ? 'old_orders' : 'orders';
  await team.sql(
    `insert into orders (id) values (1), (2); insert into ${second} (id, at) values (3, 'infinity'), (4, now())`,
  );
  const hooked = [];
  for (const options of [{}, { onExpired: (rows) => hooked.push(...rows.map(({ id }) => id)) }]) {
    expect(await team.run(expiring(options))).toMatchObject({ expired: 3 });
    expect(await team.sql(`select id from orders where state = 'open'`)).toEqual([{ id: 3 }]);
    await team.sql(`update orders set state = 'open'`);
  }
  expect(hooked.sort()).toEqual([1, 2, 4]);
});

test('a NOT NULL that has not been validated does not count', async () => {
  const team = await createTeam('create table orders (id integer unique, state text, amount numeric, at timestamptz)');
  const isNative = (await team.value(`select current_setting('server_version_num')::integer`)) >= 180_000;
  // Before PostgreSQL 18, the catalog is made to look as it does there.
  await team.sql(
    isNative
      ? 'alter table orders add constraint given not null id not valid'
      : `alter table orders alter id set not null, add constraint given check (id is not null) not valid;
         update pg_constraint set contype = 'n' where conname = 'given'; update pg_class set relchecks = 0 where relname = 'orders'`,
  );
  await team.refusal(expiring(), /id can be null/);
  const advice = await team.refusal(reading(), /id can be null/);
  if (!isNative) await team.sql(`delete from pg_constraint where conname = 'given'`);
  await team.follow(advice);
  expect(await team.doctor(reading())).toEqual([]);
});

test('an invalid unique index does not count, and a deferrable one does', async () => {
  const team = await createTeam(`create table orders (${COLUMNS}); insert into orders values (1), (1), (2)`);
  await expect(team.sql('create unique index concurrently on orders (id)')).rejects.toThrow();
  await team.refusal(reading(), /is not unique/);
  await team.sql('delete from orders where id = 1');
  await team.sql('alter table orders add unique (id) deferrable initially deferred');
  expect(await team.run(reading())).toMatchObject({ read: 1 });
});

test('advice on indexes can be followed on a partitioned table', async () => {
  const team = await createTeam(PARTITIONED);
  await team.refusal(reading({ key: orders.state }), /must include id/);
  await team.follow(await team.refusal(reading(), /is not unique/));
  const changing = expiring({ where: sql`${orders.state} = 'open' and ${orders.at} > now() - interval '1 year'` });
  for (const job of [reading({ key: [orders.state, orders.id] }), changing, expiring(), reconciling()]) {
    await team.follow((await team.doctor(job, 'warning'))[0]);
    expect([await team.doctor(job), await team.doctor(job, 'warning')]).toEqual([[], []]);
    await team.sql('drop index if exists orders_at_idx');
  }
});

test('a view can be reconciled without advice to index it, but not paged or expired', async () => {
  const team = await createTeam();
  await team.sql('create view recent as table orders');
  const recent = declare('recent');
  expect(await team.doctor(reconciling({}, recent), 'warning')).toEqual([]);
  for (const job of [reading({}, {}, recent), expiring({}, recent)]) await team.refusal(job, /"recent" is a view/);
});
