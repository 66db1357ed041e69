import { temporalRunner } from './temporal-runner.js';

export interface WorkerActivities {
  /** The id of the worker that takes it, or null if that is only a `daybreak run`. */
  identify: () => Promise<string | null>;
}

/** Finds out whether a worker really is polling a task queue. Temporal lists one for minutes after it has gone. */
export function findWorker(): Promise<string | null> {
  return temporalRunner().step<WorkerActivities>('Ask who is polling').identify();
}
