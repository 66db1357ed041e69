// Starting runs, and waiting for their results.
import type { WorkflowHandle } from '@temporalio/client';
import { sql } from 'drizzle-orm';
import { Refusal } from '../base/errors.js';
import { type App, type Job, jobNamed, jobOfKind } from '../config/app.js';
import { kindOf } from '../config/kinds.js';
import { onlyRow, queryRows } from '../db/database.js';
import type { Launch, RetryOptions, RunOptions } from '../engine/job-kind.js';
import { refuseUnmet } from '../engine/needs.js';
import { contextOf, type Session } from '../runtime/session.js';
import { startOrJoin } from '../runtime/start-workflow.js';
import { startExpireOne } from '../temporal/expire-one.js';
import { taskQueueOf } from '../temporal/names.js';
import type { Origin } from '../temporal/origin.js';
import { requireRole } from './roles.js';
import { errorFromWorkflow } from './workflow-error.js';

export interface PlannedRun {
  job: Job;
  launch: Launch;
}

export interface Started {
  workflowId: string;
  /** A workflow with this id was already under way, with its own input, so nothing was started. */
  joined: boolean;
}

/** Validates a request, and works out the workflow that it starts. It needs no server. */
export function planRun(app: App, jobName: string, options: RunOptions & RetryOptions = {}): PlannedRun {
  const job = jobNamed(app, jobName);
  return { job, launch: kindOf(job).launch(job, options, new Date()) };
}

/**
 * Adds the time of the request to `again` or `retry`. It is the database's time, as revisions are stamped with that.
 */
async function withRequestTime({ db }: Session, launch: Launch): Promise<Launch> {
  if (!(launch.input.again || launch.input.retry)) return launch;
  const { now } = onlyRow(
    await queryRows<{ now: number }>(db, sql`select extract(epoch from now())::float8 * 1000 as now`),
  );
  return { ...launch, input: { ...launch.input, askedAt: new Date(Math.ceil(now)).toISOString() } };
}

async function isOfThisDatabase(session: Session, handle: WorkflowHandle): Promise<boolean> {
  const ours = await session.origin();
  const { origin = ours } = ((await handle.describe()).memo ?? {}) as { origin?: Origin };
  return origin.database === ours.database;
}

/** Starts a run, and returns without waiting for it. */
export async function startRun(session: Session, { job, launch }: PlannedRun): Promise<Started> {
  requireRole(session, 'operator');
  // Nobody waits for the workflow's result, so unmet `needs` are refused here.
  const context = await contextOf(session, job);
  refuseUnmet(context, await kindOf(job).waitsFor(context, launch.input, new Date()));
  const { handle, joined } = await startOrJoin(session, job, await withRequestTime(session, launch));
  if (joined && !(await isOfThisDatabase(session, handle))) {
    throw new Refusal(
      'wrong-server',
      `The workflow ${handle.workflowId} is under way for another database; check DATABASE_URL, or give this environment its own TEMPORAL_NAMESPACE`,
    );
  }
  return { workflowId: handle.workflowId, joined };
}

/** Tries again what any run has set aside. */
export async function startRetry(session: Session, jobName: string): Promise<Started> {
  requireRole(session, 'operator');
  return startRun(session, planRun(session.app, jobName, { retry: true }));
}

/** Starts a run that has failed or was cancelled again, from where it stopped. */
export async function resumeRun(session: Session, jobName: string, key: string): Promise<Started> {
  const job = jobNamed(session.app, jobName);
  return startRun(session, planRun(session.app, jobName, kindOf(job).optionsFor(key)));
}

/**
 * Runs to the end. A workflow that is already under way may have been started with other files or options, so it is
 * waited for and this one is started after it, to find that there is nothing left to do or to do what is left. The
 * result tells of the work of both. `worker` is the id of the command's own worker, if it has one.
 */
export async function runToEnd<Result>(
  session: Session,
  { job, launch }: PlannedRun,
  { includesData = true, worker }: { includesData?: boolean; worker?: string } = {},
): Promise<Result> {
  requireRole(session, 'operator');
  const request = await withRequestTime(session, launch);
  const joinedResults: unknown[] = [];
  for (;;) {
    const { handle, joined } = await startOrJoin(session, job, request, worker);
    // The run ids in another database's failure would name the wrong runs here.
    const isOurs = !joined || (await isOfThisDatabase(session, handle));
    try {
      let result: unknown = await handle.result();
      if (!joined) {
        for (const earlier of joinedResults)
          result = await kindOf(job).withEarlierWork(result, earlier, await contextOf(session, job));
        return result as Result;
      }
      if (isOurs) joinedResults.push(result);
    } catch (error) {
      const explained = isOurs ? await errorFromWorkflow(session, error, includesData) : undefined;
      if (explained && (!joined || !(explained instanceof Refusal))) throw explained;
    }
  }
}

export async function trackRow(session: Session, jobName: string, id: string): Promise<{ workflowId: string }> {
  requireRole(session, 'operator');
  const queue = taskQueueOf(jobOfKind(session.app, jobName, 'expire'));
  return { workflowId: await startExpireOne(await session.temporal(), queue, { id }, await session.origin()) };
}
