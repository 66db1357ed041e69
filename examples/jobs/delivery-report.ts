import { batch } from 'daybreak-jobs';
import { and, gte, lt } from 'drizzle-orm';
import { deliveries } from './schema.js';

/** At 06:00, everything that was delivered since the last report. */
export const deliveryReport = batch({
  schedule: { cron: '0 6 * * *' },
  read: {
    table: deliveries,
    key: [deliveries.deliveredAt, deliveries.id],
    where: ({ from, to }) => and(gte(deliveries.deliveredAt, from), lt(deliveries.deliveredAt, to)),
  },
  export: { file: 'reports/deliveries-{date}.csv', columns: ['id', 'courier', 'deliveredAt'] },
});
