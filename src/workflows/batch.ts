// A batch, a task or a sequence. A run has steps, a step has stages, and the lanes of a stage run concurrently:
// for example, a stage of four partitions, and then a stage that writes the export.
import type { StepsActivities } from '../activities/batch.js';
import type { RunStep, SlotsProgress } from '../batch/planning/next-run.js';
import type { StepsInput } from '../batch/planning/request.js';
import type { StepLane, RunResult } from '../batch/running/steps.js';
import { recordingFailure, deserializeFailure, serializeFailure, rethrowCause } from './failures.js';
import { backOff, type Runner } from './runner.js';

/** The worker enforces a task's timeout. Temporal's is for a worker that cannot. */
const TIMEOUT_MARGIN_MS = 30_000;

/** The result of a batch, task or sequence: that of its last run, with totals over all the runs that were asked for. */
export interface StepsResult extends RunResult {
  /** The key of each run, in order. */
  runs: string[];
  /** How many items are still set aside in all of those runs. */
  skippedInAll: number;
  /** False if every run had already finished. */
  computed: boolean;
}

/** Runs one lane to its end. Returns false if it stopped early because the history is getting long. */
async function runLaneToEnd(runner: Runner, runId: number, lane: StepLane): Promise<boolean> {
  const { label, task } = lane;
  while (!(await runner.step<StepsActivities>(label, task && task.timeout + TIMEOUT_MARGIN_MS).runPart(runId, lane))) {
    if (runner.isHistoryLong()) return false;
  }
  return true;
}

/** Returns undefined if it stopped early because the history is getting long. */
async function runSteps(runner: Runner, runId: number, key: string, steps: RunStep[]): Promise<RunResult | undefined> {
  const step = runner.step<StepsActivities>;
  for (const [index, { name, stages }] of steps.entries()) {
    runner.setDetails(`${key}: ${name} (step ${index + 1} of ${steps.length})`);
    for (const lanes of stages ?? (await step(`${name}: plan`).planStep(runId, name))) {
      const ended = await runner.inParallel(lanes.map((lane) => () => runLaneToEnd(runner, runId, lane)));
      if (!ended.every(Boolean)) return undefined;
    }
  }
  return step('Finish').finishRun(runId);
}

/** Runs the slots asked for, in order, each through the job's steps. `progress` is passed only by `continueAsNew`. */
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
      await backOff(runner, progress.startedAt, 'Wait for another run of this job to end');
      continue;
    }
    let result: RunResult | undefined;
    try {
      progress.computed ||= next.next === 'run';
      result =
        next.next === 'finished'
          ? next.result
          : await recordingFailure(runner, next.runId, () => runSteps(runner, next.runId, next.key, next.steps));
      if (!result) continue;
    } catch (error) {
      // A run left over from earlier must not hold up the one that was asked for, so its failure is thrown last.
      if (runner.isCancellation(error) || next.next !== 'run' || !next.isLeftOver) throw error;
      progress.leftOverFailure = serializeFailure(error);
    }
    progress.done.push(next.key);
    progress.skipped += result?.skipped ?? 0;
    if (!result || !next.isLast) continue;
    if (progress.leftOverFailure) throw deserializeFailure(progress.leftOverFailure);
    runner.setDetails(`${next.key}: ${result.read} read, ${result.written} written, ${result.skipped} set aside`);
    const { done: runs, skipped: skippedInAll, computed = false } = progress;
    return { ...result, warnings: [...result.warnings, ...(next.gaps ?? [])], runs, skippedInAll, computed };
  }
}
