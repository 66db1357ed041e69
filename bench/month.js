import { execSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { connect } from 'daybreak-jobs/client';
import { datesFrom } from '../dist/calendar/dates.js';
import { figure, secondsOf } from './measure.js';
import config, { CREATE_TABLE, LOAD_TABLE } from './month.config.js';
import { here, runScript } from './payments.js';
import { COMMAND, startWorker } from './stack.js';

/** The fifth day is a Saturday, with no lines, so these are the fifth business day and the same weekday at the month's end. */
const [EARLY, LATE] = ['2026-09-07', '2026-09-28'];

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
  return [
    figure('month: precision', precision, '%', { atLeast: 99.9 }),
    figure('month: rate', rate, '%', { atLeast: 98.5 }),
    figure(`month: ${LATE}`, seconds[LATE], 's'),
    figure(`month: its time over ${EARLY}`, seconds[LATE] / seconds[EARLY], '×', { atMost: 1.3 }),
  ];
}
