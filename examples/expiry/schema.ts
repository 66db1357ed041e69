import { boolean, integer, pgTable, text, timestamp } from 'drizzle-orm/pg-core';

const instant = (name: string) => timestamp(name, { withTimezone: true });

export const coupons = pgTable('coupons', {
  code: text('code').primaryKey(),
  customerId: integer('customer_id').notNull(),
  state: text('state', { enum: ['active', 'used', 'expired'] }).notNull(),
  expiresAt: instant('expires_at').notNull(),
});

export const lockers = pgTable('lockers', { id: integer('id').primaryKey(), isFree: boolean('is_free').notNull() });

export const holds = pgTable('holds', {
  parcel: text('parcel').primaryKey(),
  lockerId: integer('locker_id').notNull(),
  collectBy: instant('collect_by').notNull(),
  endedAt: instant('ended_at'),
});

export const stock = pgTable('stock', { sku: text('sku').primaryKey(), available: integer('available').notNull() });

export const orders = pgTable('orders', {
  id: integer('id').primaryKey(),
  sku: text('sku').notNull(),
  quantity: integer('quantity').notNull(),
  state: text('state').notNull(),
  createdAt: instant('created_at').notNull(),
});
