import { defineConfig, expire } from 'daybreak-jobs';
import { eq, sql } from 'drizzle-orm';
import { coupons } from './tables.js';

export default defineConfig({
  name: 'bench',
  jobs: {
    coupons: expire({
      table: coupons,
      id: coupons.id,
      deadline: coupons.expiresAt,
      where: eq(coupons.state, 'active'),
      set: { state: 'expired', changedAt: sql`clock_timestamp()` },
    }),
  },
});
