// One job of each kind. No write here is idempotent, so a row that is handled twice, or never, shows in the tables.
import { appendFileSync } from 'node:fs';
import { join } from 'node:path';
import { batch, defineConfig, expire, reconcile } from 'daybreak-jobs';
import { eq, inArray, sql } from 'drizzle-orm';
import { integer, numeric, pgTable, text, timestamp } from 'drizzle-orm/pg-core';

const instant = () => timestamp({ withTimezone: true });
const members = pgTable('members', { id: integer(), points: integer() });
const coupons = pgTable('coupons', { id: integer(), state: text(), due: instant(), refunds: integer() });
const payments = pgTable('payments', { id: integer(), reference: text(), amount: numeric(), at: instant() });

const idsOf = (rows) => rows.map(({ id }) => id);

export function configIn(folder, pace) {
  return defineConfig({
    name: 'faults',
    jobs: {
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
        onExpired: (rows, { tx }) =>
          tx
            .update(coupons)
            .set({ refunds: sql`refunds + 1` })
            .where(inArray(coupons.id, idsOf(rows))),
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
    },
  });
}

// Paced, so that a batch is under way whenever a fault strikes.
export default configIn(process.env.FAULTS_FOLDER ?? '', 200);
