import { ApplicationFailure } from '@temporalio/common';
import type { DayEnd, ReconcileActivities } from '../activities/reconcile.js';
import type { BegunDay, DaysProgress } from '../reconcile/plan/begin-day.js';
import type { ReconcileInput } from '../reconcile/plan/request.js';
import type { ReconcileResult } from '../reconcile/results/outcome.js';
import { asRun, causeOf, isRefusal, pause, type Runner, untilDone } from './runner.js';

/** Gives the workflow's result if this day was all that was left to do. */
async function reconcileDay(
  runner: Runner,
  { runId, date }: BegunDay,
  input: unknown,
  progress: DaysProgress,
): Promise<DayEnd> {
  const step = runner.step<ReconcileActivities>;
  runner.describe(`${date}: reading both sides (step 1 of 2)`);
  await untilDone(() => step(`${date}: read both sides`).readRows(runId));
  runner.describe(`${date}: matching, proving the totals and publishing (step 2 of 2)`);
  return untilDone(() => step(`${date}: match, prove and publish`).matchAndPublish(runId, input, progress));
}

function announced(runner: Runner, result: ReconcileResult): ReconcileResult {
  const { date, revision, matched, pending, days } = result;
  const breaks = days.find((day) => day.date === date)?.breaks ?? 0;
  runner.describe(`${date}, revision ${revision}: ${matched} matched, ${pending} pending, ${breaks} breaks`);
  return result;
}

/**
 * Reconciles the days asked for, in order, with any skipped day before them whose files have come, and then every
 * later day that this leaves out of date. Only the workflow itself passes `progress`.
 */
export async function reconcileDays(
  runner: Runner,
  input?: ReconcileInput,
  progress: DaysProgress = { startedAt: runner.startedAt, computed: [] },
): Promise<ReconcileResult> {
  let refusal: ApplicationFailure | undefined;
  for (;;) {
    if (runner.isHistoryLong() && !refusal) return runner.continueAsNew(input, progress);
    let day: BegunDay | undefined;
    try {
      const next = await runner
        .step<ReconcileActivities>('Take new files, and find the next day to compute')
        .beginDay(input, progress);
      if (next.next === 'end') {
        if (!next.result) break;
        return announced(runner, next.result);
      }
      if (next.next === 'more') continue;
      if (next.next === 'wait') {
        await pause(runner, progress.startedAt, 'Wait for another run of this job to end');
        continue;
      }
      day = next;
      const result = await asRun(runner, next.runId, () => reconcileDay(runner, next, input, progress));
      if (result === 'unplanned') continue;
      if (result) return announced(runner, result);
      progress.computed.push(day.date);
      progress.after = day.date;
    } catch (error) {
      if (runner.isCancellation(error)) throw error;
      const cause = causeOf(error);
      if (!isRefusal(cause)) throw cause;
      if (day?.optional) continue;
      if (refusal || progress.computed.length === 0) throw refusal ?? cause;
      // The days already published have left later ones out of date, which must be put right first.
      refusal = cause;
      progress.refused = true;
    }
  }
  throw refusal ?? ApplicationFailure.nonRetryable('The run ended without a result', 'Failure');
}
