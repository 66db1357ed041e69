import { type CancelledFailure, Context } from '@temporalio/activity';
import { ScheduleNotFoundError } from '@temporalio/client';
import { eq } from 'drizzle-orm';
import type { Database } from '../db/database.js';
import { type Execution, runs } from '../db/schema/runs.js';
import type { Slice } from '../engine/chunks.js';
import { Superseded } from '../engine/fence.js';
import { takeTurn } from '../engine/jobs.js';
import { getRun, noteError } from '../engine/runs.js';
import { messageOf, Refusal } from '../errors.js';
import type { Logger } from '../log.js';
import { executionState } from './executions.js';
import { toApplicationFailure } from './failures.js';
import type { Observers } from './observers.js';

const HEARTBEAT_MS = 1000;
const SLICE_MS = 30_000;
const LONGEST_WITHOUT_A_COMMIT_MS = 600_000;

/** What a worker gives the activities of one job. */
export interface Workplace {
  db: Database;
  jobId: number;
  log: Logger;
  observers: Observers;
  /** Aborts when the worker has been asked to stop. */
  stopping: AbortSignal;
  /** The version of the job that this worker has loaded, if it came from a config file. */
  definition?: string;
}

export function currentExecution(): Execution {
  const { workflowId = '', runId = '' } = Context.current().info.workflowExecution ?? {};
  return { workflowId, runId };
}

/** The id under which a run of this job is started, by the schedule as by a person. */
export function workflowIdOf(key: string): string {
  return `${Context.current().info.taskQueue}/${key}`;
}

export function takeJobsTurn({ db, jobId }: Workplace): Promise<boolean> {
  return takeTurn(
    db,
    jobId,
    currentExecution(),
    async (holder) => (await executionState(Context.current().client, holder)) !== 'closed',
  );
}

/** A workflow that goes on for as long as there is work has to look for a pause itself. */
export async function isSchedulePaused(): Promise<boolean> {
  const { client, info } = Context.current();
  try {
    return (await client.schedule.getHandle(info.taskQueue).describe()).state.paused;
  } catch (error) {
    if (error instanceof ScheduleNotFoundError) return true;
    throw error;
  }
}

/** `daybreak run` shares its task queue with workers, which may have loaded the config before it was edited. */
export function requireSameDefinition({ definition }: Workplace, wanted: string | null | undefined): void {
  if (!definition || !wanted || definition === wanted) return;
  throw new Refusal(
    'A worker that has loaded another version of this job took the run; restart that worker, then run this again',
  );
}

export async function claimRun({ db }: Workplace, runId: number, definition: string | undefined): Promise<void> {
  await db
    .update(runs)
    .set({ definition: definition ?? null })
    .where(eq(runs.id, runId));
}

/** The frame of every activity: heartbeats, a time limit, cancellation, and errors that are fit for history. */
export async function attempt<Result>(
  workplace: Workplace,
  runId: number | undefined,
  work: (slice: Slice) => Promise<Result>,
  { retriesAnyError = false } = {},
): Promise<Result> {
  const { db, log, stopping } = workplace;
  const context = Context.current();
  const startedAt = performance.now();
  const progress: Record<string, string> = {};
  let endsAt: number | undefined;
  const heartbeats = setInterval(() => context.heartbeat(progress), HEARTBEAT_MS);
  let slot: string | undefined;
  try {
    const run = runId ? await getRun(db, runId) : undefined;
    slot = run?.key;
    requireSameDefinition(workplace, run?.definition);
    return await work({
      db,
      signal: context.cancellationSignal,
      isOver: () => stopping.aborted || performance.now() > (endsAt ?? startedAt + LONGEST_WITHOUT_A_COMMIT_MS),
      onCommit: ({ step, part, rows, expected }, committed) => {
        if (committed) workplace.observers.metrics?.rows(step, committed);
        // Finding its place in a large file takes a slice a while, which must stay a small share of it.
        endsAt ??= startedAt + Math.max(SLICE_MS, 5 * (performance.now() - startedAt));
        progress[`${step} #${part}`] = expected ? `${rows} of ${expected} rows` : `${rows} rows`;
      },
    });
  } catch (error) {
    if (context.cancellationSignal.aborted) throw context.cancellationSignal.reason as CancelledFailure;
    const failure = toApplicationFailure(error, runId, { retriesAnyError, attempt: context.info.attempt });
    log.warn({ slot, run: runId, step: context.info.activityType, attempt: context.info.attempt }, failure.message);
    // If the database is what failed, the run gets the public message when it is ended.
    if (runId && !(error instanceof Superseded)) await noteError(db, runId, messageOf(error)).catch(() => undefined);
    throw failure;
  } finally {
    clearInterval(heartbeats);
  }
}
