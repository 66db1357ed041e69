import { AsyncLocalStorage } from 'node:async_hooks';
import type { Logger } from '../base/log.js';
import type { Alert } from '../config/alerts.js';
import type { ErrorContext } from '../config/on-error.js';
import type { Database } from '../db/database.js';
import type { Execution, RunState } from '../db/schema/runs.js';
import type { Slice } from '../engine/chunks.js';
import type { AnyJob } from '../engine/job-kind.js';
import type { Run } from '../engine/runs.js';

export interface Recorder {
  rows: (step: string, count: number) => void;
  runEnded: (state: RunState, seconds: number) => void;
  expired: (lateMs: number) => void;
}

/** How one job's activities tell the outside what happened. Each is there only if somebody is listening. */
export interface Observers {
  metrics?: Recorder;
  /** Alerts about the same `subject` are one alert. */
  alert?: (subject: unknown[], alert: Pick<Alert, 'event' | 'run' | 'text' | 'newBreaks'>) => Promise<void>;
  onError?: (error: unknown, where: Pick<ErrorContext, 'run' | 'item'>) => void;
}

/** What a worker, or `runJob`, gives the activities of one job. */
export interface JobHost<Job extends AnyJob = AnyJob> {
  db: Database;
  job: Job;
  /** The fingerprint of the job as this process has loaded it. */
  version: string;
  log: Logger;
  observers: Observers;
  /** Aborts when the worker has been asked to stop. */
  stopping: AbortSignal;
}

/** What an activity is about, as far as that decides which worker may take it. */
export interface Claim {
  /** Null if the activity names a run that this database does not have. */
  run?: Run | null;
  /** The version of the job that was asked for. */
  version?: string | null;
}

/** One try of one activity, as Temporal or `runJob` makes it. */
export interface ActivityCall {
  name: string;
  execution: Execution;
  signal: AbortSignal;
  /** From 1. Tries that a worker only handed back do not count. */
  attempt: number;
  /** Whether there will be no other try after this one. */
  isLastOf: (tries: number, isTask: boolean) => boolean;
  /** Throws if the activity is not this worker's to take. */
  admit: (claim: Claim) => Promise<void>;
  acquireLock: (jobId: number) => Promise<boolean>;
  beforeCommit?: Slice['beforeCommit'];
  onCommit: Slice['onCommit'];
}

export const activityCalls = new AsyncLocalStorage<ActivityCall>();

export function currentCall(): ActivityCall {
  const call = activityCalls.getStore();
  if (!call) throw new Error('An activity was called from outside a workflow');
  return call;
}
