// Loaded by both releases. No write is idempotent, so a row handled twice shows in `handled`.
import { batch, defineConfig, expire, reconcile, sequence, task } from 'daybreak-jobs';
import { and, eq, gte, inArray, lt, sql } from 'drizzle-orm';
import { integer, pgTable, text, timestamp } from 'drizzle-orm/pg-core';

const instant = () => timestamp({ withTimezone: true });
const members = pgTable('members', { id: integer(), name: text() });
const orders = pgTable('orders', { id: integer(), at: instant() });
const handled = pgTable('handled', { step: text(), run: text(), item: integer() });
const coupons = pgTable('coupons', { id: integer(), state: text(), due: instant(), refunds: integer() });

/** A trigger on `handled` can reject a write, or hold it until the deploy. */
const record =
  (step) =>
  async (items, { tx, db, key }) =>
    void (await (tx ?? db).insert(handled).values(items.map(({ id }) => ({ step, run: key, item: id }))));

const overMembers = (step, options) =>
  batch({ read: { table: members, key: members.id }, write: record(step), chunkSize: 5, ...options });
const once = (step, options) => task({ run: (context) => record(step)([{ id: 1 }], context), ...options });
const files = (side) => ({
  ours: { files: 'ours-{date}.csv', ...side },
  theirs: { files: 'theirs-{date}.csv', ...side },
});

export default defineConfig({
  name: process.env.APP_NAME,
  timeZone: process.env.APP_ZONE,
  jobs: {
    roster: overMembers('roster', { partitions: 2, export: { file: 'roster.csv', columns: ['id', 'name'] } }),
    interest: overMembers('interest', { skipLimit: 10 }),
    byHand: overMembers('byHand'),
    monthEnd: sequence({
      steps: { invoice: overMembers('invoice'), remind: overMembers('remind'), tell: once('tell') },
    }),
    backup: once('backup'),
    poll: once('poll', { schedule: { after: '3s' } }),
    fees: batch({
      schedule: { cron: '*/5 * * * * *' },
      read: {
        table: orders,
        key: [orders.at, orders.id],
        where: ({ from, to }) => and(gte(orders.at, from), lt(orders.at, to)),
      },
      write: record('fees'),
      chunkSize: 5,
    }),
    coupons: expire({
      table: coupons,
      id: coupons.id,
      deadline: coupons.due,
      where: eq(coupons.state, 'active'),
      set: { state: 'expired' },
      onExpired(rows, { tx }) {
        const ids = rows.map(({ id }) => id);
        return tx
          .update(coupons)
          .set({ refunds: sql`refunds + 1` })
          .where(inArray(coupons.id, ids));
      },
    }),
    settlement: reconcile(files()),
    bank: reconcile({ ...files({ quietFor: '0s' }), schedule: { cron: '0 2 * * *' } }),
  },
});
