import { setTimeout as delay } from 'node:timers/promises';
import { WorkflowNotFoundError } from '@temporalio/client';
import { and, eq, ne, sql } from 'drizzle-orm';
import { executionState } from '../activities/executions.js';
import { jobNamed } from '../config/app.js';
import { runs } from '../db/schema/runs.js';
import { briefTransaction } from '../db/transaction.js';
import { fenceOffRun } from '../engine/fence.js';
import { unfinishedRuns } from '../engine/runs.js';
import { Refusal } from '../errors.js';
import { jobIdOf, type Session } from './session.js';

const GIVE_WAY_WITHIN_MS = 8000;

/**
 * Cancels the job's run that is under way, or the unfinished one with a key, and returns the keys. What it has
 * committed stays, and once this returns it commits nothing more.
 */
export async function cancelRuns(session: Session, jobName: string, key?: string): Promise<string[]> {
  const { db } = session;
  const job = jobNamed(session.app, jobName);
  const jobId = await jobIdOf(session, job);
  const chosen = (jobId ? await unfinishedRuns(db, jobId, key) : []).filter(({ state }) => key ?? state === 'running');
  if (chosen.length === 0)
    throw new Refusal(
      `${job.name} has no ${key ? `unfinished run ${key}` : 'run under way'}; see \`daybreak runs ${job.name}\``,
    );

  for (const { id, state, execution } of chosen) {
    const client = state === 'running' ? await session.temporal() : undefined;
    if (client && (await executionState(client, execution)) !== 'closed') {
      const handle = client.workflow.getHandle(execution.workflowId);
      const closed = handle.cancel().then(() => handle.result());
      const hasClosed = await Promise.race([
        closed.then(
          () => true,
          () => true,
        ),
        delay(GIVE_WAY_WITHIN_MS, false, { ref: false }),
      ]);
      // Only a worker can carry a cancellation out, and there may be none.
      if (!hasClosed) {
        await handle.terminate('Cancelled').catch((error: unknown) => {
          if (!(error instanceof WorkflowNotFoundError)) throw error;
        });
      }
    }
    await briefTransaction(db, async (tx) => {
      await fenceOffRun(tx, id);
      await tx
        .update(runs)
        .set({ state: 'cancelled', endedAt: sql`now()` })
        .where(and(eq(runs.id, id), ne(runs.state, 'finished')));
    });
  }
  return chosen.map((run) => run.key);
}
