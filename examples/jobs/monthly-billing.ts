import { batch, insertMany, type Transaction } from 'daybreak-jobs';
import { eq, isNotNull } from 'drizzle-orm';
import { LRUCache } from 'lru-cache';
import { customers, invoices, plans } from './schema.js';

// Many customers share few plans, so a bounded cache saves a query for nearly every row.
const prices = new LRUCache<string, number, Transaction>({
  max: 1000,
  ttl: 60_000,
  fetchMethod: async (id, _, { context: tx }) => (await tx.select().from(plans).where(eq(plans.id, id)))[0]?.cents,
});

export const monthlyBilling = batch({
  schedule: { cron: '0 4 1 * *' },
  read: { table: customers, key: customers.id, where: isNotNull(customers.plan) },
  process: async (customer, { tx, date }) => ({
    customerId: customer.id,
    month: date,
    cents: await prices.forceFetch(customer.plan!, { context: tx }),
  }),
  write: (items, { tx }) => insertMany(tx, invoices, items),
  skipLimit: 10,
});
