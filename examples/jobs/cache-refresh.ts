import { task } from 'daybreak-jobs';
import { sql } from 'drizzle-orm';

export const cacheRefresh = task({
  schedule: { every: '5m' },
  timeout: '2m',
  run: ({ db }) => db.execute(sql`refresh materialized view concurrently plan_counts`),
});
