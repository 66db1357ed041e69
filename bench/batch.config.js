import { batch, defineConfig, insertMany } from 'daybreak-jobs';
import { fees, payments } from './tables.js';

export const toFee = (payment) => ({ paymentId: payment.id, cents: 30 });
export const write = (items, { tx }) => insertMany(tx, fees, items);

const options = { read: { table: payments, key: payments.id }, process: toFee, write };

export default defineConfig({
  name: 'bench',
  jobs: {
    fees: batch(options),
    partitioned: batch({ ...options, partitions: 2, concurrency: 1 }),
    paced: batch({ ...options, rowsPerSecond: 50_000 }),
  },
});
