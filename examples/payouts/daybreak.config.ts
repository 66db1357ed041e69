import { defineConfig, reconcile } from 'daybreak-jobs';
import { ne } from 'drizzle-orm';
import { bigint, pgTable, text, timestamp } from 'drizzle-orm/pg-core';

const charges = pgTable('charges', {
  id: bigint('id', { mode: 'number' }).primaryKey(),
  paymentIntent: text('payment_intent').notNull(),
  cents: bigint('cents', { mode: 'number' }).notNull(),
  state: text('state').notNull(),
  createdAt: timestamp('created_at', { withTimezone: true }).notNull(),
});

const calendar = { weekend: ['sat' as const, 'sun' as const] };

export default defineConfig({
  name: 'shop-payouts',
  timeZone: 'Europe/Paris',
  jobs: {
    // Our payments and refunds, to Stripe's lines, by the gross. A dispute, or a kind that nobody knows, stays open.
    charges: reconcile({
      ours: {
        table: charges,
        id: charges.id,
        reference: charges.paymentIntent,
        amount: charges.cents,
        minorUnits: true,
        currency: 'EUR',
        at: charges.createdAt,
        where: ne(charges.state, 'cancelled'),
      },
      theirs: { files: 'inbox/stripe-itemized-{date}.csv', ignoreKinds: ['fee', 'payout'] },
      settlesWithin: 3,
      calendar,
    }),

    // Stripe's lines, to the payout that they are in: gross − fees − refunds − disputes.
    payouts: reconcile({
      ours: { files: 'inbox/stripe-itemized-{date}.csv', columns: { amount: 'net' } },
      theirs: { files: 'inbox/stripe-payouts-{date}.csv', columns: { reference: 'payout_id', group: false } },
      rules: [{ by: 'group' }],
      calendar,
    }),

    // The payout, to the bank's credit, which may or may not mention it.
    bank: reconcile({
      ours: { files: 'inbox/stripe-payouts-{date}.csv', columns: { reference: 'payout_id', group: false } },
      theirs: { files: 'inbox/bank-{date}.xml' },
      rules: [{ by: 'reference' }, { by: 'reference-in-text' }, { by: 'amount-and-date' }],
      settlesWithin: 2,
      calendar,
    }),
  },
});
