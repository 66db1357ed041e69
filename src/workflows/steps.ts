import {
  ApplicationFailure,
  continueAsNew,
  isCancellation,
  setCurrentDetails,
  workflowInfo,
} from '@temporalio/workflow';
import type { StepsActivities } from '../activities/steps.js';
import type { RunStep, SlotsProgress } from '../batch/next-run.js';
import type { StepsInput } from '../batch/request.js';
import type { Part, RunResult } from '../batch/steps.js';
import { asRun, causeOf, pause, rethrowCause, step, together } from './call-activity.js';

const named = step<StepsActivities>;
/** The worker enforces a task's timeout. Temporal's is for a worker that cannot. */
const TIMEOUT_MARGIN_MS = 30_000;

/** The last run that was asked for, and what was set aside in all of them. */
export interface StepsResult extends RunResult {
  runs: string[];
  skippedInAll: number;
  /** False if the run had already finished. */
  computed: boolean;
}

/** Returns false if it stopped because the history is getting long. */
async function workOn(runId: number, part: Part): Promise<boolean> {
  const { label, task } = part;
  const limits = task && { startToCloseTimeout: task.timeout + TIMEOUT_MARGIN_MS, attempts: task.retries + 1 };
  while (!(await named(label, limits).runPart(runId, part))) {
    if (workflowInfo().continueAsNewSuggested) return false;
  }
  return true;
}

async function runSteps(runId: number, key: string, steps: RunStep[]): Promise<RunResult | undefined> {
  for (const [index, { name, stages }] of steps.entries()) {
    setCurrentDetails(`${key}: ${name} (step ${index + 1} of ${steps.length})`);
    for (const parts of stages ?? (await named(`${name}: plan`).planStep(runId, name))) {
      const ended = await together(parts.map((part) => () => workOn(runId, part)));
      if (!ended.every(Boolean)) return undefined;
    }
  }
  return named('Finish').finishRun(runId);
}

/** Runs the slots asked for, in order, each through the job's steps. Only the workflow itself passes `progress`. */
export async function runSlots(
  input?: StepsInput,
  progress: SlotsProgress = { startedAt: workflowInfo().startTime.getTime(), done: [], skipped: 0 },
): Promise<StepsResult | null> {
  for (;;) {
    if (workflowInfo().continueAsNewSuggested) return continueAsNew<typeof runSlots>(input, progress);
    const next = await named('Begin').beginRun(input, progress).catch(rethrowCause);
    if (next.next === 'end') return null;
    if (next.next === 'wait') {
      await pause(progress.startedAt, 'Wait for another run of this job to end');
      continue;
    }
    let result: RunResult | undefined;
    try {
      result =
        next.next === 'finished'
          ? next.result
          : await asRun(next.runId, () => runSteps(next.runId, next.key, next.steps));
      if (!result) continue;
    } catch (error) {
      if (isCancellation(error) || next.next !== 'run' || !next.isLeftOver) throw error;
      const { message, type, details } = causeOf(error);
      progress.leftOverFailure = { message, type, details };
    }
    progress.done.push(next.key);
    progress.skipped += result?.skipped ?? 0;
    if (!result || !next.isLast) continue;
    const failure = progress.leftOverFailure;
    if (failure) throw ApplicationFailure.nonRetryable(failure.message, failure.type, ...(failure.details ?? []));
    setCurrentDetails(`${next.key}: ${result.read} read, ${result.written} written, ${result.skipped} set aside`);
    return { ...result, runs: progress.done, skippedInAll: progress.skipped, computed: next.next === 'run' };
  }
}
