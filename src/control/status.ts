import { isOpen } from '../activities/executions.js';
import { ZonedCron } from '../calendar/cron.js';
import type { Job } from '../config/app.js';
import { isMigrated } from '../db/migrate.js';
import type { RunState } from '../db/schema/runs.js';
import { findJobId } from '../engine/jobs.js';
import { getRun, progressOf, type Run, type StepProgress, unfinishedRuns } from '../engine/runs.js';
import { firstStaleDay, publishedDays } from '../reconcile/published.js';
import type { DaySummary } from '../reconcile/summary.js';
import type { Session } from './session.js';

export interface RunStatus {
  key: string;
  revision: number;
  /** `terminated`: its workflow closed without a word to the database. Running it again resumes it. */
  state: RunState | 'terminated';
  workflowId: string;
  startedAt: Date;
  endedAt: Date | null;
  error: string | null;
  steps: StepProgress[];
}

export interface JobStatus {
  job: string;
  kind: Job['kind'];
  schedule: string | null;
  nextRun: Date | null;
  /** The newest published day. */
  lastDay: DaySummary | null;
  /** The first day that has not been computed again since an earlier one changed. */
  outOfDateFrom: string | null;
  /** Runs that are under way or need attention, newest first. */
  unfinished: RunStatus[];
}

async function describeRun(session: Session, run: Run): Promise<RunStatus> {
  const { key, revision, startedAt, endedAt, error, execution } = run;
  const wasLost =
    run.state === 'running' &&
    !(await isOpen(await session.temporal(), execution)) &&
    (await getRun(session.db, run.id)).state === 'running';
  const steps = await progressOf(session.db, run.id);
  return {
    key,
    revision,
    state: wasLost ? 'terminated' : run.state,
    workflowId: execution.workflowId,
    startedAt,
    endedAt,
    error,
    steps,
  };
}

async function statusOf(session: Session, job: Job, hasSchema: boolean): Promise<JobStatus> {
  const { db } = session;
  const jobId = hasSchema ? await findJobId(db, job.app, job.name) : undefined;
  const published = jobId ? await publishedDays(db, jobId) : [];
  const last = published.at(-1);
  const unfinished = jobId ? await unfinishedRuns(db, jobId) : [];
  return {
    job: job.name,
    kind: job.kind,
    schedule: job.schedule ? `${job.schedule.cron} (${job.timeZone})` : null,
    nextRun: (job.schedule && new ZonedCron(job.schedule.cron, job.timeZone).next(new Date())) ?? null,
    lastDay: last ? ((await getRun(db, last.runId)).result as DaySummary) : null,
    outOfDateFrom: firstStaleDay(published)?.date ?? null,
    unfinished: await Promise.all(unfinished.map((run) => describeRun(session, run))),
  };
}

export async function statusOfApp(session: Session): Promise<JobStatus[]> {
  const hasSchema = await isMigrated(session.db);
  const statuses: JobStatus[] = [];
  for (const job of session.app.jobs) statuses.push(await statusOf(session, job, hasSchema));
  return statuses;
}
