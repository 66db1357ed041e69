import { and, asc, desc, eq, gte } from 'drizzle-orm';
import { addDays, type CalendarDate, datesFrom, dayBefore } from '../../calendar/dates.js';
import { isOnBeat, lastSlot, timetableOf } from '../../calendar/timetable.js';
import { runs } from '../../db/schema/runs.js';
import { markScheduled } from '../../engine/jobs.js';
import type { ReconcileContext } from '../context.js';
import { findDayFiles } from './find-files.js';
import { needsRerun, LOOK_BACK_DAYS } from './needs-rerun.js';
import { closedThrough } from '../published.js';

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

/** The earliest day that the schedule owes: each slot stands for the day before it, and for any days since the last. */
export async function nextDueDay(
  { db, job, jobId }: ReconcileContext,
  { now, wokenFor, after = '' }: Wake,
): Promise<DueDay | undefined> {
  if (!job.schedule) return undefined;
  const timetable = timetableOf(job.schedule, job.timeZone);
  const since = await markScheduled(db, jobId);
  const slot = lastSlot(timetable.next, since, now);
  const owed = slot
    ? datesFrom(dayBefore(timetable.next(since) ?? slot, job.timeZone), dayBefore(slot, job.timeZone))
    : [];

  // A wake between the schedule's own is a person's trigger, and one for a slot before it began is their backfill.
  const isBackfill =
    wokenFor < since && timetable.next(new Date(wokenFor.getTime() - 1))?.getTime() === wokenFor.getTime();
  const asked = isBackfill || !isOnBeat(wokenFor, timetable.wakes(now)) ? dayBefore(wokenFor, job.timeZone) : undefined;

  const recent = addDays(dayBefore(now, job.timeZone), -LOOK_BACK_DAYS);
  const lastRuns = await db
    .selectDistinctOn([runs.key], { date: runs.key, state: runs.state, params: runs.params })
    .from(runs)
    .where(and(eq(runs.jobId, jobId), gte(runs.key, [recent, ...owed.slice(0, 1)].sort()[0] ?? recent)))
    .orderBy(asc(runs.key), desc(runs.revision));
  const lastRunOn = new Map(lastRuns.map((run) => [run.date, run]));

  const closed = await closedThrough(db, jobId);
  const dates = new Set([...owed, ...lastRunOn.keys(), ...(asked ? [asked] : [])]);
  for (const date of [...dates].sort().filter((one) => one > after && one > closed)) {
    const lastRun = lastRunOn.get(date);
    const isNewest = date === asked || (date === owed.at(-1) && asked === undefined);
    const waitUntil = isNewest ? (date === asked ? now : (slot ?? now)).getTime() + job.waitForFiles : 0;
    if (lastRun && date < recent) continue;
    if (!lastRun || (date === asked && lastRun.state !== 'finished')) return { date, waitUntil };

    const found = await findDayFiles(job, date, date !== asked);
    // A manual start may have found the file missing before the schedule's own wait for it began.
    const isAwaited = lastRun.state === 'refused' && found.problems.length > 0 && waitUntil > now.getTime();
    if (isAwaited || needsRerun(lastRun, found)) return { date, waitUntil };
  }
  return undefined;
}
