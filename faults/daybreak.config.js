// No write here is idempotent, so a row that is handled twice, or never, shows in the tables.
import { appendFileSync, existsSync } from 'node:fs';
import { join } from 'node:path';
import { batch, defineConfig, expire, reconcile, sequence } from 'daybreak-jobs';
import { and, eq, gte, inArray, lt, lte, sql } from 'drizzle-orm';
import { integer, numeric, pgTable, text, timestamp } from 'drizzle-orm/pg-core';
import { FIRST_RELEASE } from './releases.js';

const instant = () => timestamp({ withTimezone: true });
const members = pgTable('members', { id: integer(), points: integer() });
const coupons = pgTable('coupons', { id: integer(), state: text(), due: instant(), refunds: integer() });
const payments = pgTable('payments', { id: integer(), reference: text(), amount: numeric(), at: instant() });
const accounts = pgTable('accounts', { id: integer(), name: text(), tier: text() });
const orders = pgTable('orders', { id: integer(), at: instant() });
const handled = pgTable('handled', { work: text(), run: text(), item: integer() });

export const LETTERS = 6;
/** The letter at which each hook hangs, for as long as the run has a file `hang-KEY`. */
export const HANGS_AT = { process: 2, write: 4, effect: 5 };

const idsOf = (rows) => rows.map(({ id }) => id);
const record =
  (work) =>
  (rows, { tx, key }) =>
    tx.insert(handled).values(rows.map(({ id }) => ({ work, run: key, item: id })));

/** It ignores its signal, as a call that is stuck in a library would. */
const hangIf = (isStuck) => isStuck && new Promise(() => {});

/** Jobs whose results are compared with those of an undisturbed run. */
function comparedJobs(folder, { limits }, pace) {
  return {
    bonus: batch({
      read: { table: members, key: members.id },
      write: (rows, { tx }) =>
        tx
          .update(members)
          .set({ points: sql`points + 100` })
          .where(inArray(members.id, idsOf(rows))),
      effect: ({ id }, { key, idempotencyKey }) =>
        pace && appendFileSync(join(folder, 'effects'), `${key} ${id} ${idempotencyKey} by ${process.pid}\n`),
      partitions: 2,
      concurrency: 1,
      rowsPerSecond: pace,
    }),
    coupons: expire({
      table: coupons,
      id: coupons.id,
      deadline: coupons.due,
      where: eq(coupons.state, 'active'),
      set: { state: 'expired' },
      async onExpired(rows, { tx }) {
        await tx
          .update(coupons)
          .set({ refunds: sql`refunds + 1` })
          .where(inArray(coupons.id, idsOf(rows)));
        await hangIf(rows.some(({ id }) => id < 0 && existsSync(join(folder, `hang-${-id}`))));
      },
      ...limits,
    }),
    settlement: reconcile({
      ours: {
        table: payments,
        id: payments.id,
        reference: payments.reference,
        amount: payments.amount,
        currency: 'EUR',
        at: payments.at,
      },
      theirs: { files: join(folder, '{date}.csv') },
      settlesWithin: 1,
    }),
  };
}

/** Jobs that differ from one release to the next. */
function changingJobs(folder, { timeZone, billingCron, feesCron, firstStep, columns, addedJobs }) {
  const everyAccount = { table: accounts, key: accounts.id };
  const overOrders = (name, schedule) =>
    batch({
      schedule,
      timeZone,
      read: {
        table: orders,
        key: [orders.at, orders.id],
        where: ({ from, to }) => and(gte(orders.at, from), lt(orders.at, to)),
      },
      write: record(name),
    });
  return {
    fees: overOrders('fees', { cron: feesCron }),
    billing: batch({ schedule: { cron: billingCron }, timeZone, read: everyAccount, write: record('billing') }),
    statements: sequence({
      steps: {
        [firstStep]: batch({ read: everyAccount, write: record('charge'), rowsPerSecond: 20 }),
        list: batch({
          read: everyAccount,
          write: record('list'),
          export: { file: ({ key }) => join(folder, `statements-${key}.csv`), columns },
          rowsPerSecond: 20,
        }),
      },
    }),
    ...Object.fromEntries(addedJobs.map((name) => [name, overOrders(name, { every: '20s' })])),
  };
}

function letters(folder, { limits }) {
  const hangIn = (hook, rows, key) =>
    hangIf(idsOf(rows).includes(HANGS_AT[hook]) && existsSync(join(folder, `hang-${key}`)));
  return batch({
    read: { table: accounts, key: accounts.id, where: lte(accounts.id, LETTERS) },
    async process(row, { key }) {
      await hangIn('process', [row], key);
      return row;
    },
    // It hangs with its rows written, which must be rolled back.
    async write(rows, context) {
      await record('letters')(rows, context);
      await hangIn('write', rows, context.key);
    },
    async effect(row, { key }) {
      await hangIn('effect', [row], key);
      appendFileSync(join(folder, 'letters'), `${key} ${row.id}\n`);
    },
    // A frozen worker's call may time out too.
    skipLimit: LETTERS,
    ...limits,
  });
}

export function configIn(folder, release = FIRST_RELEASE, pace = undefined) {
  return defineConfig({
    name: 'faults',
    jobs: {
      ...comparedJobs(folder, release, pace),
      ...changingJobs(folder, release),
      letters: letters(folder, release),
    },
  });
}

// Paced, so that a batch is under way whenever a fault strikes.
const { FAULTS_FOLDER = '', FAULTS_RELEASE } = process.env;
export default configIn(FAULTS_FOLDER, FAULTS_RELEASE && JSON.parse(FAULTS_RELEASE), 200);
