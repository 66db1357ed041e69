// The config that 0.1.0 had when it made dump.sql. No write is idempotent, so a row handled twice shows in `handled`.
import { batch, defineConfig, expire, JobError, reconcile, sequence, task } from 'daybreak-jobs';
import { and, eq, gte, inArray, lt, ne, sql } from 'drizzle-orm';
import { integer, numeric, pgTable, text, timestamp } from 'drizzle-orm/pg-core';

const instant = () => timestamp({ withTimezone: true });
const members = pgTable('members', { id: integer(), name: text() });
const orders = pgTable('orders', { id: integer(), at: instant() });
const handled = pgTable('handled', { step: text(), run: text(), item: integer() });
const coupons = pgTable('coupons', { id: integer(), state: text(), due: instant(), refunds: integer() });
const payments = pgTable('payments', {
  id: integer(),
  reference: text(),
  amount: numeric(),
  payout: text(),
  state: text(),
  at: instant(),
});

/** The effects that this process has sent. */
export const sent = [];

/** make.js leaves runs unfinished by setting TROUBLE to entries such as `fail:bonus:18`: what, where, at which item. */
function meetTrouble(place, items) {
  const isAsked = (what) => items.some(({ id }) => process.env.TROUBLE?.split(' ').includes(`${what}:${place}:${id}`));
  if (isAsked('die')) process.kill(process.pid, 'SIGKILL');
  if (isAsked('fail')) throw new JobError('The ledger is locked', { exitCode: 47 });
  if (isAsked('reject')) throw new Error('The account is frozen');
}

const record =
  (step) =>
  async (items, { tx, db, key }) => {
    meetTrouble(step, items);
    await (tx ?? db).insert(handled).values(items.map(({ id }) => ({ step, run: key, item: Number(id) })));
  };

const send =
  (job) =>
  (item, { key, idempotencyKey }) => {
    meetTrouble('effect', [item]);
    sent.push({ job, run: key, item: item.id, idempotencyKey });
  };

const overMembers = (step, options) =>
  batch({ read: { table: members, key: members.id }, write: record(step), chunkSize: 4, ...options });
const exportOf = (job) => ({ file: ({ key }) => `out/${job}-${key}.csv`, columns: ['id', 'name'] });
const { id, reference, amount, payout: group, at, state } = payments;

export default defineConfig({
  name: 'shop',
  timeZone: 'Europe/Paris',
  jobs: {
    bonus: overMembers('bonus'),
    points: overMembers('points', { partitions: 3, concurrency: 1 }),
    interest: overMembers('interest', { skipLimit: 2, export: exportOf('interest') }),
    mail: overMembers('mail', { skipLimit: 1, effect: send('mail'), effectConcurrency: 1 }),
    roster: overMembers('roster', { partitions: 2, concurrency: 1, export: exportOf('roster') }),
    signUps: batch({ read: { file: 'inputs/sign-ups.csv', columns: ['id'] }, write: record('signUps'), chunkSize: 4 }),
    billing: overMembers('billing', { schedule: { cron: '0 3 1 * *' } }),
    fees: batch({
      schedule: { cron: '0 3 * * *' },
      read: {
        table: orders,
        key: [orders.at, orders.id],
        where: ({ from, to }) => and(gte(orders.at, from), lt(orders.at, to)),
      },
      write: record('fees'),
      chunkSize: 4,
    }),
    backup: task({ retries: 0, run: (context) => record('backup')([{ id: 1 }], context) }),
    monthEnd: sequence({
      steps: {
        invoice: overMembers('invoice'),
        remind: overMembers('remind'),
        tell: task({ run: (context) => record('tell')([{ id: 1 }], context) }),
      },
    }),
    coupons: expire({
      table: coupons,
      id: coupons.id,
      deadline: coupons.due,
      where: eq(coupons.state, 'active'),
      set: { state: 'expired' },
      async onExpired(rows, { tx }) {
        meetTrouble('coupons', rows);
        const ids = rows.map((row) => row.id);
        await tx
          .update(coupons)
          .set({ refunds: sql`refunds + 1` })
          .where(inArray(coupons.id, ids));
      },
      effect: send('coupons'),
    }),
    settlement: reconcile({
      ours: { table: payments, id, reference, amount, currency: 'EUR', at, group, where: ne(state, 'cancelled') },
      theirs: { files: 'inputs/settlement-{date}.csv' },
      rules: [
        { by: 'reference', tolerance: '0.02' },
        { by: 'reference-in-text' },
        { by: 'group' },
        { by: 'amount-and-date' },
      ],
      settlesWithin: 1,
    }),
    bank: reconcile({ ours: { files: 'inputs/books-{date}.csv' }, theirs: { files: 'inputs/bank-{date}.csv' } }),
  },
});
