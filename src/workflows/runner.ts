// The workflows in this folder give the order of steps once. A `Runner` carries them out: Temporal's, or `runJob`'s.
import { ApplicationFailure, TemporalFailure, TimeoutFailure } from '@temporalio/common';
import type { RunActivities } from '../activities/runs.js';
import type { Beat } from '../calendar/timetable.js';

export interface Runner {
  startedAt: number;
  /** The time that a schedule started the workflow for, which after an outage is long before now. */
  wokenFor?: number;
  /** The times at which that schedule fired by itself. */
  beats?: Beat[];
  /** Activities under a name that the Web UI shows. `timeout` is for one that may outlast the default. */
  step: <Activities>(summary: string, timeout?: number) => Activities;
  /** Runs things side by side. The first to fail stops the others, and nothing is still running when this throws. */
  together: <Result>(work: (() => Promise<Result>)[]) => Promise<Result[]>;
  child: <Result>(workflowType: string, workflowId: string, input: unknown) => Promise<Result>;
  sleep: (ms: number, summary: string) => Promise<void>;
  /** Says in the Web UI what the workflow is doing. */
  describe: (text: string) => void;
  isHistoryLong: () => boolean;
  continueAsNew: (...args: unknown[]) => Promise<never>;
  isCancellation: (error: unknown) => boolean;
  /** Whether this workflow has been cancelled, and not only a child of it. */
  isCancelled: () => boolean;
  evenIfCancelled: (work: () => Promise<void>) => Promise<void>;
}

/** Calls an activity that works for a bounded time until it gives something other than false. */
export async function untilDone<Result>(slice: () => Promise<Result | false>): Promise<Result> {
  for (;;) {
    const result = await slice();
    if (result !== false) return result;
  }
}

/** A durable pause that grows with the time already waited, so a short wait ends promptly and a long one is cheap. */
export function pause(runner: Runner, since: number, summary: string): Promise<void> {
  return runner.sleep(Math.round(Math.min(Math.max(1000, (Date.now() - since) / 10), 120_000)), summary);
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
export function rethrowCause(runner: Runner): (error: unknown) => never {
  return (error) => {
    throw runner.isCancellation(error) ? error : causeOf(error);
  };
}

/** A failure as plain data, which a workflow can keep while it goes on, also as new. */
export type KeptFailure = Pick<ApplicationFailure, 'message' | 'type' | 'details'>;

export function keep(error: unknown): KeptFailure {
  const { message, type, details } = causeOf(error);
  return { message, type, details };
}

export function failureOf({ message, type, details }: Partial<KeptFailure>): ApplicationFailure {
  return ApplicationFailure.nonRetryable(message, type, ...(details ?? []));
}

export function isRefusal({ type }: Pick<ApplicationFailure, 'type'>): boolean {
  return type === 'Refusal' || type === 'InputChanged';
}

/** Does the work of a run. If that fails or is cancelled, the database is told before the workflow goes on. */
export async function asRun<Result>(runner: Runner, runId: number, work: () => Promise<Result>): Promise<Result> {
  try {
    return await work();
  } catch (error) {
    const [cause, isCancellation] = [causeOf(error), runner.isCancellation(error)];
    const message = isCancellation ? 'The run was cancelled' : cause.message;
    const state = isCancellation ? 'cancelled' : isRefusal(cause) ? 'refused' : 'failed';
    await runner.evenIfCancelled(() =>
      runner.step<RunActivities>('Record the failure').endRun({ runId, state, message }),
    );
    return rethrowCause(runner)(error);
  }
}
