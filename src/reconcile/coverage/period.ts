// Whether a period is complete: every day run on the files that count now, every account covered, every file read.
import { plural } from '../../base/wording.js';
import { isBusinessDay } from '../../calendar/business-days.js';
import { addDays, type CalendarDate, dateAt, datesFrom, daysBetween, latest, withDate } from '../../calendar/dates.js';
import type { ClassifiedDelivery } from '../deliveries/classify.js';
import { spanOf } from '../deliveries/overlap.js';
import { dirtyDates } from '../plan/expected-inputs.js';
import { firstDayOf, type JobRecord } from '../job-record.js';
import type { StatementSource } from '../source-settings.js';
import type { DaySummary } from '../summary.js';
import { type DateRange, type Gap, includes, missingRanges, within } from './gaps.js';
import { coverageOfAll, type SourceCoverage } from './source-coverage.js';

/** Keeps a summary within what a workflow may return. */
const MAX_MISSING_FILES = 1000;

/** A statement is late once this many days lack it: its own, and a few for it to be made. */
const LATE_AFTER_DAYS: Record<StatementSource['arrives'], number> = { daily: 1, weekly: 7 + 2, monthly: 31 + 4 };

/** The coverage of each source from the job's first day through `to`. */
export function coverageThrough(record: JobRecord, to: CalendarDate): SourceCoverage[] {
  return coverageOfAll(record, { from: firstDayOf(record, to) ?? to, to });
}

/** The business days through `last` that a daily source has no file for. */
export function missingFilesThrough(record: JobRecord, last: CalendarDate): DaySummary['missingFiles'] {
  const missing = coverageThrough(record, last).flatMap(({ source, holes }) =>
    (source.arrives === 'daily' ? holes : [])
      .flatMap(({ from, to }) => datesFrom(from, to))
      .filter((date) => isBusinessDay(record.job.calendar, date))
      .map((date) => ({ date, path: 'files' in source ? withDate(source.files, date) : source.name })),
  );
  return missing.sort((a, b) => a.date.localeCompare(b.date)).slice(-MAX_MISSING_FILES);
}

/** A file that cannot be read may be for any day up to the one on which it came, unless its name says which. */
function possibleDaysOf({ job }: JobRecord, delivery: ClassifiedDelivery): DateRange {
  const { namedDate, takenAt } = delivery;
  if (namedDate && ['csv', 'xlsx'].includes(delivery.format ?? '')) return { from: namedDate, to: namedDate };
  const bounds = namedDate ? { from: namedDate, to: namedDate } : { from: '0', to: dateAt(takenAt, job.timeZone) };
  return (!delivery.opensDay && spanOf(delivery)) || bounds;
}

/** The gaps that refused files, unread files and unreadable lines make. */
function unreadIn(record: JobRecord, period: DateRange): Gap[] {
  return record.deliveries.flatMap((delivery): Gap[] => {
    const { state, source, name: file, reading } = delivery;
    const gap = { kind: 'not-read', source, file, ...possibleDaysOf(record, delivery) } as const;
    if (state === 'refused') return [{ ...gap, finding: 'is refused' }];
    if (state === 'unread') return [{ ...gap, finding: 'has not been read yet' }];
    // Unreadable lines are listed with one of the file's days, and may belong to any.
    const { rejected = 0, summaryDate = '' } = reading?.facts ?? {};
    const isListedElsewhere = state === 'counted' && rejected > 0 && !includes(period, summaryDate);
    return isListedElsewhere ? [{ ...gap, finding: `has ${plural(rejected, 'unreadable line')}` }] : [];
  });
}

/** The days whose inputs have changed since they were run. A change in a closed day makes the first open day dirty. */
function dirtyIn(record: JobRecord, period: DateRange): Gap[] {
  const dates = new Set(
    dirtyDates(record)
      .filter((date) => date > record.prunedThrough)
      .map((date) =>
        latest([date, record.days[0]?.date ?? '', record.closedThrough && addDays(record.closedThrough, 1)]),
      ),
  );
  return missingRanges(
    period,
    () => true,
    (date) => dates.has(date),
  ).map((range) => ({
    kind: 'not-run',
    ...range,
    finding: 'since a file or a row changed',
  }));
}

/**
 * A closed period keeps the gaps that it was closed with, whatever has come since. A close without recorded gaps shows
 * the present ones.
 */
function asClosed({ closes, closedThrough }: JobRecord, present: Gap[]): Gap[] {
  const unrecorded = closes.findLast(({ gaps }) => !gaps)?.through ?? '';
  return [
    ...within({ from: '0', to: unrecorded }, present),
    ...closes.flatMap(({ gaps }) => gaps ?? []),
    ...within({ from: closedThrough ? addDays(closedThrough, 1) : '0', to: '9' }, present),
  ];
}

/**
 * Why the days before a job's first are a gap, and what to do. A close starts on the first day, so it passes where a
 * report of the whole month is incomplete.
 */
function beforeFirstDay(firstDay: CalendarDate): string {
  return `because the job starts on ${firstDay}. A close covers only the days from then on; to report on just those, start the period there (--from ${firstDay})`;
}

/**
 * Everything that keeps a period from being complete. `last` is its last published day. A skipped day before `last` is
 * no gap, as the next published day counts its rows.
 */
export function gapsIn(record: JobRecord, period: DateRange, last: CalendarDate): Gap[] {
  const isDue = (date: CalendarDate): boolean => isBusinessDay(record.job.calendar, date);
  const notRunIn = (range: DateRange): Gap[] =>
    missingRanges(range, isDue, () => true).map((days) => ({ kind: 'not-run', ...days }));
  const firstDay = firstDayOf(record) ?? period.from;
  const notRun = [
    ...notRunIn({ from: period.from, to: addDays(firstDay, -1) }).map((gap) => ({
      ...gap,
      finding: beforeFirstDay(firstDay),
    })),
    ...notRunIn({ from: addDays(last, 1), to: period.to }),
  ];
  const run = { from: period.from, to: last };
  // Look past the period: only the first statement after it can show that its last one is lost.
  const notCovered = coverageThrough(record, record.days.at(-1)?.date ?? last).flatMap(({ gaps }) => gaps);
  const early = record.days
    .filter(({ provisional }) => provisional)
    .map(({ date }): Gap => ({ kind: 'not-run', from: date, to: date, finding: 'since the day ended' }));
  const present = within(run, [...notCovered, ...unreadIn(record, run), ...dirtyIn(record, run), ...early]);
  const found = within(period, asClosed(record, present));
  const isOnRecord = ({ from }: DateRange): boolean =>
    found.some((gap) => gap.kind === 'not-run' && includes(gap, from));
  const gaps = [...notRun.filter((gap) => !isOnRecord(gap)), ...found];
  return gaps.sort((a, b) => a.from.localeCompare(b.from));
}

/** The statements that are overdue. A weekly or monthly one that may still come in time is left out. */
export function lateGaps(record: JobRecord): Gap[] {
  const newest = record.days.at(-1)?.date;
  if (!newest) return [];
  return coverageThrough(record, newest).flatMap(({ source, gaps }) =>
    gaps.filter(({ from, to, finding }) => {
      const isOngoing =
        missingRanges(
          { from: addDays(to, 1), to: newest },
          (date) => isBusinessDay(record.job.calendar, date),
          () => true,
        ).length === 0;
      return finding ?? (!isOngoing || daysBetween(from, newest) + 1 >= LATE_AFTER_DAYS[source.arrives]);
    }),
  );
}
