import type { Client } from '@temporalio/client';
import type { Origin } from './origin.js';

/** The one argument of the `expireOne` workflow. */
export interface EntityInput {
  id: string;
  /** End, rather than sleep for longer than this many milliseconds. The scan will find the row again. */
  within?: number;
}

/** Starts a row's workflow, or has the one that is asleep look at the row again. Returns its id. */
export async function startEntityWorkflow(
  client: Client,
  taskQueue: string,
  input: EntityInput,
  origin: Origin,
): Promise<string> {
  const workflowId = `${taskQueue}/${input.id}`;
  await client.workflow.signalWithStart('expireOne', {
    workflowId,
    taskQueue,
    args: [input],
    memo: { origin },
    signal: 'lookAgain',
    staticSummary: 'Expire one row at its deadline',
  });
  return workflowId;
}
