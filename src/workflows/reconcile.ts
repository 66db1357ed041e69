import {
  ApplicationFailure,
  continueAsNew,
  isCancellation,
  setCurrentDetails,
  workflowInfo,
} from '@temporalio/workflow';
import type { ReconcileActivities } from '../activities/reconcile.js';
import type { DaysProgress } from '../reconcile/plan/begin-day.js';
import type { BegunDay } from '../reconcile/plan/next-day.js';
import type { ReconcileResult } from '../reconcile/results/outcome.js';
import type { ReconcileInput } from '../reconcile/plan/request.js';
import { asRun, briefStep, causeOf, isRefusal, pause, step, untilDone } from './call-activity.js';

const named = step<ReconcileActivities>;
const brief = briefStep<ReconcileActivities>;

async function reconcileDay({ runId, date }: BegunDay): Promise<void> {
  setCurrentDetails(`${date}: reading both sides (step 1 of 3)`);
  await untilDone(() => named(`${date}: read both sides`).readRows(runId));
  setCurrentDetails(`${date}: matching (step 2 of 3)`);
  await untilDone(() => named(`${date}: match`).matchRows(runId));
  setCurrentDetails(`${date}: proving the totals and publishing (step 3 of 3)`);
  await brief(`${date}: prove and publish`).publishDay(runId);
}

function headline({ date, revision, matched, pending, days }: ReconcileResult): string {
  const breaks = days.find((day) => day.date === date)?.breaks ?? 0;
  return `${date}, revision ${revision}: ${matched} matched, ${pending} pending, ${breaks} breaks`;
}

/**
 * Reconciles the days asked for, in order, with any skipped day before them whose files have come, and then every
 * later day that this leaves out of date. Only the workflow itself passes `progress`.
 */
export async function reconcile(
  input?: ReconcileInput,
  progress: DaysProgress = { startedAt: workflowInfo().startTime.getTime(), computed: [] },
): Promise<ReconcileResult> {
  let refusal: ApplicationFailure | undefined;
  for (;;) {
    if (workflowInfo().continueAsNewSuggested && !refusal) return continueAsNew<typeof reconcile>(input, progress);
    let day: BegunDay | undefined;
    try {
      const next = await brief('Find the next day to compute').beginDay(input, progress);
      if (next.next === 'end') {
        if (!next.result) break;
        setCurrentDetails(headline(next.result));
        return next.result;
      }
      if (next.next === 'wait') {
        await pause(progress.startedAt, 'Wait for another run of this job to end');
        continue;
      }
      day = next;
      await asRun(next.runId, () => reconcileDay(next));
      progress.computed.push(day.date);
      progress.after = day.date;
    } catch (error) {
      if (isCancellation(error)) throw error;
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
