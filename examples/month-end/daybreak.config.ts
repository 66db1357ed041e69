import { defineConfig, reconcile } from 'daybreak-jobs';
import { eq } from 'drizzle-orm';
import { boolean, date, integer, numeric, pgTable, text, timestamp } from 'drizzle-orm/pg-core';

const payments = pgTable('card_payments', {
  id: integer('id').primaryKey(),
  intent: text('intent').notNull(),
  kind: text('kind').notNull(),
  amount: numeric('amount').notNull(),
  currency: text('currency').notNull(),
  madeAt: timestamp('made_at', { withTimezone: true }).notNull(),
});

const invoices = pgTable('invoices', {
  number: text('number').primaryKey(),
  customer: text('customer').notNull(),
  amount: numeric('amount').notNull(),
  issuedOn: date('issued_on').notNull(),
  paid: boolean('paid').notNull(),
});

const stripe = { name: 'stripe', files: 'inbox/stripe/*.csv', arrives: 'monthly' } as const;
const expenses = { fee: '6100', fx: '6900', discount: '4090', rounding: '6990', writeOff: '6800' };
const common = {
  calendar: { weekend: ['sat' as const, 'sun' as const] },
  approval: { above: { EUR: '500.00' } },
};

export default defineConfig({
  name: 'month-end',
  timeZone: 'Europe/Amsterdam',
  jobs: {
    // Card payments, to Stripe's lines. Those in dollars match on what the customer paid.
    cards: reconcile({
      ...common,
      ours: {
        table: payments,
        id: payments.id,
        reference: payments.intent,
        kind: payments.kind,
        amount: payments.amount,
        currency: payments.currency,
        at: payments.madeAt,
      },
      theirs: { ...stripe, fees: { percent: '1.5', fixed: { EUR: '0.25' } } },
      settlesWithin: 2,
      ledger: { ...expenses, ours: '1210', theirs: '1090' },
    }),

    // The same lines, in euros and after fees, to the payout that the bank received.
    payouts: reconcile({
      ...common,
      ours: { ...stripe, columns: { amount: 'net' }, openingBalance: { EUR: '2000.00' } },
      theirs: { name: 'bank', files: 'inbox/bank/payouts-*', arrives: 'monthly' },
      rules: [{ by: 'group' }],
      settlesWithin: 12,
      ledger: { ...expenses, ours: '1090', theirs: '1010' },
    }),

    // Invoices, to the transfers on two accounts. The books begin with 6,000 in the bank and 420 still owed.
    invoices: reconcile({
      ...common,
      ours: {
        table: invoices,
        id: invoices.number,
        reference: invoices.number,
        party: invoices.customer,
        amount: invoices.amount,
        currency: 'EUR',
        at: invoices.issuedOn,
        opening: eq(invoices.paid, false),
        openingBalance: { EUR: '6420.00' },
      },
      theirs: {
        name: 'bank',
        files: 'inbox/bank/transfers-*',
        arrives: 'monthly',
        accounts: ['NL00TEST0000000002', 'NL00TEST0000000003'],
      },
      rules: [{ by: 'reference', tolerance: '2%', as: 'discount' }, { by: 'group' }],
      settlesWithin: 10,
      ledger: { ...expenses, ours: '1200', theirs: '1020' },
    }),
  },
});
