import type { ExpireActivities } from '../activities/expire.js';
import type { RunActivities } from '../activities/runs.js';
import type { ExpireInput } from '../expire/begin.js';
import type { ExpireResult } from '../expire/sweep-run.js';
import { asRun, rethrowCause, type Runner, untilDone } from './runner.js';

/** The steps in the history of a watching workflow that 0.1.0 began. Its next one ends it. */
async function endWatch(runner: Runner, runId: number): Promise<null> {
  await asRun(runner, runId, () =>
    untilDone(() => runner.step<ExpireActivities>('Watch for deadlines').watchDeadlines(runId)),
  );
  await runner.step<RunActivities>('Stop watching').endRun({ runId, state: 'cancelled', message: 'Stopped' });
  return null;
}

/** Expires whatever is overdue, and ends. Only the workflow itself passes `startedAt`. */
export async function sweepOverdue(
  runner: Runner,
  input?: ExpireInput,
  startedAt = runner.wokenFor ?? runner.startedAt,
): Promise<ExpireResult | null> {
  const step = runner.step<ExpireActivities>;
  const begun = await step('Begin')
    .beginExpiring(input, startedAt, runner.wokenFor, runner.beats)
    .catch(rethrowCause(runner));
  if (!begun) return null;
  if ('sleepMs' in begun) {
    await runner.sleep(begun.sleepMs, 'Wait for the jobs that it needs');
    return runner.isHistoryLong() ? runner.continueAsNew(input, startedAt) : sweepOverdue(runner, input, startedAt);
  }
  const { runId, watch } = begun;
  if (watch) return endWatch(runner, runId);
  for (;;) {
    const result = await asRun(runner, runId, () => step('Expire what is overdue').sweepOverdue(runId));
    if (result) return result;
    if (runner.isHistoryLong()) return runner.continueAsNew(input, startedAt);
  }
}
