import { WorkflowExecutionAlreadyStartedError } from '@temporalio/common';
import {
  ApplicationFailure,
  CancellationScope,
  continueAsNew,
  executeChild,
  setCurrentDetails,
  sleep,
  workflowInfo,
} from '@temporalio/workflow';
import type { StepsActivities } from '../activities/steps.js';
import { causeOf, isRefusal, pause, step } from './call-activity.js';
import { wakeTime } from './wake-time.js';

/**
 * What the schedule of a batch, task or sequence starts. It runs each slot that is due, in order; one that fails does
 * not stop those after it. Only the workflow itself passes `continued`.
 */
export async function runOnSchedule(
  kind: string,
  continued?: { handled?: number; failure?: string },
): Promise<{ ran: number }> {
  let wokenFor = continued ? undefined : wakeTime();
  let handled = continued?.handled;
  let ran = 0;
  let failure = continued?.failure;
  for (let since = Date.now(); ; wokenFor = undefined) {
    if (workflowInfo().continueAsNewSuggested) return continueAsNew<typeof runOnSchedule>(kind, { handled, failure });
    const now = Math.max(Date.now(), wokenFor ?? 0);
    const due = await step<StepsActivities>('Find the next slot that is due').findDueSlot({ now, wokenFor, handled });
    if (!due) break;
    if ('sleepMs' in due) {
      await sleep(due.sleepMs, { summary: 'Wait for the next slot' });
      continue;
    }
    try {
      await executeChild(kind, { workflowId: due.workflowId, args: [due.input] });
      ran += 1;
    } catch (error) {
      if (CancellationScope.current().consideredCancelled) throw error;
      if (error instanceof WorkflowExecutionAlreadyStartedError) {
        await pause(since, `${due.key}: wait for the run under way`);
        continue;
      }
      failure = `${due.key}: ${causeOf(error).message}`;
      // A slot whose run could not even begin has no record, and must stay owed.
      const isSettled =
        isRefusal(causeOf(error)) ||
        (await step<StepsActivities>(`${due.key}: is the failure on record?`).hasRun(due.key));
      if (!isSettled) break;
    }
    handled = due.slot ?? handled;
    since = Date.now();
  }
  if (failure) throw ApplicationFailure.nonRetryable(failure, 'Failure');
  setCurrentDetails(ran ? `Slots run: ${ran}` : 'No slot was due');
  return { ran };
}
