import { batch, insertMany } from 'daybreak-jobs';
import { z } from 'zod';
import { products } from './schema.js';

const page = z.object({ items: z.array(z.object({ sku: z.string(), name: z.string() })), next: z.string().nullish() });

/** daybreak run catalogueSync --param supplier=acme */
export const catalogueSync = batch({
  params: z.object({ supplier: z.string() }),
  read: {
    pages: async ({ params, cursor = '', signal }) => {
      const search = new URLSearchParams({ supplier: params.supplier, cursor });
      const response = await fetch(`${process.env.SUPPLIERS_URL}/products?${search}`, { signal });
      // A 429 is waited out for as long as it says.
      if (!response.ok) throw new Error(response.statusText, { cause: response });
      return page.parse(await response.json());
    },
  },
  write: (items, { tx }) => insertMany(tx, products, items, { upsertOn: [products.sku] }),
});
