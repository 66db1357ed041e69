// Needs `npm install stripe`, and in STRIPE_API_KEY a key that may read balance transactions and their sources.
import { defineConfig, JobError, reconcile } from 'daybreak-jobs';
import { numeric, pgTable, text, timestamp } from 'drizzle-orm/pg-core';
import Stripe from 'stripe';
import { type Day, stripeDay } from './stripe-day.js';

const payments = pgTable('payments', {
  id: text('id').primaryKey(),
  paymentIntent: text('payment_intent').notNull(),
  amount: numeric('amount').notNull(),
  currency: text('currency').notNull(),
  capturedAt: timestamp('captured_at', { withTimezone: true }).notNull(),
});

async function* fetch(day: Day) {
  const key = process.env.STRIPE_API_KEY;
  if (!key) throw new JobError('Set STRIPE_API_KEY');
  yield* stripeDay(new Stripe(key), day);
}

export default defineConfig({
  name: 'shop-stripe',
  timeZone: 'Europe/Paris',
  jobs: {
    stripe: reconcile({
      schedule: { cron: '0 2 * * *' },
      ours: {
        table: payments,
        id: payments.id,
        reference: payments.paymentIntent,
        amount: payments.amount,
        currency: payments.currency,
        at: payments.capturedAt,
      },
      theirs: [{ name: 'stripe', fetch }],
    }),
  },
});
