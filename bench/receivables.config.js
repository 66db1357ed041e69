import { defineConfig, reconcile } from 'daybreak-jobs';
import { bigint, numeric, pgTable, text, timestamp } from 'drizzle-orm/pg-core';

/** A job on the invoices and transfers that make-receivables.js has written to a folder. Its table is named as it is. */
export function receivablesIn(name, folder) {
  const table = pgTable(name, {
    id: bigint({ mode: 'number' }),
    reference: text(),
    customer: text(),
    amount: numeric(),
    at: timestamp({ withTimezone: true }),
  });
  const { id, reference, customer: party, amount, at } = table;
  const job = reconcile({
    ours: { table, id, reference, party, amount, currency: 'EUR', at },
    theirs: { files: `${folder}/inbox/bank-{date}.csv` },
    settlesWithin: 20,
    calendar: { weekend: ['sat', 'sun'] },
    rules: [{ by: 'reference' }, { by: 'remittance', tolerance: '3%' }, { by: 'party' }],
  });
  return defineConfig({ name: name.replaceAll('_', '-'), jobs: { receivables: job } });
}

export default receivablesIn(
  process.env.BENCH_TABLE ?? 'receivables',
  `${process.env.BENCH_FOLDER}/${process.env.BENCH_TABLE}`,
);
