import { type Client, WorkflowNotFoundError } from '@temporalio/client';
import type { Execution } from '../db/schema/runs.js';

const DEADLINE_MS = 10_000;

/** Whether a workflow is still running. One that Temporal has forgotten is not. */
export async function isOpen(client: Client, { workflowId, runId }: Execution): Promise<boolean> {
  try {
    const handle = client.workflow.getHandle(workflowId, runId);
    return (await client.withDeadline(Date.now() + DEADLINE_MS, () => handle.describe())).status.name === 'RUNNING';
  } catch (error) {
    if (error instanceof WorkflowNotFoundError) return false;
    throw error;
  }
}
