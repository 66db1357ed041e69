import { defineConfig, reconcile } from 'daybreak-jobs';
import { bigint, numeric, pgTable, text, timestamp } from 'drizzle-orm/pg-core';

const table = pgTable('month_payments', {
  id: bigint({ mode: 'number' }),
  reference: text(),
  batch: text(),
  amount: numeric(),
  currency: text(),
  at: timestamp('captured_at', { withTimezone: true }),
});
const { id, reference, batch: group, amount, currency, at } = table;

export const CREATE_TABLE = `drop table if exists month_payments;
  create table month_payments (id bigint primary key, reference text, batch text, amount numeric, currency text, captured_at timestamptz);
  create index on month_payments (captured_at)`;

/** Takes the lines of payments.csv. */
export const LOAD_TABLE = `insert into month_payments select c[1]::bigint, c[2], c[3], c[4]::numeric, c[5], c[6]::timestamptz
  from (select string_to_array(unnest($1::text[]), ',') as c) as lines order by 6`;

export function configIn(folder) {
  const month = reconcile({
    ours: { table, id, reference, group, amount, currency, at },
    theirs: { files: `${folder}/inbox/settlement-{date}*.csv` },
    settlesWithin: 2,
    calendar: { weekend: ['sat', 'sun'] },
    rules: [
      { by: 'reference', tolerance: '0.02' },
      { by: 'reference-in-text' },
      { by: 'group' },
      { by: 'amount-and-date' },
    ],
  });
  return defineConfig({ name: 'bench', timeZone: 'Europe/Paris', jobs: { month } });
}

export default configIn(`${process.env.BENCH_FOLDER}/month`);
