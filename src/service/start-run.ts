import {
  ApplicationFailure,
  CancelledFailure,
  TerminatedFailure,
  WorkflowExecutionAlreadyStartedError,
  WorkflowFailedError,
  type WorkflowHandle,
} from '@temporalio/client';
import { sql } from 'drizzle-orm';
import type { FailureDetails } from '../activities/failures.js';
import { only, rowsOf } from '../db/database.js';
import { findRun } from '../engine/runs.js';
import { Failure, JobError, messageOf, Refusal } from '../base/errors.js';
import { Message } from '../base/message.js';
import { CANCELLED } from './cancel.js';
import type { Launch } from './launch.js';
import { queueOf, type Session } from '../runtime/session.js';

/** Notes when `again` or `retry` was asked for, on the clock that revisions are stamped with. */
async function stamped({ db }: Session, launch: Launch): Promise<Launch> {
  if (launch.job.kind === 'expire' || !(launch.input.again || launch.input.retry)) return launch;
  const { now } = only(await rowsOf<{ now: number }>(db, sql`select extract(epoch from now())::float8 * 1000 as now`));
  return { ...launch, input: { ...launch.input, askedAt: new Date(Math.ceil(now)).toISOString() } };
}

/** Starts the workflow, or finds that one with its id is under way. */
async function startOrJoin(
  session: Session,
  { job, workflowId, input }: Launch,
): Promise<{ handle: WorkflowHandle; joined: boolean }> {
  const { workflow } = await session.temporal();
  try {
    const staticSummary = `${job.kind} ${workflowId.slice(job.app.length + 1).replace('/', ' ')}`;
    const handle = await workflow.start(job.kind, {
      workflowId,
      taskQueue: queueOf(job),
      args: [input],
      staticSummary,
    });
    return { handle, joined: false };
  } catch (error) {
    if (error instanceof WorkflowExecutionAlreadyStartedError)
      return { handle: workflow.getHandle(workflowId), joined: true };
    throw error;
  }
}

/** The database keeps an error as plain text, in which a setting stands between backticks. */
function withSettings(text: string): Message {
  return new Message(text.split(/`([\w.]+)`/).map((part, place) => (place % 2 ? { setting: part } : part)));
}

/** Turns a workflow's failure back into the error that caused it, with the full text from the database. */
async function explain({ db }: Session, error: unknown, quotesData: boolean): Promise<Error> {
  if (!(error instanceof WorkflowFailedError)) {
    return new Failure(
      'bad-request',
      `Lost touch with Temporal (${messageOf(error)}); running this again resumes the run`,
    );
  }
  const { cause } = error;
  if (cause instanceof CancelledFailure || cause?.message === CANCELLED)
    return new Failure('bad-request', 'The run was cancelled; running it again resumes it');
  if (cause instanceof TerminatedFailure)
    return new Failure('bad-request', 'The run was terminated; running it again resumes it');
  if (!(cause instanceof ApplicationFailure)) return new Failure('bad-request', messageOf(cause));
  const { runId, exitCode } = (cause.details?.[0] ?? {}) as FailureDetails;
  const run = runId ? await findRun(db, runId).catch(() => undefined) : undefined;
  const message = (quotesData && run?.error) || cause.message;
  if (cause.type === 'JobError') return new JobError(message, { exitCode });
  return cause.type === 'Failure'
    ? new Failure('bad-request', message)
    : new Refusal('bad-request', withSettings(message));
}

export async function startRun(session: Session, launch: Launch): Promise<void> {
  await startOrJoin(session, await stamped(session, launch));
}

/**
 * Runs to the end. A workflow that is already under way may have been started with other files or options, so it is
 * waited for and this one is started after it, to find that there is nothing left to do or to do what is left.
 */
export async function runToEnd<Result>(session: Session, launch: Launch, { quotesData = true } = {}): Promise<Result> {
  const asked = await stamped(session, launch);
  for (;;) {
    const { handle, joined } = await startOrJoin(session, asked);
    try {
      const result = (await handle.result()) as Result;
      if (!joined) return result;
    } catch (error) {
      const explained = await explain(session, error, quotesData);
      if (!joined || !(explained instanceof Refusal)) throw explained;
    }
  }
}
