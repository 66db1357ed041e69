import { and, asc, desc, eq, isNotNull, max, sql } from 'drizzle-orm';
import { dayBefore } from '../calendar/dates.js';
import { timetableOf } from '../calendar/timetable.js';
import type { Job } from '../config/app.js';
import { type Database, only } from '../db/database.js';
import { jobs, runs } from '../db/schema/runs.js';
import { unfinishedRuns } from '../engine/runs.js';
import { backlogOf } from '../expire/backlog.js';
import { findOutbox, WATCH } from '../expire/outbox.js';

/** How a job stands, from the database alone. */
export interface Health {
  /** The keys of runs that failed and still need a person. */
  failing: string[];
  /** What should have happened by now and has not. The key stays the same for as long as the cause does. */
  overdue: { key: string; message: string } | null;
  lastSuccess: Date | null;
}

async function failingRuns(db: Database, job: Job, jobId: number, lastSuccess: Date | null): Promise<string[]> {
  const failed = (await unfinishedRuns(db, jobId)).filter(({ state }) => state !== 'running');
  // A later success makes up for a task or a sweep, but not for a slot whose rows are still unhandled.
  const isMadeUpFor = job.kind === 'task' || job.kind === 'expire';
  return failed
    .filter(({ key, endedAt }) => !isMadeUpFor || key === WATCH || !lastSuccess || !endedAt || endedAt > lastSuccess)
    .map(({ key }) => key);
}

async function overdueOf(
  db: Database,
  job: Job,
  jobId: number,
  lastSuccess: Date | null,
  now: Date,
): Promise<Health['overdue']> {
  const stored = only(await db.select().from(jobs).where(eq(jobs.id, jobId)));
  if (stored.paused) return null;
  if (job.kind === 'expire' && !job.schedule) {
    const { overdue, lateSeconds } = await backlogOf(db, job, await findOutbox(db, job));
    const key = new Date(+now - lateSeconds * 1000).toISOString().slice(0, 16);
    return lateSeconds * 1000 > job.overdueAfter
      ? { key, message: `${overdue} rows are overdue, the oldest since ${key}Z` }
      : null;
  }

  // A team that keeps its own scheduler has no worker to begin the schedule, so its first run does.
  const [first] = await db
    .select({ at: runs.startedAt })
    .from(runs)
    .where(eq(runs.jobId, jobId))
    .orderBy(asc(runs.startedAt))
    .limit(1);
  const since = stored.scheduledSince ?? first?.at;
  if (!job.schedule || !since) return null;
  const timetable = timetableOf(job.schedule, job.timeZone);
  const mustHaveRunBy = new Date(+now - job.overdueAfter - (job.kind === 'reconcile' ? job.waitForFiles : 0));
  const lastRun = new Date(Math.max(+since, job.kind === 'reconcile' ? 0 : Number(lastSuccess)));
  const owed = job.schedule.after ? new Date(+lastRun + job.schedule.after) : timetable.next(lastRun);
  if (!owed || owed > mustHaveRunBy) return null;
  if (job.kind !== 'reconcile')
    return { key: timetable.keyOf(owed), message: `No run has finished since ${timetable.keyOf(owed)} fell due` };

  const date = dayBefore(timetable.latest(mustHaveRunBy), job.timeZone);
  const published = await db
    .select({ id: runs.id })
    .from(runs)
    .where(and(eq(runs.jobId, jobId), eq(runs.state, 'finished'), sql`${runs.key} >= ${date}`))
    .limit(1);
  return published.length ? null : { key: date, message: `${date} has not been reconciled` };
}

export async function healthOf(db: Database, job: Job, jobId: number, now = new Date()): Promise<Health> {
  const recent = db
    .select({ endedAt: runs.endedAt })
    .from(runs)
    .where(and(eq(runs.jobId, jobId), eq(runs.state, 'finished'), isNotNull(runs.endedAt)))
    .orderBy(desc(runs.startedAt))
    .limit(100)
    .as('recent');
  const { lastSuccess } = only(await db.select({ lastSuccess: max(recent.endedAt) }).from(recent));
  return {
    failing: await failingRuns(db, job, jobId, lastSuccess),
    overdue: await overdueOf(db, job, jobId, lastSuccess, now),
    lastSuccess,
  };
}
