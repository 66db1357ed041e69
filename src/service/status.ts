import { and, desc, eq } from 'drizzle-orm';
import type { RunResult } from '../batch/steps.js';
import { timetableOf } from '../calendar/timetable.js';
import type { Job } from '../config/app.js';
import { scheduleText } from '../config/timing.js';
import { jobs, runs } from '../db/schema/runs.js';
import { unfinishedRuns } from '../engine/runs.js';
import { type Backlog, backlogOf } from '../expire/backlog.js';
import { checkExpireJob } from '../expire/check.js';
import { findOutbox } from '../expire/outbox.js';
import { healthOf } from '../monitor/health.js';
import { firstStaleDay, publishedDays, summariesOf } from '../reconcile/published.js';
import type { DaySummary } from '../reconcile/summary.js';
import { describeRun, type RunStatus } from './runs.js';
import { jobIdOf, type Session } from '../runtime/session.js';

/** A wait renews its note at least every two minutes. */
const NOTE_LASTS_MS = 150_000;

export interface JobStatus {
  job: string;
  kind: Job['kind'];
  schedule: string | null;
  /** By `daybreak pause`. */
  paused: boolean;
  nextRun: Date | null;
  /** What a scheduled run is waiting for. */
  waiting: string | null;
  lastSuccess: Date | null;
  /** A run has failed, or its workflow was terminated, and it still needs a person. */
  failing: boolean;
  /** What should have happened by now and has not. */
  overdue: string | null;
  /** Of a batch, task or sequence: the run that finished last. */
  lastRun: RunResult | null;
  /** Of a reconciliation: the newest published day. */
  lastDay: DaySummary | null;
  /** The first day that has not been computed again since an earlier one changed. */
  outOfDateFrom: string | null;
  /** Of an expire job. */
  backlog: Backlog | null;
  warnings: string[];
  /** Runs that are under way or need attention, newest first. */
  unfinished: RunStatus[];
}

async function statusOf(session: Session, job: Job): Promise<JobStatus> {
  const { db } = session;
  const timetable = job.schedule && timetableOf(job.schedule, job.timeZone);
  const status: JobStatus = {
    job: job.name,
    kind: job.kind,
    schedule: scheduleText(job) ?? null,
    paused: false,
    failing: false,
    overdue: null,
    nextRun: (job.schedule?.after ? undefined : timetable?.next(new Date())) ?? null,
    waiting: null,
    lastSuccess: null,
    lastRun: null,
    lastDay: null,
    outOfDateFrom: null,
    backlog: null,
    warnings: [],
    unfinished: [],
  };
  const jobId = await jobIdOf(session, job);
  if (job.kind === 'expire') {
    status.warnings = await checkExpireJob(db, job);
    status.backlog = await backlogOf(db, job, jobId ? await findOutbox(db, job) : undefined);
  }
  if (!jobId) return status;

  const [stored] = await db.select().from(jobs).where(eq(jobs.id, jobId));
  status.paused = stored?.paused ?? false;
  if (stored?.waiting && Date.now() - stored.waiting.at < NOTE_LASTS_MS) status.waiting = stored.waiting.message;
  const [last] = await db
    .select()
    .from(runs)
    .where(and(eq(runs.jobId, jobId), eq(runs.state, 'finished')))
    .orderBy(desc(runs.startedAt))
    .limit(1);
  if (job.kind === 'reconcile') {
    const published = await publishedDays(db, jobId);
    status.lastDay = (await summariesOf(db, published.slice(-1)))[0] ?? null;
    status.outOfDateFrom = firstStaleDay(published)?.date ?? null;
  } else if (job.kind !== 'expire') {
    status.lastRun = (last?.result ?? null) as RunResult | null;
    status.warnings = status.lastRun?.warnings ?? [];
  }
  for (const run of await unfinishedRuns(db, jobId)) status.unfinished.push(await describeRun(session, job.name, run));
  const { failing, overdue, lastSuccess } = await healthOf(db, job, jobId);
  const isTerminated = status.unfinished.some(({ state }) => state === 'terminated');
  return { ...status, lastSuccess, failing: failing.length > 0 || isTerminated, overdue: overdue?.message ?? null };
}

export async function statusOfApp(session: Session): Promise<JobStatus[]> {
  const statuses: JobStatus[] = [];
  for (const job of session.app.jobs) statuses.push(await statusOf(session, job));
  return statuses;
}
