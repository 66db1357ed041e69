import { WorkflowExecutionAlreadyStartedError } from '@temporalio/common';
import {
  ApplicationFailure,
  CancellationScope,
  executeChild,
  setCurrentDetails,
  workflowInfo,
} from '@temporalio/workflow';
import type { NamedDueDay, ReconcileActivities } from '../activities/reconcile.js';
import { reconcile } from './reconcile.js';
import { causeOf, pause, step } from './call-activity.js';
import { wakeTime } from './wake-time.js';

const named = step<ReconcileActivities>;
const TRIES_WHILE_FILES_CHANGE = 5;

/** Returns once the day's files are whole, or when the time to wait for them is up. */
async function waitForFiles({ date, waitUntil }: NamedDueDay): Promise<void> {
  const since = Date.now();
  let firstSeen: number | undefined;
  for (;;) {
    const { lack, quietFor } = await named(`${date}: look for the files`).checkFiles(date);
    if (!lack) return;
    // A file that is there gets the time that it needs to prove itself whole, even past the deadline.
    if (lack.state === 'unsettled') firstSeen ??= Date.now();
    if (Date.now() >= Math.max(waitUntil, firstSeen ? firstSeen + 2 * quietFor : 0)) return;
    setCurrentDetails(`Waiting: ${lack.message}`);
    await pause(firstSeen ?? since, `${date}: wait for the files`);
  }
}

async function runDay(day: NamedDueDay): Promise<void> {
  const since = Date.now();
  for (let changes = 0; ;) {
    await waitForFiles(day);
    try {
      await executeChild(reconcile, { workflowId: day.workflowId, args: [{ date: day.date, scheduled: true }] });
      return;
    } catch (error) {
      if (error instanceof WorkflowExecutionAlreadyStartedError)
        await pause(since, `${day.date}: wait for the run under way`);
      else if (causeOf(error).type !== 'InputChanged' || ++changes === TRIES_WHILE_FILES_CHANGE) throw error;
    }
  }
}

/** What the schedule starts. It runs each day that is due, in order; one that fails does not stop those after it. */
export async function reconcileOnSchedule(): Promise<{ reconciled: string[] }> {
  const reconciled: string[] = [];
  const failures: string[] = [];
  const findDay = (after?: string): Promise<NamedDueDay | undefined> =>
    named('Find the next day that is due').findDueDay({ now: Date.now(), wokenFor: wakeTime(), after });

  for (let day = await findDay(); day; day = await findDay(day.date)) {
    try {
      await runDay(day);
      reconciled.push(day.date);
    } catch (error) {
      if (CancellationScope.current().consideredCancelled) throw error;
      failures.push(`${day.date}: ${causeOf(error).message}`);
    }
    // The next wake finds whatever is still due.
    if (workflowInfo().continueAsNewSuggested) break;
  }
  if (failures.length) throw ApplicationFailure.nonRetryable(failures.join('\n'), 'Failure');
  setCurrentDetails(reconciled.length ? `Reconciled ${reconciled.join(', ')}` : 'No day was due');
  return { reconciled };
}
