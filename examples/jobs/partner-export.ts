import { batch } from 'daybreak-jobs';
import { products } from './schema.js';

export const partnerExport = batch({
  schedule: { cron: '0 0 1 ? * MON' },
  read: { table: products, key: products.sku },
  process: ({ sku, name }) => ({ id: sku, title: name.trim() }),
  export: { file: 'outbox/catalogue-{date:yyyyMMdd}.jsonl', columns: ['id', 'title'] },
  partitions: 2,
});
