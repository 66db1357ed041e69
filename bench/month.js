import { execSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { connect } from 'daybreak-jobs/client';
import { datesFrom } from '../dist/calendar/dates.js';
import { figure, median, secondsOf } from './measure.js';
import config, { CREATE_TABLE, LOAD_TABLE } from './month.config.js';
import { here, runScript } from './payments.js';
import { COMMAND, startWorker } from './stack.js';

/** Business days 5 to 9, and the month's last five. One day alone is too noisy. */
const [EARLY, LATE] = [
  ['07', '08', '09', '10', '11'],
  ['24', '25', '28', '29', '30'],
];

export default async function benchmark({ db, folder }, { rows }) {
  const month = join(folder, 'month');
  await runScript('make-month.js', '--out', month, '--per-day', String(rows / 1000));
  await db.query(CREATE_TABLE);
  await db.query(LOAD_TABLE, [readFileSync(join(month, 'payments.csv'), 'utf8').trim().split('\n').slice(1)]);
  await db.query('analyze month_payments');
  const worker = await startWorker(here('month.config.js'));
  const client = await connect(config);
  const seconds = {};
  for (const date of datesFrom('2026-09-01', '2026-10-09'))
    seconds[date] = await secondsOf(() => client.run('month', { date }));
  await Promise.all([client.close(), worker.stop()]);

  const node = `"${process.execPath}"`;
  const { precision, rate } = JSON.parse(
    execSync(
      `${node} "${COMMAND}" matches month --json --config "${here('month.config.js')}" | ${node} "${here('score-month.js')}" "${month}"`,
    ),
  );
  const [early, late] = [EARLY, LATE].map((days) => median(days.map((day) => seconds[`2026-09-${day}`])));
  return [
    figure('month: precision', precision, '%', { atLeast: 99.9 }),
    figure('month: rate', rate, '%', { atLeast: 98.5 }),
    figure('month: a day at its end', late, 's'),
    figure('month: that over an early day', late / early, '×', { atMost: 1.3 }),
  ];
}
