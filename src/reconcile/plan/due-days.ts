// Which of a reconciliation's days are due. A wake, an undated `daybreak run` and the overdue check all ask here.
import { and, asc, desc, eq, gte, ne } from 'drizzle-orm';
import { addDays, type CalendarDate, datesFrom, dayBefore, earliest, endOfDay } from '../../calendar/dates.js';
import { isManualTrigger, lastSlot, timetableOf, type WakeInfo } from '../../calendar/timetable.js';
import { runs } from '../../db/schema/runs.js';
import type { Due } from '../../engine/job-kind.js';
import { beginSchedule, expectedScheduleOf, isPaused } from '../../engine/jobs.js';
import type { Run } from '../../engine/runs.js';
import type { ReconcileContext } from '../context.js';
import type { ReconcileJob } from '../definition.js';
import { closedThrough } from '../published.js';
import { RETRIED_FOR_DAYS } from './decide.js';
import { type InboxPoll, pollInboxes, readinessOf } from './poll-inboxes.js';
import { hasBegun } from './request.js';
import { dirtyDates } from './expected-inputs.js';

export interface DayWake extends WakeInfo {
  now: Date;
  signal: AbortSignal;
  /** When an undated `daybreak run` was asked for, if that is what this is. */
  askedAt?: Date;
  /** The last day that this wake has dealt with. */
  after?: CalendarDate;
}

export interface DueDay {
  date: CalendarDate;
  /** Until when, in milliseconds since the epoch, a missing file is waited for. */
  waitUntil: number;
  /** Until when a file that is there but still being written is waited for, if that is later. */
  settleUntil?: number;
  /** This is the day that an undated run is for, so no later day follows. */
  isAsked?: boolean;
  /** The day is published and its files have not changed, so there is nothing to wait for. */
  isUnchanged?: boolean;
}

type LastRun = Pick<Run, 'state' | 'errorRecord'>;

/**
 * The days that the schedule's slots since `since` are for. Each slot is for the day before it, and for any days since
 * the previous slot. Without a schedule, each midnight is a slot.
 */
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

/** For the overdue check: the first due day that has no ended run, or else the newest if it is not published. */
export async function oldestDueDay(context: ReconcileContext, now: Date): Promise<Due | undefined> {
  const { db, job, jobId } = context;
  const state = job.schedule && (await expectedScheduleOf(db, jobId));
  if (!state) return undefined;
  const { owed } = owedDays(job, state.since, now);
  const [lastRuns, closed] = [await lastRunsFrom(context, owed[0] ?? '9'), await closedThrough(db, jobId)];
  const date = owed.find((day) => {
    const runState = lastRuns.get(day)?.state ?? 'running';
    return day > closed && (runState === 'running' || (day === owed.at(-1) && runState !== 'finished'));
  });
  const slot = date && timetableOf(job.schedule, job.timeZone).next(new Date(+endOfDay(date, job.timeZone) - 1));
  return slot
    ? { key: date, at: new Date(+slot + job.waitForFiles), message: `${date} has not been reconciled` }
    : undefined;
}

/**
 * The day that a person's trigger or backfill of the schedule asks for. A backfill is for a slot before the schedule
 * began.
 */
function dayTriggered(job: ReconcileJob, since: Date, { wokenFor, beats }: WakeInfo): CalendarDate | undefined {
  if (!wokenFor) return undefined;
  const timetable = timetableOf(job.schedule, job.timeZone);
  const isBackfill = wokenFor < since && +timetable.latest(wokenFor) === +wokenFor;
  const date = dayBefore(wokenFor, job.timeZone);
  return isBackfill || isManualTrigger(timetable, { wokenFor, beats }) ? date : undefined;
}

function hasNewFilesOn({ found, waiting }: InboxPoll, date: CalendarDate): boolean {
  return found.some(({ namedDate }) => namedDate === date) && !waiting.some(({ namedDate }) => namedDate === date);
}

/** Whether running a day again could come out differently from its last run. */
function needsRerun(poll: InboxPoll, date: CalendarDate, { state, errorRecord }: LastRun): boolean {
  if (state === 'finished' || state === 'cancelled') return hasNewFilesOn(poll, date);
  // A file that is still in its quiet period counts as new. The run then waits for it.
  const { problem } = readinessOf(poll, date);
  if (problem?.state === 'missing' || poll.waiting.some(({ namedDate }) => namedDate === date)) return false;
  if (state !== 'refused' || hasNewFilesOn(poll, date)) return true;
  const isStillRefused = poll.record.deliveries.some(
    (delivery) => delivery.state === 'refused' && delivery.namedDate === date,
  );
  return (
    !isStillRefused && ['missing-file', 'bad-file', 'input-changed'].includes(errorRecord?.own?.code ?? 'missing-file')
  );
}

/**
 * The day before an undated run. A missing file is waited for only if the job has a schedule, and an unfinished one always.
 */
function dayAsked(poll: InboxPoll, askedAt: Date, lastRun: LastRun | undefined): DueDay {
  const { job } = poll.record;
  const date = dayBefore(askedAt, job.timeZone);
  const isUnchanged =
    lastRun?.state === 'finished' &&
    ![...poll.found, ...poll.waiting].some(({ namedDate = date }) => namedDate === date);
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
  const poll = await pollInboxes(context, signal, dates[0] ?? yesterday, yesterday);
  const closed = poll.record.closedThrough;
  const dirty = dirtyDates(poll.record).filter((date) => date > poll.record.prunedThrough);
  const isCandidate = (date: CalendarDate): boolean =>
    date > after && date > closed && (askedAt ? date < yesterday : hasBegun(job, date));

  for (const date of dates) {
    const lastRun = lastRuns.get(date);
    if (!isCandidate(date) || (lastRun && date < recent)) continue;
    const isNewest = !askedAt && date === (triggered ?? owed.at(-1));
    const waitUntil = isNewest ? +(triggered ? now : (slot ?? now)) + job.waitForFiles : 0;
    if (!lastRun || (date === triggered && lastRun.state !== 'finished')) return { date, waitUntil };

    // A manual start may have found the file missing before the schedule's own wait for it began.
    const isAwaited = lastRun.state === 'refused' && waitUntil > +now && readinessOf(poll, date).problem !== undefined;
    const isDirty = lastRun.state === 'finished' && dirty.includes(date);
    if (isAwaited || isDirty || needsRerun(poll, date, lastRun)) return { date, waitUntil };
  }
  if (askedAt) return yesterday > after ? dayAsked(poll, askedAt, lastRuns.get(yesterday)) : undefined;

  // A run takes the new files of every day, so asking for the newest day covers any that the loop above did not.
  const newest = poll.record.days.findLast(({ date }) => hasBegun(job, date))?.date ?? '';
  const hasChanges = dirty.length > 0 || poll.found.some(({ namedDate = '' }) => namedDate <= newest);
  return hasChanges && !after && newest > closed ? { date: newest, waitUntil: 0 } : undefined;
}
