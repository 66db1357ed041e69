import type { StepsActivities } from '../activities/steps.js';
import type { RunStep, SlotsProgress } from '../batch/next-run.js';
import type { StepsInput } from '../batch/request.js';
import type { Part, RunResult } from '../batch/steps.js';
import { asRun, failureOf, keep, pause, rethrowCause, type Runner } from './runner.js';

/** The worker enforces a task's timeout. Temporal's is for a worker that cannot. */
const TIMEOUT_MARGIN_MS = 30_000;

/** The last run that was asked for, and what was set aside in all of them. */
export interface StepsResult extends RunResult {
  runs: string[];
  skippedInAll: number;
  /** False if every run had already finished. */
  computed: boolean;
}

/** Returns false if it stopped because the history is getting long. */
async function workOn(runner: Runner, runId: number, part: Part): Promise<boolean> {
  const { label, task } = part;
  while (!(await runner.step<StepsActivities>(label, task && task.timeout + TIMEOUT_MARGIN_MS).runPart(runId, part))) {
    if (runner.isHistoryLong()) return false;
  }
  return true;
}

async function runSteps(runner: Runner, runId: number, key: string, steps: RunStep[]): Promise<RunResult | undefined> {
  const step = runner.step<StepsActivities>;
  for (const [index, { name, stages }] of steps.entries()) {
    runner.describe(`${key}: ${name} (step ${index + 1} of ${steps.length})`);
    for (const parts of stages ?? (await step(`${name}: plan`).planStep(runId, name))) {
      const ended = await runner.together(parts.map((part) => () => workOn(runner, runId, part)));
      if (!ended.every(Boolean)) return undefined;
    }
  }
  return step('Finish').finishRun(runId);
}

/** Runs the slots asked for, in order, each through the job's steps. Only the workflow itself passes `progress`. */
export async function runSlots(
  runner: Runner,
  input?: StepsInput,
  progress: SlotsProgress = { startedAt: runner.startedAt, done: [], skipped: 0 },
): Promise<StepsResult | null> {
  for (;;) {
    if (runner.isHistoryLong()) return runner.continueAsNew(input, progress);
    const next = await runner.step<StepsActivities>('Begin').beginRun(input, progress).catch(rethrowCause(runner));
    if (next.next === 'end') return null;
    if (next.next === 'wait') {
      await pause(runner, progress.startedAt, 'Wait for another run of this job to end');
      continue;
    }
    let result: RunResult | undefined;
    try {
      progress.computed ||= next.next === 'run';
      result =
        next.next === 'finished'
          ? next.result
          : await asRun(runner, next.runId, () => runSteps(runner, next.runId, next.key, next.steps));
      if (!result) continue;
    } catch (error) {
      if (runner.isCancellation(error) || next.next !== 'run' || !next.isLeftOver) throw error;
      progress.leftOverFailure = keep(error);
    }
    progress.done.push(next.key);
    progress.skipped += result?.skipped ?? 0;
    if (!result || !next.isLast) continue;
    if (progress.leftOverFailure) throw failureOf(progress.leftOverFailure);
    runner.describe(`${next.key}: ${result.read} read, ${result.written} written, ${result.skipped} set aside`);
    const { done: runs, skipped: skippedInAll, computed = false } = progress;
    return { ...result, warnings: [...result.warnings, ...(next.gaps ?? [])], runs, skippedInAll, computed };
  }
}
