import { continueAsNew, setCurrentDetails, workflowInfo } from '@temporalio/workflow';
import type { ExpireActivities } from '../activities/expire.js';
import type { RunActivities } from '../activities/runs.js';
import type { ExpireInput } from '../expire/begin.js';
import type { ExpireResult } from '../expire/sweep-run.js';
import { asRun, rethrowCause, step, untilDone } from './call-activity.js';
import { wakeTime } from './wake-time.js';

const named = step<ExpireActivities>;

/** Returns true when the job has been paused, and false when the history is getting long. */
async function keepWatching(runId: number): Promise<boolean> {
  setCurrentDetails('Expiring rows as they fall due');
  while (!workflowInfo().continueAsNewSuggested) {
    if (await named('Watch for deadlines').watchDeadlines(runId)) return true;
  }
  return false;
}

/** Expires whatever is overdue and ends or, with `watch`, goes on expiring each row at its deadline. */
export async function expire(input?: ExpireInput): Promise<ExpireResult | null> {
  const begun = await named('Begin').beginExpiring(input, wakeTime()).catch(rethrowCause);
  if (!begun) return null;
  const { runId, watch } = begun;
  if (!watch) return asRun(runId, () => untilDone(() => named('Expire what is overdue').sweepOverdue(runId)));
  if (!(await asRun(runId, () => keepWatching(runId)))) return continueAsNew<typeof expire>(input);
  await step<RunActivities>('Stop, as the job is paused').endRun({ runId, state: 'cancelled', message: 'Paused' });
  return null;
}
