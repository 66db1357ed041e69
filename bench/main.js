// npm run bench -- [--rows 1000000] [--rounds 5] [NAME…]
import { availableParallelism, machine } from 'node:os';
import { parseArgs } from 'node:util';
import { startStack } from './stack.js';

const BENCHMARKS = [
  'reconcile',
  'carry',
  'history',
  'workbench',
  'month',
  'receivables',
  'receivables-growth',
  'batch',
  'query',
  'expire',
  'expire-on-time',
  'scale',
];

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { rows: { type: 'string', default: '1000000' }, rounds: { type: 'string', default: '5' } },
});
const options = { rows: Number(values.rows), rounds: Number(values.rounds) };

const stack = await startStack();
try {
  const figures = [];
  for (const name of positionals.length ? positionals : BENCHMARKS) {
    console.error(name);
    const { default: benchmark } = await import(`./${name}.js`);
    figures.push(...(await benchmark(stack, options)).filter(Boolean));
  }
  const { rows } = await stack.db.query('show server_version');
  console.log(
    `${options.rows} rows, medians of ${options.rounds}; ${availableParallelism()} ${machine()} cores, Node ${process.version}, ` +
      `PostgreSQL ${rows[0].server_version}, Temporal ${stack.temporalIsEmulated ? 'emulated' : 'native'}`,
  );
  console.table(Object.fromEntries(figures.map(({ figure, ...rest }) => [figure, rest])));
} finally {
  await stack.stop();
}
