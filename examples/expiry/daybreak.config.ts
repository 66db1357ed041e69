import { defineConfig, expire } from 'daybreak-jobs';
import { eq, inArray, isNull, sql } from 'drizzle-orm';
import { coupons, holds, lockers, orders, stock } from './schema.js';

export default defineConfig({
  name: 'shop-expiry',
  jobs: {
    coupons: expire({
      table: coupons,
      id: coupons.code,
      deadline: coupons.expiresAt,
      where: eq(coupons.state, 'active'),
      set: { state: 'expired' },
    }),

    sessions: expire({ table: 'sessions', id: 'id', deadline: { from: 'seen_at', after: '14d' }, delete: true }),

    parcelHolds: expire({
      table: holds,
      id: holds.parcel,
      deadline: holds.collectBy,
      where: isNull(holds.endedAt),
      set: { endedAt: sql`now()` },
      onExpired: (rows, { tx }) =>
        tx
          .update(lockers)
          .set({ isFree: true })
          .where(
            inArray(
              lockers.id,
              rows.map(({ lockerId }) => lockerId),
            ),
          ),
    }),

    orphanOrders: expire({
      table: orders,
      id: orders.id,
      deadline: { from: orders.createdAt, after: '30m' },
      where: eq(orders.state, 'unpaid'),
      set: { state: 'cancelled' },
      reminders: [{ before: '10m', effect: ({ id }) => console.log(`Order ${id} is still unpaid`) }],
      onExpired: async (rows, { tx }) => {
        // In one order, so that two chunks never wait for each other's stock rows.
        for (const { sku, quantity } of rows.toSorted((one, other) => one.sku.localeCompare(other.sku))) {
          await tx
            .update(stock)
            .set({ available: sql`${stock.available} + ${quantity}` })
            .where(eq(stock.sku, sku));
        }
      },
    }),
  },
});
