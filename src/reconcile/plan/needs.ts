// `needs` for a reconciliation: as the job that waits, and as the job that is waited for.
import { isBusinessDay } from '../../calendar/business-days.js';
import {
  type CalendarDate,
  dateAt,
  datesFrom,
  dayBefore,
  earliest,
  endOfDay,
  latest,
  startOfDay,
} from '../../calendar/dates.js';
import { type NeededWindow, unmetNeeds } from '../../engine/needs.js';
import type { ReconcileContext } from '../context.js';
import { firstStaleDay, publishedDays } from '../published.js';

/** Far enough back to pass any run of days off. */
const MAX_DAYS_OFF_MS = 31 * 86_400_000;

export function windowOfDays({ job }: ReconcileContext, from: CalendarDate, to: CalendarDate): NeededWindow {
  return { from: startOfDay(from, job.timeZone), to: endOfDay(to, job.timeZone), goesByDate: true, picksRows: true };
}

/** What these days still wait for from the jobs that this one needs, in words. */
export function unmetForDays(context: ReconcileContext, from: CalendarDate, to = from): Promise<string | undefined> {
  return unmetNeeds(context, from === to ? to : `${from} to ${to}`, windowOfDays(context, from, to));
}

/**
 * What a job that needs this one still waits for, in words. Each business day that ends within the window must be
 * published and up to date, and in any case the last one before the window's end.
 */
export async function missingWorkIn(
  { db, job, jobId }: ReconcileContext,
  window: NeededWindow,
): Promise<string | undefined> {
  const { timeZone, calendar } = job;
  const businessDaysFrom = (first: CalendarDate): CalendarDate[] =>
    datesFrom(first, dayBefore(window.to, timeZone)).filter((date) => isBusinessDay(calendar, date));
  const last = businessDaysFrom(dayBefore(new Date(+window.to - MAX_DAYS_OFF_MS), timeZone)).at(-1) ?? '';
  const days = await publishedDays(db, jobId);
  const staleFrom = firstStaleDay(days)?.date;
  const upToDate = new Set(days.map(({ date }) => date).filter((date) => !staleFrom || date < staleFrom));
  // A day before the job's first can no longer be added.
  const first = earliest([last, latest([dateAt(window.from, timeZone), days[0]?.date ?? last])]);
  const missing = businessDaysFrom(first).find((date) => !upToDate.has(date));
  return missing && `reconcile ${missing}`;
}
