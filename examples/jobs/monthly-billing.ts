import { batch, insertMany } from 'daybreak-jobs';
import { eq } from 'drizzle-orm';
import { customers, invoices, plans } from './schema.js';

export const monthlyBilling = batch({
  schedule: { cron: '0 4 1 * *' },
  read: {
    query: ({ db }) =>
      db
        .select({ customerId: customers.id, cents: plans.cents })
        .from(customers)
        .innerJoin(plans, eq(plans.id, customers.plan)),
  },
  process: (subscription, { date }) => ({ ...subscription, month: date }),
  write: (items, { tx }) => insertMany(tx, invoices, items),
  skipLimit: 10,
});
