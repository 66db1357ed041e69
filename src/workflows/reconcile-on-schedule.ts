// Finds the days that are due, waits for their files, and runs the `reconcile` workflow for each. A "wake" is one start
// of this workflow by the schedule; an "undated" run is `daybreak run` without a date.
import { WorkflowExecutionAlreadyStartedError } from '@temporalio/common';
import type { UndatedRun, NamedDueDay, ReconcileOnScheduleActivities } from '../activities/reconcile-on-schedule.js';
import type { DayInBrief, ReconcileResult } from '../reconcile/results/outcome.js';
import {
  causeOf,
  deserializeFailure,
  isRefusal,
  serializeFailure,
  type SerializedFailure,
  rethrowCause,
} from './failures.js';
import { backOff, type Runner } from './runner.js';

const MAX_INPUT_CHANGES = 5;
const MAX_FAILURES_LISTED = 10;

/** How far the workflow has come. */
export interface WakeProgress {
  /** The last day that it has dealt with. */
  after?: string;
  reconciled: string[];
  /** Each day that its runs have dealt with, by date. */
  days: Record<string, DayInBrief>;
  failures: (SerializedFailure & { date: string })[];
}

/**
 * Polls until the day's files are whole, or the time to wait is up. Returns true if this day's file may still arrive,
 * because those seen so far could belong to other days. The day is then not yet refused for a missing file.
 */
async function waitForFiles(runner: Runner, day: NamedDueDay, undated?: UndatedRun): Promise<boolean> {
  const { date, waitUntil, settleUntil = 0 } = day;
  const since = Date.now();
  let firstSeen: number | undefined;
  for (;;) {
    const {
      lack: problem,
      quietFor,
      isEarly = false,
    } = await runner
      .step<ReconcileOnScheduleActivities>(`${date}: look for the files`)
      .checkFiles(date, undated, waitUntil);
    if (!problem) return isEarly;
    // A file that is still being written gets the time that it needs to settle, even past the deadline.
    if (problem.state === 'unsettled') firstSeen ??= Date.now();
    if (Date.now() >= Math.max(waitUntil, ...(firstSeen ? [firstSeen + 2 * quietFor, settleUntil] : []))) return false;
    runner.setDetails(`Waiting: ${problem.message}`);
    await backOff(runner, firstSeen ?? since, `${date}: wait for the files`);
  }
}

/** Runs a day as a child workflow, again if its files change meanwhile or another run of the day is in the way. */
async function runDay(runner: Runner, day: NamedDueDay, undated?: UndatedRun): Promise<ReconcileResult> {
  const { date, workflowId, isAsked, isUnchanged } = day;
  const input = { ...undated, again: isAsked && undated?.again, date, scheduled: true };
  const since = Date.now();
  for (let changes = 0; ;) {
    const isEarly = !isUnchanged && (await waitForFiles(runner, day, undated));
    try {
      return await runner.child('reconcile', workflowId, isEarly ? { ...input, isEarly } : input);
    } catch (error) {
      if (error instanceof WorkflowExecutionAlreadyStartedError)
        await backOff(runner, since, `${date}: wait for the run under way`);
      else if (causeOf(error).type !== 'InputChanged') throw error;
      else if (isEarly) await backOff(runner, since, `${date}: wait for the files`);
      else if (++changes === MAX_INPUT_CHANGES) throw error;
    }
  }
}

/**
 * One failure for all the days that failed. An undated run's only failure is kept whole, so that the command can look up
 * its full text.
 */
function combinedFailure(failures: WakeProgress['failures'], undated?: UndatedRun): Error {
  const [first, second] = failures;
  if (undated && first && !second) return deserializeFailure(first);
  const lines = failures.slice(-MAX_FAILURES_LISTED).map(({ date, message }) => `${date}: ${message}`);
  const message = [...(failures.length > lines.length ? [`${failures.length} days failed.`] : []), ...lines].join('\n');
  return deserializeFailure({ message, type: undated && failures.every(isRefusal) ? 'Refusal' : 'Failure' });
}

/**
 * Runs each day that is due, in order; one that fails does not stop those after it. An undated run ends with yesterday, and
 * returns that day's result. `progress` is passed only by `continueAsNew`.
 */
export async function reconcileDueDays(
  runner: Runner,
  undated?: UndatedRun,
  progress: WakeProgress = { reconciled: [], days: {}, failures: [] },
): Promise<{ reconciled: string[] } | ReconcileResult> {
  const { reconciled, days, failures } = progress;
  let requestedResult: ReconcileResult | undefined;
  for (;;) {
    const wake = { now: Date.now(), ...runner.scheduledStart, after: progress.after };
    const day = await runner
      .step<ReconcileOnScheduleActivities>('Find the next day that is due')
      .findDueDay(wake, undated)
      .catch(rethrowCause(runner));
    if (!day) break;
    if (day.sleepMs) {
      await runner.sleep(day.sleepMs, `${day.date}: wait for the jobs that it needs`);
      if (runner.isHistoryLong()) return runner.continueAsNew(undated, progress);
      continue;
    }
    try {
      const result = await runDay(runner, day, undated);
      reconciled.push(day.date);
      for (const brief of undated ? result.days : [])
        days[brief.date] = { ...brief, computed: brief.computed || days[brief.date]?.computed === true };
      if (day.isAsked) requestedResult = result;
    } catch (error) {
      if (runner.isCancelled() || (undated && runner.isCancellation(error))) throw error;
      failures.push({ ...serializeFailure(error), date: day.date });
    }
    if (day.isAsked) break;
    progress.after = day.date;
    if (runner.isHistoryLong()) return runner.continueAsNew(undated, progress);
  }
  if (failures.length) throw combinedFailure(failures, undated);
  runner.setDetails(reconciled.length ? `Reconciled ${reconciled.join(', ')}` : 'No day was due');
  const inOrder = Object.values(days).sort((a, b) => (a.date < b.date ? -1 : 1));
  return requestedResult ? { ...requestedResult, days: inOrder } : { reconciled };
}
