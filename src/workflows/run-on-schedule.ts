import { ApplicationFailure, WorkflowExecutionAlreadyStartedError } from '@temporalio/common';
import type { StepsActivities } from '../activities/steps.js';
import { causeOf, isRefusal, pause, type Runner } from './runner.js';

/**
 * What the schedule of a batch, task or sequence starts. It runs each slot that is due, in order; one that fails does
 * not stop those after it. Only the workflow itself passes `continued`.
 */
export async function runDueSlots(
  runner: Runner,
  kind: string,
  continued?: { failed?: string; failure?: string },
): Promise<{ ran: number }> {
  const step = runner.step<StepsActivities>;
  let wokenFor = continued ? undefined : runner.wokenFor;
  let { failed, failure } = continued ?? {};
  let ran = 0;
  for (let since = Date.now(); ; wokenFor = undefined) {
    if (runner.isHistoryLong()) return runner.continueAsNew(kind, { failed, failure });
    const now = Math.max(Date.now(), wokenFor ?? 0);
    const due = await step('Find the next slot that is due').findDueSlot({
      now,
      wokenFor,
      beats: runner.beats,
      failed,
    });
    if (!due) break;
    if ('sleepMs' in due) {
      await runner.sleep(due.sleepMs, 'Wait for the next slot');
      continue;
    }
    try {
      await runner.child(kind, due.workflowId, due.input);
      ran += 1;
    } catch (error) {
      if (runner.isCancelled()) throw error;
      if (error instanceof WorkflowExecutionAlreadyStartedError) {
        await pause(runner, since, `${due.key}: wait for the run under way`);
        continue;
      }
      [failed, failure] = [due.key, `${due.key}: ${causeOf(error).message}`];
      // A slot whose run could not even begin has no record, and stays owed for the next wake.
      const isSettled =
        isRefusal(causeOf(error)) || (await step(`${due.key}: is the failure on record?`).hasRun(due.key));
      if (!isSettled) break;
    }
    since = Date.now();
  }
  if (failure) throw ApplicationFailure.nonRetryable(failure, 'Failure');
  runner.describe(ran ? `Slots run: ${ran}` : 'No slot was due');
  return { ran };
}
