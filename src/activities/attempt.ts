import { DaybreakError, PermanentFailure } from '../base/errors.js';
import { kindOf } from '../config/kinds.js';
import type { Caller } from '../engine/caller.js';
import type { Slice } from '../engine/chunks.js';
import { Superseded } from '../engine/fence.js';
import type { AnyJob, JobContext } from '../engine/job-kind.js';
import { registerJob } from '../engine/jobs.js';
import { findRun, noteError, type Run } from '../engine/runs.js';
import { HandBack, isWorthRetrying, toApplicationFailure } from './failures.js';
import { currentCall, type JobHost } from './host.js';

const SLICE_MS = 30_000;
const LONGEST_WITHOUT_A_COMMIT_MS = 600_000;
/** With the backoff between them, this is about two minutes. */
const TRIES = 20;

export interface Scope {
  runId?: number;
  /** The workflow's input, which may say which version of the job it is meant for. */
  input?: unknown;
  /** A task has its own number of tries, and any error of its own is worth another. */
  task?: { retries: number };
  /** It only records how the run ended, which must work whatever has changed. */
  isEnding?: boolean;
}

export type Work<Job extends AnyJob, Result> = (
  context: JobContext<Job>,
  slice: Slice,
  caller: Caller,
) => Promise<Result>;

/** A bounded stretch of work, which tells the observers of what it commits and sets aside. */
export function startSlice(
  { db, log, stopping, observers }: JobHost,
  run: Pick<Run, 'id' | 'key'> | undefined,
  hooks: Pick<Slice, 'signal' | 'beforeCommit'> & Partial<Pick<Slice, 'onCommit'>>,
): Slice {
  const startedAt = performance.now();
  let endsAt: number | undefined;
  return {
    db,
    signal: hooks.signal,
    beforeCommit: hooks.beforeCommit,
    isOver: () => stopping.aborted || performance.now() > (endsAt ?? startedAt + LONGEST_WITHOUT_A_COMMIT_MS),
    warn: (message) => log.warn({ run: run?.id }, message),
    onSetAside(items) {
      const failed = items.filter(({ error }) => error !== undefined);
      if (failed.length) log.warn({ slot: run?.key, run: run?.id, items: failed.length }, 'Items were set aside');
      for (const { item, error } of failed) observers.onError?.(error, { run: run?.key, item });
    },
    onCommit(checkpoint, rows) {
      if (rows) observers.metrics?.rows(checkpoint.step, rows);
      // Finding its place in a large file takes a slice a while, which must stay a small share of it.
      endsAt ??= startedAt + Math.max(SLICE_MS, 5 * (performance.now() - startedAt));
      hooks.onCommit?.(checkpoint, rows);
    },
  };
}

/** The frame of every activity: who may take it, its time limit, whether it is tried again, and what is kept of an error. */
export async function attempt<Job extends AnyJob, Result>(
  host: JobHost<Job>,
  { runId, input, task, isEnding }: Scope,
  work: Work<Job, Result>,
): Promise<Result> {
  const { db, job, version, log, observers } = host;
  const call = currentCall();
  const tries = task ? task.retries + 1 : TRIES;
  let admitted: Run | undefined;
  try {
    const run = runId === undefined ? undefined : ((await findRun(db, runId)) ?? null);
    const asked = run?.definition ?? (input as { definition?: string } | undefined)?.definition;
    await call.admit({ run, version: isEnding ? undefined : asked });
    admitted = run ?? undefined;
    if (call.attempt > tries)
      throw new PermanentFailure('stopped', 'Every worker that took this step stopped answering');

    const context = { db, job, jobId: await registerJob(db, job) };
    if (run?.state === 'running' && !isEnding) await kindOf(job).requireSamePlan(context, run);
    const caller = { execution: call.execution, version, acquireLock: () => call.acquireLock(context.jobId) };
    return await work(context, startSlice(host, admitted, call), caller);
  } catch (error) {
    if (call.signal.aborted) throw call.signal.reason as Error;
    if (error instanceof HandBack) throw error;
    const isFinal = !isWorthRetrying(error, Boolean(task)) || call.isLastOf(tries, Boolean(task));
    const failure = toApplicationFailure(error, { runId: admitted?.id, attempt: call.attempt, isFinal });
    log.warn({ slot: admitted?.key, run: runId, step: call.name, attempt: call.attempt }, failure.message);
    // What the last worker that lived recorded says more than that none answered.
    const isNews = !(error instanceof Superseded || (error instanceof DaybreakError && error.code === 'stopped'));
    // If the database is what failed, the run gets the public message when it is ended.
    if (admitted && isNews) await noteError(db, admitted.id, error).catch(() => undefined);
    if (isFinal || task) observers.onError?.(error, { run: admitted?.key });
    throw failure;
  }
}
