import { bigint, numeric, pgTable, text, timestamp } from 'drizzle-orm/pg-core';

export const payments = pgTable('payments', {
  id: bigint('id', { mode: 'number' }).primaryKey(),
  reference: text('reference').notNull(),
  amount: numeric('amount').notNull(),
  currency: text('currency').notNull(),
  capturedAt: timestamp('captured_at', { withTimezone: true }).notNull(),
});
