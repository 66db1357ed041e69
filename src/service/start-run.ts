import {
  ApplicationFailure,
  CancelledFailure,
  TerminatedFailure,
  WorkflowFailedError,
  type WorkflowHandle,
} from '@temporalio/client';
import { sql } from 'drizzle-orm';
import type { FailureDetails } from '../activities/failures.js';
import { revive } from '../base/error-record.js';
import { Failure, JobError, messageOf, Refusal } from '../base/errors.js';
import { Message } from '../base/message.js';
import { type App, type Job, jobNamed, jobOfKind } from '../config/app.js';
import { kindOf } from '../config/kinds.js';
import { only, rowsOf } from '../db/database.js';
import type { Launch, RetryOptions, RunOptions } from '../engine/job-kind.js';
import { refuseUnmet } from '../engine/needs.js';
import { findRun } from '../engine/runs.js';
import { contextOf, type Session } from '../runtime/session.js';
import { startOrJoin } from '../runtime/start-workflow.js';
import { startEntityWorkflow } from '../temporal/entity-workflows.js';
import { queueOf } from '../temporal/names.js';
import type { Origin } from '../temporal/origin.js';
import { CANCELLED } from './cancel.js';
import { requireRole } from './roles.js';

export interface PlannedRun {
  job: Job;
  launch: Launch;
}

export interface Started {
  workflowId: string;
  /** That workflow was already under way, as it was first asked for, so nothing was started. */
  joined: boolean;
}

/** Checks a request, which takes no server. */
export function planRun(app: App, jobName: string, options: RunOptions & RetryOptions = {}): PlannedRun {
  const job = jobNamed(app, jobName);
  return { job, launch: kindOf(job).launch(job, options, new Date()) };
}

/** Notes when `again` or `retry` was asked for, on the clock that revisions are stamped with. */
async function stamped({ db }: Session, launch: Launch): Promise<Launch> {
  if (!(launch.input.again || launch.input.retry)) return launch;
  const { now } = only(await rowsOf<{ now: number }>(db, sql`select extract(epoch from now())::float8 * 1000 as now`));
  return { ...launch, input: { ...launch.input, askedAt: new Date(Math.ceil(now)).toISOString() } };
}

/** Turns a workflow's failure back into the error that caused it, with its full text and its causes from the database. */
async function explain({ db }: Session, error: unknown, quotesData: boolean): Promise<Error> {
  if (!(error instanceof WorkflowFailedError))
    return new Failure(
      'unreachable',
      `Lost touch with Temporal (${messageOf(error)}); running this again resumes the run`,
    );
  const { cause } = error;
  if (cause instanceof CancelledFailure || cause?.message === CANCELLED)
    return new Failure('stopped', 'The run was cancelled; running it again resumes it');
  if (cause instanceof TerminatedFailure)
    return new Failure('stopped', 'The run was terminated; running it again resumes it');
  if (!(cause instanceof ApplicationFailure)) return new Failure('stopped', messageOf(cause));

  const { runId, exitCode, own: redacted } = (cause.details?.[0] ?? {}) as FailureDetails;
  const run = runId && quotesData ? await findRun(db, runId).catch(() => undefined) : undefined;
  const { own, thrown } = run?.errorRecord ?? { own: redacted };
  const original = thrown && revive(thrown);
  const text = own ? new Message(own.parts) : (run?.error ?? cause.message);
  if (cause.type === 'JobError')
    return Object.assign(
      new JobError(run?.error ?? cause.message, { exitCode, cause: original?.cause }),
      original && { stack: original.stack },
    );
  const more = { ...own?.fields, cause: original };
  return cause.type === 'Failure'
    ? new Failure(own?.code ?? (runId ? 'job-code' : 'incomplete'), text, more)
    : new Refusal(own?.code ?? 'bad-file', text, more);
}

async function isOfThisDatabase(session: Session, handle: WorkflowHandle): Promise<boolean> {
  const ours = await session.origin();
  const { origin = ours } = ((await handle.describe()).memo ?? {}) as { origin?: Origin };
  return origin.database === ours.database;
}

export async function startRun(session: Session, { job, launch }: PlannedRun): Promise<Started> {
  requireRole(session, 'operator');
  // Nobody waits for the workflow, so what would keep it from beginning a run is said now.
  const context = await contextOf(session, job);
  refuseUnmet(context, await kindOf(job).waitsFor(context, launch.input, new Date()));
  const { handle, joined } = await startOrJoin(session, job, await stamped(session, launch));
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
 * waited for and this one is started after it, to find that there is nothing left to do or to do what is left.
 * `worker` is the id of the command's own worker, if it has one.
 */
export async function runToEnd<Result>(
  session: Session,
  { job, launch }: PlannedRun,
  { quotesData = true, worker }: { quotesData?: boolean; worker?: string } = {},
): Promise<Result> {
  requireRole(session, 'operator');
  const asked = await stamped(session, launch);
  for (;;) {
    const { handle, joined } = await startOrJoin(session, job, asked, worker);
    // The run ids in another database's failure would name the wrong runs here.
    const isOurs = !joined || (await isOfThisDatabase(session, handle));
    try {
      const result = (await handle.result()) as Result;
      if (!joined) return result;
    } catch (error) {
      const explained = isOurs ? await explain(session, error, quotesData) : undefined;
      if (explained && (!joined || !(explained instanceof Refusal))) throw explained;
    }
  }
}

export async function trackRow(session: Session, jobName: string, id: string): Promise<{ workflowId: string }> {
  requireRole(session, 'operator');
  const queue = queueOf(jobOfKind(session.app, jobName, 'expire'));
  return { workflowId: await startEntityWorkflow(await session.temporal(), queue, { id }, await session.origin()) };
}
