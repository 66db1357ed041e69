import { isDeepStrictEqual } from 'node:util';
import { and, asc, desc, eq, gte } from 'drizzle-orm';
import { ZonedCron } from '../calendar/cron.js';
import { addDays, type CalendarDate, datesFrom, dayBefore } from '../calendar/dates.js';
import { isOnBeat, lastSlot, wakesOf } from '../calendar/schedule.js';
import { runs } from '../db/schema/runs.js';
import { markScheduled } from '../engine/jobs.js';
import type { Run } from '../engine/runs.js';
import type { ReconcileContext } from './context.js';
import { type DayFiles, findDayFiles } from './find-files.js';
import type { DayParams } from './open-day.js';

/** How far back each wake looks for files that came late or were corrected. */
const LOOK_BACK_DAYS = 31;

export interface Wake {
  now: Date;
  /** The time that the schedule, or whoever triggered it, woke the job for. */
  wokenFor: Date;
  /** The last day that this wake has dealt with. */
  after?: CalendarDate;
}

export interface DueDay {
  date: CalendarDate;
  /** Until when, in milliseconds since the epoch, a missing file is waited for. */
  waitUntil: number;
}

/** Whether running a day again could come out differently from its last run. */
function hasNews({ state, params }: Pick<Run, 'state' | 'params'>, found: DayFiles): boolean {
  if (found.lacks.length) return false;
  const { stamps } = params as DayParams;
  if (state === 'failed' || state === 'running') return true;
  // A file that has been archived is no correction. Taking a file out of a published day is left to a person.
  if (state === 'finished' && Object.keys(stamps).some((name) => !(name in found.stamps))) return false;
  return !isDeepStrictEqual(stamps, found.stamps);
}

/** The earliest day that the schedule owes: each slot stands for the day before it, and for any days since the last. */
export async function nextDueDay(
  { db, job, jobId }: ReconcileContext,
  { now, wokenFor, after = '' }: Wake,
): Promise<DueDay | undefined> {
  if (!job.schedule) return undefined;
  const cron = new ZonedCron(job.schedule.cron, job.timeZone);
  const since = await markScheduled(db, jobId);
  const slot = lastSlot((instant) => cron.next(instant), since, now);
  const owed = slot ? datesFrom(dayBefore(cron.next(since) ?? slot, job.timeZone), dayBefore(slot, job.timeZone)) : [];

  // A wake between the schedule's own is a person's trigger, and one for a slot before it began is their backfill.
  const isBackfill = wokenFor < since && cron.next(new Date(wokenFor.getTime() - 1))?.getTime() === wokenFor.getTime();
  const asked = isBackfill || !isOnBeat(wokenFor, wakesOf(cron, now)) ? dayBefore(wokenFor, job.timeZone) : undefined;

  const recent = addDays(dayBefore(now, job.timeZone), -LOOK_BACK_DAYS);
  const lastRuns = await db
    .selectDistinctOn([runs.key], { date: runs.key, state: runs.state, params: runs.params })
    .from(runs)
    .where(and(eq(runs.jobId, jobId), gte(runs.key, [recent, ...owed.slice(0, 1)].sort()[0] ?? recent)))
    .orderBy(asc(runs.key), desc(runs.revision));
  const lastRunOn = new Map(lastRuns.map((run) => [run.date, run]));

  const dates = new Set([...owed, ...lastRunOn.keys(), ...(asked ? [asked] : [])]);
  for (const date of [...dates].sort().filter((one) => one > after)) {
    const lastRun = lastRunOn.get(date);
    const isNewest = date === asked || (date === owed.at(-1) && asked === undefined);
    const waitUntil = isNewest ? (date === asked ? now : (slot ?? now)).getTime() + job.waitForFiles : 0;
    if (lastRun && date < recent) continue;
    if (!lastRun || (date === asked && lastRun.state !== 'finished')) return { date, waitUntil };

    const found = await findDayFiles(job, date, date !== asked);
    // A manual start may have found the file missing before the schedule's own wait for it began.
    const isAwaited = lastRun.state === 'refused' && found.lacks.length > 0 && waitUntil > now.getTime();
    if (isAwaited || hasNews(lastRun, found)) return { date, waitUntil };
  }
  return undefined;
}
