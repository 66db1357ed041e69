import { defineConfig, reconcile } from 'daybreak-jobs';
import { payments } from './tables.js';

const { id, reference, amount, currency, capturedAt: at } = payments;

export default defineConfig({
  name: 'bench',
  jobs: {
    settlement: reconcile({
      ours: { table: payments, id, reference, amount, currency, at },
      theirs: { files: `${process.env.BENCH_FOLDER}/{date}/settlement.csv` },
    }),
  },
});
