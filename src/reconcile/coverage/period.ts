// Whether a period is complete: every day run, every file there, and every account covered.
import { isBusinessDay } from '../../calendar/business-days.js';
import { addDays, type CalendarDate, withDate } from '../../calendar/dates.js';
import type { ReconcileContext } from '../context.js';
import { SIDES } from '../definition.js';
import type { DaySummary } from '../summary.js';
import { accountGaps } from './accounts.js';
import { type DateRange, type Gap, stretchesOf, within } from './gaps.js';

export interface RunDays {
  /** The job's first published day, and its last within the period. A day between them is counted by the next one run. */
  first: CalendarDate;
  last: CalendarDate;
  missingFiles: DaySummary['missingFiles'];
}

export async function gapsIn(context: ReconcileContext, period: DateRange, run: RunDays): Promise<Gap[]> {
  const { job } = context;
  const isDue = (date: CalendarDate): boolean => isBusinessDay(job.calendar, date);
  const notRun = [
    { from: period.from, to: addDays(run.first, -1) },
    { from: addDays(run.last, 1), to: period.to },
  ].flatMap((range) => stretchesOf(range, isDue, () => true));
  // A day's record names the pattern and not the side, so of two sides with files the pattern tells which it was.
  const sides = SIDES.filter((side) => 'files' in job[side]);
  const isOurs = ({ date, path }: RunDays['missingFiles'][number]): boolean =>
    'files' in job.ours && (sides.length === 1 || path === withDate(job.ours.files, date));
  const withoutFile = SIDES.flatMap((source) => {
    const dates = new Set(
      run.missingFiles.filter((one) => isOurs(one) === (source === 'ours')).map(({ date }) => date),
    );
    return stretchesOf(period, isDue, (date) => dates.has(date)).map((range): Gap => ({
      kind: 'not-covered',
      source,
      ...range,
    }));
  });
  const gaps = [
    ...notRun.map((range): Gap => ({ kind: 'not-run', ...range })),
    ...withoutFile,
    ...within({ from: period.from, to: run.last }, await accountGaps(context)),
  ];
  return gaps.sort((one, other) => one.from.localeCompare(other.from));
}
