import {
  ActivityCancellationType,
  type ActivityInterfaceFor,
  ApplicationFailure,
  CancellationScope,
  isCancellation,
  proxyActivities,
  sleep,
  TemporalFailure,
  TimeoutFailure,
} from '@temporalio/workflow';
import type { RunActivities } from '../activities/runs.js';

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
    // A dead worker's step is handed on at once. An error brings its own backoff.
    retry: { initialInterval: '200ms', backoffCoefficient: 1, maximumAttempts: limits?.attempts ?? 20 },
    cancellationType: ActivityCancellationType.WAIT_CANCELLATION_COMPLETED,
  });
}

/** Calls an activity that works for a bounded time until it gives something other than false. */
export async function untilDone<Result>(slice: () => Promise<Result | false>): Promise<Result> {
  for (;;) {
    const result = await slice();
    if (result !== false) return result;
  }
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
