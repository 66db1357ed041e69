import { batch } from 'daybreak-jobs';
import { post } from './post.js';
import { products } from './schema.js';

export const searchIndex = batch({
  read: { table: products, key: products.sku },
  effect: (product, context) => post('/index', product, context),
  effectConcurrency: 20,
  rowsPerSecond: 500,
});
