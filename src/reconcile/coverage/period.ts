// Whether a period is complete: every day run on the files that count now, every account covered, every file read.
import { plural } from '../../base/wording.js';
import { isBusinessDay } from '../../calendar/business-days.js';
import { addDays, type CalendarDate, dateAt, datesFrom, daysBetween, latest, withDate } from '../../calendar/dates.js';
import type { Judged } from '../deliveries/judge.js';
import { spanOf } from '../deliveries/overlap.js';
import { datesOutOfStep } from '../plan/wanted.js';
import { firstDayOf, type JobRecord } from '../record.js';
import type { StatementSource } from '../source-settings.js';
import type { DaySummary } from '../summary.js';
import { type DateRange, type Gap, includes, stretchesOf, within } from './gaps.js';
import { coverageOfAll, type SourceCoverage } from './source-coverage.js';

/** Keeps a summary within what a workflow may return. */
const MOST_MISSING_FILES = 1000;

/** A statement is late once this many days lack it: its own, and a few for it to be made. */
const LATE_AFTER_DAYS: Record<StatementSource['arrives'], number> = { daily: 1, weekly: 7 + 2, monthly: 31 + 4 };

/** From the job's first day. */
export function coverageThrough(record: JobRecord, to: CalendarDate): SourceCoverage[] {
  return coverageOfAll(record, { from: firstDayOf(record, to) ?? to, to });
}

/** The days, up to one, that a daily source has no file for. */
export function missingFilesThrough(record: JobRecord, last: CalendarDate): DaySummary['missingFiles'] {
  const missing = coverageThrough(record, last).flatMap(({ source, holes }) =>
    (source.arrives === 'daily' ? holes : [])
      .flatMap(({ from, to }) => datesFrom(from, to))
      .filter((date) => isBusinessDay(record.job.calendar, date))
      .map((date) => ({ date, path: 'files' in source ? withDate(source.files, date) : source.name })),
  );
  return missing.sort((one, other) => one.date.localeCompare(other.date)).slice(-MOST_MISSING_FILES);
}

/** A file that cannot be read may be for any day up to the one on which it came, unless its name says which. */
function possibleDaysOf({ job }: JobRecord, delivery: Judged): DateRange {
  const { namedDate, takenAt } = delivery;
  if (namedDate && ['csv', 'xlsx'].includes(delivery.format ?? '')) return { from: namedDate, to: namedDate };
  const bounds = namedDate ? { from: namedDate, to: namedDate } : { from: '0', to: dateAt(takenAt, job.timeZone) };
  return (!delivery.opensDay && spanOf(delivery)) || bounds;
}

function unreadIn(record: JobRecord, period: DateRange): Gap[] {
  return record.deliveries.flatMap((delivery): Gap[] => {
    const { state, source, name: file, reading } = delivery;
    const gap = { kind: 'not-read', source, file, ...possibleDaysOf(record, delivery) } as const;
    if (state === 'refused') return [{ ...gap, finding: 'is refused' }];
    if (state === 'unread') return [{ ...gap, finding: 'has not been read yet' }];
    // Unreadable lines are listed with one of the file's days, and may belong to any.
    const { rejected = 0, homeDate = '' } = reading?.facts ?? {};
    const isListedElsewhere = state === 'counted' && rejected > 0 && !includes(period, homeDate);
    return isListedElsewhere ? [{ ...gap, finding: `has ${plural(rejected, 'unreadable line')}` }] : [];
  });
}

/** What has changed in a closed day is owed by the first open one. */
function outOfStep(record: JobRecord, period: DateRange): Gap[] {
  const dates = new Set(
    datesOutOfStep(record)
      .filter((date) => date > record.prunedThrough)
      .map((date) =>
        latest([date, record.days[0]?.date ?? '', record.closedThrough && addDays(record.closedThrough, 1)]),
      ),
  );
  return stretchesOf(
    period,
    () => true,
    (date) => dates.has(date),
  ).map((range) => ({
    kind: 'not-run',
    ...range,
    finding: 'since a file or a row changed',
  }));
}

/** A closed period keeps the gaps that it was closed with, whatever has come since. */
function asClosed({ closes, closedThrough }: JobRecord, present: Gap[]): Gap[] {
  const unrecorded = closes.findLast(({ gaps }) => !gaps)?.through ?? '';
  return [
    ...within({ from: '0', to: unrecorded }, present),
    ...closes.flatMap(({ gaps }) => gaps ?? []),
    ...within({ from: closedThrough ? addDays(closedThrough, 1) : '0', to: '9' }, present),
  ];
}

/** `last` is the last published day within the period. A day before it that was not run is counted by the next. */
export function gapsIn(record: JobRecord, period: DateRange, last: CalendarDate): Gap[] {
  const isDue = (date: CalendarDate): boolean => isBusinessDay(record.job.calendar, date);
  const notRun = [
    { from: period.from, to: addDays(firstDayOf(record) ?? period.from, -1) },
    { from: addDays(last, 1), to: period.to },
  ].flatMap((range) => stretchesOf(range, isDue, () => true));
  const run = { from: period.from, to: last };
  // A statement that does not follow on may be the first after the period, and the lost one the period's last.
  const notCovered = coverageThrough(record, record.days.at(-1)?.date ?? last).flatMap(({ gaps }) => gaps);
  const early = record.days
    .filter(({ provisional }) => provisional)
    .map(({ date }): Gap => ({ kind: 'not-run', from: date, to: date, finding: 'since the day ended' }));
  const present = within(run, [...notCovered, ...unreadIn(record, run), ...outOfStep(record, run), ...early]);
  const found = within(period, asClosed(record, present));
  const isOnRecord = ({ from }: DateRange): boolean =>
    found.some((gap) => gap.kind === 'not-run' && includes(gap, from));
  const gaps = [
    ...notRun.filter((range) => !isOnRecord(range)).map((range): Gap => ({ kind: 'not-run', ...range })),
    ...found,
  ];
  return gaps.sort((one, other) => one.from.localeCompare(other.from));
}

/** What sources and accounts lack by now, leaving out a weekly or monthly statement that is not late yet. */
export function lateGaps(record: JobRecord): Gap[] {
  const newest = record.days.at(-1)?.date;
  if (!newest) return [];
  return coverageThrough(record, newest).flatMap(({ source, gaps }) =>
    gaps.filter(({ from, to, finding }) => {
      const lasts =
        stretchesOf(
          { from: addDays(to, 1), to: newest },
          (date) => isBusinessDay(record.job.calendar, date),
          () => true,
        ).length === 0;
      return finding ?? (!lasts || daysBetween(from, newest) + 1 >= LATE_AFTER_DAYS[source.arrives]);
    }),
  );
}
