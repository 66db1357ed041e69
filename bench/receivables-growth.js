// Whether `remittance` and `party` take more than twelve times as long on ten times as much, and how much memory.
import assert from 'node:assert/strict';
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { connect } from 'daybreak-jobs/client';
import { figure, secondsOf } from './measure.js';
import { here } from './payments.js';
import { receivablesIn } from './receivables.config.js';
import { loadInvoices } from './receivables.js';
import { startWorker } from './stack.js';

const DATE = '2026-09-01';
const letters = (number) =>
  String(number)
    .padStart(6, '0')
    .replace(/\d/g, (digit) => 'bcdfghklmn'[digit]);
const usual = (n) => ({
  reference: `RE-2026-${String(n).padStart(6, '0')}`,
  customer: `${letters(n >> 2)} Handel GmbH`,
  amount: `${100 + n}.00`,
});

/** Each gives its smaller size, the number of invoices at a size, and each invoice with the text of its transfer. */
const SHAPES = {
  invoices: [5000, (size) => size, (n) => ({ ...usual(n), text: n % 3 ? `RE 2026 ${n}` : 'Zahlung' })],
  text: [
    80,
    () => 2000,
    (n, size) => ({ ...usual(n), text: `${'Pos 17 4711 '.repeat(size)}RE2026${String(n).padStart(6, '0')}` }),
  ],
  reference: [5000, (size) => size, (n) => ({ ...usual(n), reference: 'RE-2026-000001', text: 'RE 2026 1' })],
  payer: [5000, (size) => size, (n) => ({ ...usual(n), customer: 'Einzig Handel GmbH', text: 'Zahlung' })],
};

/** The most memory of its own that any backend has, in MB, until `stop` is called. It needs Linux. */
function watchBackends(db) {
  let [most, isOver] = [0, false];
  const watching = (async () => {
    while (!isOver) {
      const { rows } = await db.query(
        `select pid, pg_sleep(0.01) from pg_stat_activity where backend_type = 'client backend'`,
      );
      for (const { pid } of rows) {
        try {
          most = Math.max(most, /RssAnon:\s*(\d+)/.exec(readFileSync(`/proc/${pid}/status`, 'utf8'))[1] / 1024);
        } catch {
          // It has just ended.
        }
      }
    }
  })();
  return async () => ((isOver = true), await watching, most);
}

async function measure({ db, folder }, shape, size) {
  const [, countOf, rowOf] = SHAPES[shape];
  const name = `growth_${shape}_${size}`;
  const rows = Array.from({ length: countOf(size) }, (_, index) => ({
    id: index,
    issued_at: `${DATE}T10:00Z`,
    ...rowOf(1000 + index, size),
  }));
  await loadInvoices(
    db,
    name,
    rows.map((row) => ({ ...row, text: undefined })),
  );
  mkdirSync(join(folder, name, 'inbox'), { recursive: true });
  const lines = rows.map(({ amount, customer, text }) => `${DATE},${amount},EUR,${customer.toUpperCase()},${text}\n`);
  writeFileSync(
    join(folder, name, `inbox/bank-${DATE}.csv`),
    `date,amount,currency,counterparty,description\n${lines.join('')}`,
  );

  process.env.BENCH_TABLE = name;
  const [worker, client] = [
    await startWorker(here('receivables.config.js')),
    await connect(receivablesIn(name, join(folder, name))),
  ];
  const stopWatching = watchBackends(db);
  let matched;
  const seconds = await secondsOf(async () => ({ matched } = await client.run('receivables', { date: DATE })));
  console.error(`  ${shape} ${size}: ${seconds.toFixed(1)} s, ${matched} matched`);
  // Under one reference, only the few rows that are compared can be told apart.
  if (shape !== 'reference') assert.equal(matched, rows.length);
  await client.close();
  return { seconds, backend: await stopWatching(), worker: await worker.stop() };
}

export default async function benchmark(stack) {
  const figures = [];
  for (const [shape, [size]] of Object.entries(SHAPES)) {
    const [small, large] = [await measure(stack, shape, size), await measure(stack, shape, 10 * size)];
    figures.push(
      figure(`growth, ${shape}: time for ten times as much`, large.seconds / small.seconds, '×', { atMost: 12 }),
      figure(`growth, ${shape}: the worker`, large.worker, 'MB', { atMost: 300 }),
      figure(`growth, ${shape}: a backend`, large.backend, 'MB', { atMost: 300 }),
    );
  }
  return figures;
}
