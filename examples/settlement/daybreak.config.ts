import { defineConfig, reconcile } from 'daybreak-jobs';
import { payments } from './schema.js';

export default defineConfig({
  name: 'shop',
  timeZone: 'Europe/Paris',
  jobs: {
    settlement: reconcile({
      schedule: { cron: '0 2 * * *' },
      ours: {
        table: payments,
        id: payments.id,
        reference: payments.reference,
        amount: payments.amount,
        currency: payments.currency,
        at: payments.capturedAt,
      },
      theirs: { files: 'inbox/settlement-{date}*.csv' },
    }),
  },
});
