import { type CancelledFailure, Context } from '@temporalio/activity';
import { requireSameDefinition } from '../engine/caller.js';
import type { Slice } from '../engine/chunks.js';
import { Superseded } from '../engine/fence.js';
import { getRun, noteError } from '../engine/runs.js';
import { messageOf } from '../base/errors.js';
import { toApplicationFailure } from './failures.js';
import type { Workplace } from './workplace.js';

const HEARTBEAT_MS = 1000;
const SLICE_MS = 30_000;
const LONGEST_WITHOUT_A_COMMIT_MS = 600_000;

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
    requireSameDefinition(workplace.definition, run?.definition);
    return await work({
      db,
      signal: context.cancellationSignal,
      isOver: () => stopping.aborted || performance.now() > (endsAt ?? startedAt + LONGEST_WITHOUT_A_COMMIT_MS),
      warn: (message) => log.warn({ run: runId }, message),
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
