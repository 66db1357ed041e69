import { WorkflowExecutionAlreadyStartedError } from '@temporalio/common';
import type { BareRun, NamedDueDay, ReconcileActivities } from '../activities/reconcile.js';
import type { DayInBrief, ReconcileResult } from '../reconcile/results/outcome.js';
import { causeOf, failureOf, isRefusal, keep, type KeptFailure, pause, rethrowCause, type Runner } from './runner.js';

const TRIES_WHILE_FILES_CHANGE = 5;
const MOST_FAILURES_TOLD = 10;

/** How far a wake has come. */
export interface WakeProgress {
  after?: string;
  reconciled: string[];
  /** Each day that its runs have dealt with, by date. */
  days: Record<string, DayInBrief>;
  failures: (KeptFailure & { date: string })[];
}

/** Returns once the day's files are whole, or the time to wait is up. True if those that came may be for other days. */
async function waitForFiles(runner: Runner, day: NamedDueDay, bare?: BareRun): Promise<boolean> {
  const { date, waitUntil, settleUntil = 0 } = day;
  const since = Date.now();
  let firstSeen: number | undefined;
  for (;;) {
    const {
      lack,
      quietFor,
      isEarly = false,
    } = await runner.step<ReconcileActivities>(`${date}: look for the files`).checkFiles(date, bare, waitUntil);
    if (!lack) return isEarly;
    // A file that is there gets the time that it needs to prove itself whole, even past the deadline.
    if (lack.state === 'unsettled') firstSeen ??= Date.now();
    if (Date.now() >= Math.max(waitUntil, ...(firstSeen ? [firstSeen + 2 * quietFor, settleUntil] : []))) return false;
    runner.describe(`Waiting: ${lack.message}`);
    await pause(runner, firstSeen ?? since, `${date}: wait for the files`);
  }
}

async function runDay(runner: Runner, day: NamedDueDay, bare?: BareRun): Promise<ReconcileResult> {
  const { date, workflowId, isAsked, isUnchanged } = day;
  const input = { ...bare, again: isAsked && bare?.again, date, scheduled: true };
  const since = Date.now();
  for (let changes = 0; ;) {
    const isEarly = !isUnchanged && (await waitForFiles(runner, day, bare));
    try {
      return await runner.child('reconcile', workflowId, isEarly ? { ...input, isEarly } : input);
    } catch (error) {
      if (error instanceof WorkflowExecutionAlreadyStartedError)
        await pause(runner, since, `${date}: wait for the run under way`);
      else if (causeOf(error).type !== 'InputChanged') throw error;
      else if (isEarly) await pause(runner, since, `${date}: wait for the files`);
      else if (++changes === TRIES_WHILE_FILES_CHANGE) throw error;
    }
  }
}

/** A bare run's one failure is told as it is, so that the command can look up its full text. */
function failureOfAll(failures: WakeProgress['failures'], bare?: BareRun): Error {
  const [first, second] = failures;
  if (bare && first && !second) return failureOf(first);
  const lines = failures.slice(-MOST_FAILURES_TOLD).map(({ date, message }) => `${date}: ${message}`);
  const message = [...(failures.length > lines.length ? [`${failures.length} days failed.`] : []), ...lines].join('\n');
  return failureOf({ message, type: bare && failures.every(isRefusal) ? 'Refusal' : 'Failure' });
}

/**
 * What the schedule starts, and a bare `daybreak run`. It runs each day that is due, in order; one that fails does not
 * stop those after it. A bare run ends with yesterday, and gives its result. Only the workflow itself passes `progress`.
 */
export async function reconcileDueDays(
  runner: Runner,
  bare?: BareRun,
  progress: WakeProgress = { reconciled: [], days: {}, failures: [] },
): Promise<{ reconciled: string[] } | ReconcileResult> {
  const { reconciled, days, failures } = progress;
  let asked: ReconcileResult | undefined;
  for (;;) {
    const wake = { now: Date.now(), wokenFor: runner.wokenFor, beats: runner.beats, after: progress.after };
    const day = await runner
      .step<ReconcileActivities>('Find the next day that is due')
      .findDueDay(wake, bare)
      .catch(rethrowCause(runner));
    if (!day) break;
    if (day.sleepMs) {
      await runner.sleep(day.sleepMs, `${day.date}: wait for the jobs that it needs`);
      if (runner.isHistoryLong()) return runner.continueAsNew(bare, progress);
      continue;
    }
    try {
      const result = await runDay(runner, day, bare);
      reconciled.push(day.date);
      for (const one of bare ? result.days : [])
        days[one.date] = { ...one, computed: one.computed || days[one.date]?.computed === true };
      if (day.isAsked) asked = result;
    } catch (error) {
      if (runner.isCancelled() || (bare && runner.isCancellation(error))) throw error;
      failures.push({ ...keep(error), date: day.date });
    }
    if (day.isAsked) break;
    progress.after = day.date;
    if (runner.isHistoryLong()) return runner.continueAsNew(bare, progress);
  }
  if (failures.length) throw failureOfAll(failures, bare);
  runner.describe(reconciled.length ? `Reconciled ${reconciled.join(', ')}` : 'No day was due');
  const inOrder = Object.values(days).sort((one, other) => (one.date < other.date ? -1 : 1));
  return asked ? { ...asked, days: inOrder } : { reconciled };
}
