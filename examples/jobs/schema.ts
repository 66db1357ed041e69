import { date, integer, pgTable, text, timestamp } from 'drizzle-orm/pg-core';

const instant = (name: string) => timestamp(name, { withTimezone: true });

export const plans = pgTable('plans', { id: text('id').primaryKey(), cents: integer('cents').notNull() });

export const customers = pgTable('customers', {
  id: integer('id').primaryKey(),
  email: text('email').notNull(),
  plan: text('plan'),
});

export const invoices = pgTable('invoices', {
  customerId: integer('customer_id').notNull(),
  month: date('month').notNull(),
  cents: integer('cents').notNull(),
});

export const deliveries = pgTable('deliveries', {
  id: integer('id').primaryKey(),
  courier: text('courier').notNull(),
  deliveredAt: instant('delivered_at').notNull(),
});

export const notifications = pgTable('notifications', {
  id: integer('id').primaryKey(),
  body: text('body').notNull(),
  state: text('state').notNull(),
});

export const products = pgTable('products', { sku: text('sku').primaryKey(), name: text('name').notNull() });

export const receipts = pgTable('receipts', { number: text('number').primaryKey(), cents: integer('cents').notNull() });
