import { batch, defineConfig } from 'daybreak-jobs';
import { eq } from 'drizzle-orm';
import { integer, pgTable, text } from 'drizzle-orm/pg-core';
import { write } from './batch.config.js';
import { payments } from './tables.js';

const tariffs = pgTable('tariffs', { currency: text('currency').primaryKey(), cents: integer('cents').notNull() });

export const query = ({ db }) =>
  db
    .select({ id: payments.id, reference: payments.reference, amount: payments.amount, cents: tariffs.cents })
    .from(payments)
    .innerJoin(tariffs, eq(tariffs.currency, payments.currency));
export const toFee = ({ id, cents }) => ({ paymentId: Number(id), cents });

export default defineConfig({ name: 'bench', jobs: { joined: batch({ read: { query }, process: toFee, write }) } });
