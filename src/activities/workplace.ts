import { Context } from '@temporalio/activity';
import { ScheduleNotFoundError } from '@temporalio/client';
import type { Database } from '../db/database.js';
import type { Execution } from '../db/schema/runs.js';
import type { Caller } from '../engine/caller.js';
import { acquireLock } from '../engine/jobs.js';
import type { Logger } from '../base/log.js';
import { executionState } from '../temporal/executions.js';
import type { Observers } from './observers.js';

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

/** The workflow that the current activity belongs to. */
export function callerAt({ db, jobId, definition }: Workplace): Caller {
  const { client, info } = Context.current();
  const { workflowId = '', runId = '' } = info.workflowExecution ?? {};
  const execution = { workflowId, runId };
  const isOpen = async (holder: Execution): Promise<boolean> => (await executionState(client, holder)) !== 'closed';
  return { execution, definition, acquireLock: () => acquireLock(db, jobId, execution, isOpen) };
}

/** The id under which a run of this job is started, by the schedule as by a person. */
export function workflowIdOf(key: string): string {
  return `${Context.current().info.taskQueue}/${key}`;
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
