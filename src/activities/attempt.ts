import { type CancelledFailure, Context } from '@temporalio/activity';
import type { Database } from '../db/database.js';
import type { Execution } from '../db/schema/runs.js';
import type { Slice } from '../engine/chunks.js';
import { Superseded } from '../engine/fence.js';
import { takeTurn } from '../engine/jobs.js';
import { noteError } from '../engine/runs.js';
import { messageOf } from '../errors.js';
import type { Logger } from '../log.js';
import { isOpen } from './executions.js';
import { toApplicationFailure } from './failures.js';

const HEARTBEAT_MS = 1000;
const SLICE_MS = 30_000;

/** What a worker gives the activities of one job. */
export interface Workplace {
  db: Database;
  jobId: number;
  log: Logger;
  /** Aborts when the worker has been asked to stop. */
  stopping: AbortSignal;
}

export function currentExecution(): Execution {
  const { workflowId = '', runId = '' } = Context.current().info.workflowExecution ?? {};
  return { workflowId, runId };
}

export function takeJobsTurn({ db, jobId }: Workplace): Promise<boolean> {
  return takeTurn(db, jobId, currentExecution(), (holder) => isOpen(Context.current().client, holder));
}

/** The frame of every activity: heartbeats, a time limit, cancellation, and errors that are fit for history. */
export async function attempt<Result>(
  { db, log, stopping }: Workplace,
  runId: number | undefined,
  work: (slice: Slice) => Promise<Result>,
): Promise<Result> {
  const context = Context.current();
  const startedAt = performance.now();
  const progress: Record<string, string> = {};
  let endsAt: number | undefined;
  const heartbeats = setInterval(() => context.heartbeat(progress), HEARTBEAT_MS);
  try {
    return await work({
      db,
      signal: context.cancellationSignal,
      isOver: () => stopping.aborted || performance.now() > (endsAt ?? Infinity),
      onCommit: ({ step, part, rows, expected }) => {
        // Finding its place in a large file takes a slice a while, which must stay a small share of it.
        endsAt ??= startedAt + Math.max(SLICE_MS, 5 * (performance.now() - startedAt));
        progress[`${step} #${part}`] = expected ? `${rows} of ${expected} rows` : `${rows} rows`;
      },
    });
  } catch (error) {
    if (context.cancellationSignal.aborted) throw context.cancellationSignal.reason as CancelledFailure;
    const failure = toApplicationFailure(error, { runId });
    log.warn({ run: runId, step: context.info.activityType, attempt: context.info.attempt }, failure.message);
    // If the database is what failed, the run gets the public message when it is ended.
    if (runId && !(error instanceof Superseded)) await noteError(db, runId, messageOf(error)).catch(() => undefined);
    throw failure;
  } finally {
    clearInterval(heartbeats);
  }
}
