import { bigint, integer, numeric, pgTable, text, timestamp } from 'drizzle-orm/pg-core';

export const payments = pgTable('payments', {
  id: bigint('id', { mode: 'number' }).primaryKey(),
  reference: text('reference').notNull(),
  amount: numeric('amount').notNull(),
  currency: text('currency').notNull(),
  capturedAt: timestamp('captured_at', { withTimezone: true }).notNull(),
});

export const fees = pgTable('fees', {
  paymentId: bigint('payment_id', { mode: 'number' }).notNull(),
  cents: integer('cents').notNull(),
});

export const coupons = pgTable('coupons', {
  id: bigint('id', { mode: 'number' }).primaryKey(),
  state: text('state').notNull(),
  expiresAt: timestamp('expires_at', { withTimezone: true }).notNull(),
  changedAt: timestamp('changed_at', { withTimezone: true }),
});
