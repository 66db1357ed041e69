// The API's side. None of it needs Temporal or a running worker.
import { expiryOf } from 'daybreak-jobs';
import { and, eq, sql } from 'drizzle-orm';
import type { NodePgDatabase } from 'drizzle-orm/node-postgres';
import config from './daybreak.config.js';
import { coupons } from './schema.js';

const expiry = expiryOf(config, 'coupons');

/** A plain insert is enough. */
export async function issue(db: NodePgDatabase, code: string, customerId: number) {
  await db.insert(coupons).values({ code, customerId, state: 'active', expiresAt: sql`now() + interval '10 minutes'` });
}

export async function redeem(db: NodePgDatabase, code: string) {
  const used = await db
    .update(coupons)
    .set({ state: 'used' })
    .where(and(eq(coupons.code, code), expiry.isLive))
    .returning();
  return used.length === 1;
}

export function wallet(db: NodePgDatabase, customerId: number) {
  return db
    .select({ code: coupons.code, state: expiry.asOfNow(coupons.state) })
    .from(coupons)
    .where(eq(coupons.customerId, customerId))
    .orderBy(coupons.code);
}

export function onVisit(db: NodePgDatabase, customerId: number) {
  return db.transaction((tx) => expiry.expireNow(tx, eq(coupons.customerId, customerId)));
}
