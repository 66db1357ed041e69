// Which days are due of a reconciliation. A wake, a bare `daybreak run` and the overdue check all ask here.
import { and, asc, desc, eq, gte, ne } from 'drizzle-orm';
import { addDays, type CalendarDate, datesFrom, dayBefore, earliest, endOfDay } from '../../calendar/dates.js';
import { isTrigger, lastSlot, timetableOf, type Woken } from '../../calendar/timetable.js';
import { runs } from '../../db/schema/runs.js';
import type { Due } from '../../engine/job-kind.js';
import { beginSchedule, expectedScheduleOf, isPaused } from '../../engine/jobs.js';
import type { Run } from '../../engine/runs.js';
import type { ReconcileContext } from '../context.js';
import type { ReconcileJob } from '../definition.js';
import { closedThrough } from '../published.js';
import { RETRIED_FOR_DAYS } from './decide.js';
import { type News, newsOf, outlookFor } from './news.js';
import { hasBegun } from './request.js';
import { datesOutOfStep } from './wanted.js';

export interface DayWake extends Woken {
  now: Date;
  signal: AbortSignal;
  /** When a bare `daybreak run` was asked for, if that is what this is. */
  askedAt?: Date;
  /** The last day that this wake has dealt with. */
  after?: CalendarDate;
}

export interface DueDay {
  date: CalendarDate;
  /** Until when, in milliseconds since the epoch, a missing file is waited for. */
  waitUntil: number;
  /** The same for a file that is there and not yet whole, if that is later. */
  settleUntil?: number;
  /** It is the day that a bare run is for, and the last. */
  isAsked?: boolean;
  /** It is published and its files are as they were, so there is nothing to wait for. */
  isUnchanged?: boolean;
}

type LastRun = Pick<Run, 'state' | 'errorRecord'>;

/** Each slot stands for the day before it, and for any days since the last. Without a schedule, each midnight is one. */
function owedDays(job: ReconcileJob, since: Date, now: Date): { owed: CalendarDate[]; slot?: Date } {
  const { next } = timetableOf(job.schedule, job.timeZone);
  const slot = lastSlot(next, since, now);
  const owed = slot ? datesFrom(dayBefore(next(since) ?? slot, job.timeZone), dayBefore(slot, job.timeZone)) : [];
  return { owed, slot };
}

async function lastRunsFrom({ db, jobId }: ReconcileContext, from: CalendarDate): Promise<Map<CalendarDate, LastRun>> {
  const found = await db
    .selectDistinctOn([runs.key], { date: runs.key, state: runs.state, errorRecord: runs.errorRecord })
    .from(runs)
    .where(and(eq(runs.jobId, jobId), gte(runs.key, from), ne(runs.state, 'standing')))
    .orderBy(asc(runs.key), desc(runs.revision));
  return new Map(found.map((run) => [run.date, run]));
}

/** The first day that is owed and has no run to an end, or else the newest if it is not published. */
export async function oldestDueDay(context: ReconcileContext, now: Date): Promise<Due | undefined> {
  const { db, job, jobId } = context;
  const state = job.schedule && (await expectedScheduleOf(db, jobId));
  if (!state) return undefined;
  const { owed } = owedDays(job, state.since, now);
  const [lastRuns, closed] = [await lastRunsFrom(context, owed[0] ?? '9'), await closedThrough(db, jobId)];
  const date = owed.find((one) => {
    const runState = lastRuns.get(one)?.state ?? 'running';
    return one > closed && (runState === 'running' || (one === owed.at(-1) && runState !== 'finished'));
  });
  const slot = date && timetableOf(job.schedule, job.timeZone).next(new Date(+endOfDay(date, job.timeZone) - 1));
  return slot
    ? { key: date, at: new Date(+slot + job.waitForFiles), message: `${date} has not been reconciled` }
    : undefined;
}

/** The day that a person's trigger or backfill of the schedule asks for. A backfill is for a slot before it began. */
function dayTriggered(job: ReconcileJob, since: Date, { wokenFor, beats }: Woken): CalendarDate | undefined {
  if (!wokenFor) return undefined;
  const timetable = timetableOf(job.schedule, job.timeZone);
  const isBackfill = wokenFor < since && +timetable.latest(wokenFor) === +wokenFor;
  const date = dayBefore(wokenFor, job.timeZone);
  return isBackfill || isTrigger(timetable, { wokenFor, beats }) ? date : undefined;
}

function hasNewsOn({ found, waiting }: News, date: CalendarDate): boolean {
  return found.some(({ namedDate }) => namedDate === date) && !waiting.some(({ namedDate }) => namedDate === date);
}

/** Whether running a day again could come out differently from its last run. */
function needsRerun(news: News, date: CalendarDate, { state, errorRecord }: LastRun): boolean {
  if (state === 'finished' || state === 'cancelled') return hasNewsOn(news, date);
  // A file that has only just come is news, and is then given the time to settle.
  const { lack } = outlookFor(news, date);
  if (lack?.state === 'missing' || news.waiting.some(({ namedDate }) => namedDate === date)) return false;
  if (state !== 'refused' || hasNewsOn(news, date)) return true;
  const isStillRefused = news.record.deliveries.some((one) => one.state === 'refused' && one.namedDate === date);
  return (
    !isStillRefused && ['missing-file', 'bad-file', 'input-changed'].includes(errorRecord?.own?.code ?? 'missing-file')
  );
}

/** The day before a bare run. Only a schedule says how long its file may still come, but a file that is there is awaited. */
function dayAsked(news: News, askedAt: Date, lastRun: LastRun | undefined): DueDay {
  const { job } = news.record;
  const date = dayBefore(askedAt, job.timeZone);
  const isUnchanged =
    lastRun?.state === 'finished' &&
    ![...news.found, ...news.waiting].some(({ namedDate = date }) => namedDate === date);
  const slot =
    job.schedule && timetableOf(job.schedule, job.timeZone).next(new Date(+endOfDay(date, job.timeZone) - 1));
  const waitUntil = slot ? Math.min(+slot, +askedAt) + job.waitForFiles : 0;
  return { date, waitUntil, settleUntil: +askedAt + job.waitForFiles, isAsked: true, isUnchanged };
}

/** The earliest day that is owed, that was asked for, or whose run could now come out differently. */
export async function nextDueDay(
  context: ReconcileContext,
  { now, signal, askedAt, after = '', ...woken }: DayWake,
): Promise<DueDay | undefined> {
  const { db, job, jobId } = context;
  if (!job.schedule && !askedAt) return undefined;
  const { since } = await beginSchedule(db, jobId);
  const triggered = dayTriggered(job, since, woken);
  if (!askedAt && !triggered && (await isPaused(db, jobId))) return undefined;

  const { owed, slot } = owedDays(job, since, now);
  const yesterday = dayBefore(askedAt ?? now, job.timeZone);
  const recent = addDays(yesterday, -RETRIED_FOR_DAYS);
  const lastRuns = await lastRunsFrom(context, earliest([recent, ...owed]));
  const dates = [...new Set([...owed, ...lastRuns.keys(), ...(triggered ? [triggered] : [])])].sort();
  const news = await newsOf(context, signal, dates[0] ?? yesterday, yesterday);
  const closed = news.record.closedThrough;
  const outOfStep = datesOutOfStep(news.record).filter((date) => date > news.record.prunedThrough);
  const isCandidate = (date: CalendarDate): boolean =>
    date > after && date > closed && (askedAt ? date < yesterday : hasBegun(job, date));

  for (const date of dates) {
    const lastRun = lastRuns.get(date);
    if (!isCandidate(date) || (lastRun && date < recent)) continue;
    const isNewest = !askedAt && date === (triggered ?? owed.at(-1));
    const waitUntil = isNewest ? +(triggered ? now : (slot ?? now)) + job.waitForFiles : 0;
    if (!lastRun || (date === triggered && lastRun.state !== 'finished')) return { date, waitUntil };

    // A manual start may have found the file missing before the schedule's own wait for it began.
    const isAwaited = lastRun.state === 'refused' && waitUntil > +now && outlookFor(news, date).lack !== undefined;
    const isOutOfStep = lastRun.state === 'finished' && outOfStep.includes(date);
    if (isAwaited || isOutOfStep || needsRerun(news, date, lastRun)) return { date, waitUntil };
  }
  if (askedAt) return yesterday > after ? dayAsked(news, askedAt, lastRuns.get(yesterday)) : undefined;

  // Any run takes in the files of every day, so what is new for no day above needs only the newest to be asked for.
  const newest = news.record.days.findLast(({ date }) => hasBegun(job, date))?.date ?? '';
  const hasNews = outOfStep.length > 0 || news.found.some(({ namedDate = '' }) => namedDate <= newest);
  return hasNews && !after && newest > closed ? { date: newest, waitUntil: 0 } : undefined;
}
