// How well transfers that people have typed are matched.
import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { connect } from 'daybreak-jobs/client';
import { runJob } from 'daybreak-jobs/testing';
import Papa from 'papaparse';
import { figure } from './measure.js';
import { here, runScript } from './payments.js';
import { receivablesIn } from './receivables.config.js';

const STYLES = {
  german: [],
  french: ['--style', here('styles/french.js')],
  numbers: ['--style', here('styles/numbers.js')],
};

/** Each has an id, a reference, a customer, an amount and `issued_at`. */
export async function loadInvoices(db, name, invoices) {
  await db.query(
    `create table ${name} (id bigint primary key, reference text, customer text, amount numeric, at timestamptz); create index on ${name} (at)`,
  );
  await db.query(
    `insert into ${name} select * from json_to_recordset($1) as given (id bigint, reference text, customer text, amount numeric, issued_at timestamptz)`,
    [JSON.stringify(invoices)],
  );
}

export default async function benchmark({ db, folder }) {
  const figures = [];
  for (const [style, flags] of Object.entries(STYLES)) {
    const name = `receivables_${style}`;
    const month = join(folder, name);
    await runScript('make-receivables.js', '--out', month, '--seed', process.env.SEED ?? '1', ...flags);
    await loadInvoices(
      db,
      name,
      Papa.parse(readFileSync(join(month, 'invoices.csv'), 'utf8').trim(), { header: true }).data,
    );
    const config = receivablesIn(name, month);
    await runJob(config, 'receivables', {
      databaseUrl: process.env.DATABASE_URL,
      from: '2026-09-01',
      to: '2026-10-30',
    });
    const client = await connect(config);
    const matches = [];
    for await (const match of client.matches('receivables')) matches.push(match);
    await client.close();
    const { precision, rate } = JSON.parse(
      execFileSync(process.execPath, [here('score-month.js'), month], { input: JSON.stringify(matches) }),
    );
    figures.push(
      figure(`receivables, ${style}: precision`, precision, '%', { atLeast: 99.6 }),
      figure(`receivables, ${style}: rate`, rate, '%', { atLeast: 96.5 }),
    );
  }
  return figures;
}
