import {
  ActivityCancellationType,
  type ActivityInterfaceFor,
  ApplicationFailure,
  CancellationScope,
  isCancellation,
  proxyActivities,
  proxyLocalActivities,
  sleep,
  TemporalFailure,
  TimeoutFailure,
} from '@temporalio/workflow';
import type { RunActivities } from '../activities/runs.js';

// A dead worker's step is handed on at once. An error brings its own backoff.
const RETRY = { initialInterval: '200ms', backoffCoefficient: 1, maximumAttempts: 20 } as const;

/** Activities under a name that the Web UI shows. */
export function step<Activities>(
  summary: string,
  limits?: { startToCloseTimeout: number; attempts: number },
): ActivityInterfaceFor<Activities> {
  return proxyActivities<Activities>({
    summary,
    // An activity returns after about half a minute. Only one long statement, such as a snapshot, takes it further.
    startToCloseTimeout: limits?.startToCloseTimeout ?? '6h',
    heartbeatTimeout: '10s',
    retry: { ...RETRY, maximumAttempts: limits?.attempts ?? RETRY.maximumAttempts },
    cancellationType: ActivityCancellationType.WAIT_CANCELLATION_COMPLETED,
  });
}

/**
 * For the bookkeeping that begins and ends a run. It is done by the worker that has the workflow, which saves two
 * trips through Temporal's queues, and is repeated with its neighbours if that worker dies.
 */
export function briefStep<Activities>(summary: string): ActivityInterfaceFor<Activities> {
  return proxyLocalActivities<Activities>({
    summary,
    startToCloseTimeout: '6h',
    retry: RETRY,
    cancellationType: ActivityCancellationType.WAIT_CANCELLATION_COMPLETED,
  });
}

/** Calls an activity that works for a bounded time until it says that it has finished. */
export async function untilDone(slice: () => Promise<boolean>): Promise<void> {
  let done = false;
  while (!done) done = await slice();
}

/** Runs things side by side. The first to fail stops the others, and nothing is still running when this throws. */
export async function together<Result>(work: (() => Promise<Result>)[]): Promise<Result[]> {
  const scope = new CancellationScope();
  const failures: unknown[] = [];
  const stopOthers = (error: unknown): never => {
    failures.push(error);
    scope.cancel();
    throw error;
  };
  const running = await scope.run(async () => work.map((start) => start().catch(stopOthers)));
  await Promise.allSettled(running);
  if (failures.length) throw failures[0];
  return Promise.all(running);
}

/** A durable pause that grows with the time already waited, so a short wait ends promptly and a long one is cheap. */
export function pause(since: number, summary: string): Promise<void> {
  return sleep(Math.round(Math.min(Math.max(1000, (Date.now() - since) / 10), 120_000)), { summary });
}

/** What went wrong, without the layers that Temporal wraps around it. */
export function causeOf(error: unknown): ApplicationFailure {
  if (error instanceof ApplicationFailure) return error;
  if (error instanceof TimeoutFailure) {
    return ApplicationFailure.nonRetryable('Every worker that took this step stopped answering', 'Failure');
  }
  if (error instanceof TemporalFailure && error.cause) return causeOf(error.cause);
  return ApplicationFailure.nonRetryable(error instanceof Error ? error.message : String(error), 'Failure');
}

/** Fails the workflow with the cause itself, which is what the Web UI and the client then show. */
export function rethrowCause(error: unknown): never {
  throw isCancellation(error) ? error : causeOf(error);
}

export function isRefusal({ type }: ApplicationFailure): boolean {
  return type === 'Refusal' || type === 'InputChanged';
}

/** Does the work of a run. If that fails or is cancelled, the database is told before the workflow goes on. */
export async function asRun<Result>(runId: number, work: () => Promise<Result>): Promise<Result> {
  try {
    return await work();
  } catch (error) {
    const cause = causeOf(error);
    const message = isCancellation(error) ? 'The run was cancelled' : cause.message;
    const state = isCancellation(error) ? 'cancelled' : isRefusal(cause) ? 'refused' : 'failed';
    await CancellationScope.nonCancellable(() =>
      step<RunActivities>('Record the failure').endRun({ runId, state, message }),
    );
    return rethrowCause(error);
  }
}
