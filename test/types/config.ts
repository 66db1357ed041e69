// What the compiler must accept in a config, and what it must catch. test/slow/types.test.ts compiles it.
import { batch, defineConfig, expire, insertMany, sequence, task } from 'daybreak-jobs';
import { connect } from 'daybreak-jobs/client';
import { runJob } from 'daybreak-jobs/testing';
import { count, eq, sql } from 'drizzle-orm';
import { integer, pgTable, text, timestamp } from 'drizzle-orm/pg-core';
import { expectTypeOf } from 'vitest';
import { z } from 'zod';

const orders = pgTable('orders', { id: integer().primaryKey(), state: text().notNull(), at: timestamp().notNull() });
const fees = pgTable('fees', { id: integer().primaryKey(), cents: integer(), at: timestamp() });
const read = { table: orders, key: orders.id };
const params = z.object({ merchant: z.string(), since: z.coerce.date<string>().optional() });
const write = () => undefined;

batch({ read, write: (rows) => expectTypeOf(rows).toEqualTypeOf<(typeof orders.$inferSelect)[]>() });
batch({
  read,
  process: async ({ id }) => (id ? { id, cents: 1 } : undefined),
  write: (items) => expectTypeOf(items).toEqualTypeOf<{ id: number; cents: number }[]>(),
});
batch({ read, write: (items, { tx }) => insertMany(tx, fees, items), process: ({ id }) => ({ id, cents: 1 }) });
batch({ write: (items) => items.map(({ cents }) => cents), process: ({ id }) => ({ cents: id }), read });
batch({
  read: { file: 'a.csv', columns: ['a'] },
  write: (rows) => expectTypeOf(rows).toEqualTypeOf<{ a: string }[]>(),
});
batch({
  read: { table: 'orders', key: 'id', where: 'true' },
  write: (rows, { client }) => client.query('', [rows[0].id]),
});
batch({ read: { query: 'select 1' }, write: (rows) => rows[0].anything });
batch({
  read: { query: () => sql<{ n: number }>`` },
  write: (rows) => expectTypeOf(rows).toEqualTypeOf<{ n: number }[]>(),
});
batch({
  read: { pages: async ({ cursor }) => ({ items: [{ sku: 'a' }], next: cursor }) },
  write: (rows) => expectTypeOf(rows).toEqualTypeOf<{ sku: string }[]>(),
});
const settle = batch({
  params,
  read: {
    query: ({ db, params: { merchant } }) =>
      db
        .select({ state: orders.state, orders: count() })
        .from(orders)
        .where(eq(orders.state, merchant))
        .groupBy(orders.state),
  },
  write: (rows, context) => {
    expectTypeOf(rows).toEqualTypeOf<{ state: string; orders: number }[]>();
    expectTypeOf(context.params.since).toEqualTypeOf<Date | undefined>();
  },
  export: { file: (slot) => slot.params.merchant.trim(), columns: ['state'] },
});
const all = sequence({ params, steps: { settle, tell: task({ params, run: (slot) => slot.params.merchant.trim() }) } });
const unpaid = { table: orders, id: orders.id, deadline: orders.at, where: eq(orders.state, 'unpaid') };
expire({ ...unpaid, id: [orders.id, orders.at], deadline: { from: orders.at, after: '1m' }, delete: true });
expire({
  table: 'orders',
  id: 'id',
  deadline: 'at',
  delete: true,
  reminders: [{ before: '1m', effect: ({ id }) => id }],
});

const config = defineConfig({ name: 'shop', jobs: { settle, all, plain: task({ needs: ['settle'], run() {} }) } });
const client = await connect(config);
await client.run('settle', { params: { merchant: '7', since: '2026-03-02' } });
await client.run('plain', { id: 'a' });
// @ts-expect-error A parameter is misspelt.
await client.run('settle', { params: { merchnt: '7' } });
// @ts-expect-error A parameter has another type.
await runJob(config, 'all', { databaseUrl: '', params: { merchant: 7 } });

// @ts-expect-error A setting of the config is misspelt.
defineConfig({ name: 'shop', timezone: 'UTC', jobs: {} });
// @ts-expect-error A setting of a job is misspelt.
batch({ read, write, skiplimit: 1 });
// @ts-expect-error A setting of `read` is misspelt.
batch({ read: { table: orders, key: orders.id, wher: sql`true` }, write });
// @ts-expect-error The rows have no such column.
batch({ read, export: { file: 'a.csv', columns: ['stat'] } });
// @ts-expect-error The items have no such column.
batch({ read, process: ({ id }) => ({ id }), export: { file: 'a.csv', columns: ['state'] } });
// @ts-expect-error An inserted key is misspelt.
batch({ read, process: ({ id }) => ({ id, cent: 1 }), write: (items, { tx }) => insertMany(tx, fees, items) });
// @ts-expect-error The key is another table's.
batch({ read: { table: orders, key: fees.id }, write });
// @ts-expect-error The deadline is another table's.
expire({ ...unpaid, deadline: fees.at, set: { state: 'cancelled' } });
// @ts-expect-error The table has no such column.
expire({ ...unpaid, set: { stat: 'cancelled' } });
// @ts-expect-error The unique key is another table's.
batch({ read, write: (_, { tx }) => insertMany(tx, fees, [], { upsertOn: [orders.id] }) });
