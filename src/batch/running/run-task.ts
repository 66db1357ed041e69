import { databaseForTask } from '../../db/task-pool.js';
import { type Slice, runChunks } from '../../engine/chunks.js';
import { withGuardedTransaction } from '../../engine/guarded-transaction.js';
import { copyOfSlot, settingOf, type StepContext } from '../context.js';
import type { TaskStep } from '../definition.js';

/**
 * Calls a task's function, outside any transaction, unless a checkpoint says that it has returned before. The lane has
 * one empty chunk, which records that; the function runs as the work before it.
 */
export function runTask(slice: Slice, context: StepContext<TaskStep>): Promise<boolean> {
  const { db, run, step, slot } = context;
  const limit = { timeout: step.timeout, what: 'The task', setting: settingOf(context) };
  const ending = new AbortController();
  return runChunks(
    slice,
    { runId: run.id, step: step.name, part: 0 },
    async () => ({ position: null, done: true, rows: 0 }),
    async ({ done }) => {
      if (!done)
        await withGuardedTransaction(databaseForTask(db, ending.signal), limit, slice.signal, (guarded, { signal }) => {
          signal.addEventListener('abort', () => ending.abort(signal.reason));
          return step.run({ ...copyOfSlot(slot), db: guarded, signal });
        });
      return true;
    },
  );
}
