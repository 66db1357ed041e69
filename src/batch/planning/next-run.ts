// The first activity of a `batch`, `task` or `sequence` workflow: takes the job's lock, and chooses and begins a run.
import type { Caller } from '../../engine/caller.js';
import { beginSchedule } from '../../engine/jobs.js';
import { getRun, pinVersion } from '../../engine/runs.js';
import { beginRun } from './begin-run.js';
import { chooseWithParams } from './choose-with-params.js';
import { paramsOf, type StepsContext } from '../context.js';
import { storedPartitioning } from '../running/partitioning.js';
import { stepsOfRun } from './pinned-plan.js';
import { isUndated, readStepsRequest } from './request.js';
import { followsTimetable, timetableOfJob } from '../scheduling/slot-use.js';
import { type StepLane, type RunResult, stagesOf } from '../running/steps.js';
import { reportGaps } from '../scheduling/stored-coverage.js';

/** How far a workflow has come through the slots that it was asked for. */
export interface SlotsProgress {
  startedAt: number;
  /** The keys of the runs that have been dealt with. */
  done: string[];
  /** The items that are still set aside in those runs. */
  skipped: number;
  /** Whether any of those runs had work left to do. */
  computed?: boolean;
  /** What a left-over run failed with, which the workflow fails with once it has done the rest. */
  leftOverFailure?: { message: string; type?: string | null; details?: unknown[] | null };
}

export interface RunStep {
  name: string;
  /** The step's stages. They are left out if they depend on its partitions, which takes another activity to find. */
  stages?: StepLane[][];
}

interface RunPosition {
  key: string;
  isLast: boolean;
  /** Only with the last run: warnings about time that is in no run. */
  gaps?: string[];
}

/** What the workflow does next: wait for the lock, end, take the result of a finished run, or run these steps. */
export type NextRun =
  | { next: 'wait' }
  | { next: 'end' }
  | ({ next: 'finished'; result: RunResult } & RunPosition)
  /** A left-over run was cut short or missed earlier, and its failure must not hold up the one that was asked for. */
  | ({ next: 'run'; runId: number; steps: RunStep[]; isLeftOver: boolean } & RunPosition);

/** Begins or resumes the next run that a request has not dealt with. */
export async function beginNextRun(
  context: StepsContext,
  caller: Caller,
  input: unknown,
  { startedAt, done }: SlotsProgress,
): Promise<NextRun> {
  const { db, job, jobId } = context;
  const request = readStepsRequest(input, job, new Date(startedAt));
  if (!(await caller.acquireLock())) return { next: 'wait' };
  // For a job that is started by another scheduler, the first undated run is where its schedule begins.
  if (isUndated(request) && !request.retry && !request.params && followsTimetable(job))
    await beginSchedule(db, jobId, new Date(+timetableOfJob(job).latest(request.now) - 1));

  const chosen = await chooseWithParams(context, request, { done });
  if (!chosen) return { next: 'end' };
  const begun = await beginRun(context, chosen, request, caller.execution);
  const { isLast, isCatchUp: isLeftOver = false } = chosen;
  const gaps =
    isLast && !request.scheduled && request.id === undefined && !chosen.paramsToStore?.variant
      ? await reportGaps(context)
      : undefined;
  if (typeof begun !== 'number') return { next: 'finished', key: begun.key, isLast, gaps, result: begun };

  await pinVersion(db, begun, caller.version);
  const run = await getRun(db, begun);
  const steps: RunStep[] = [];
  for (const step of stepsOfRun(job, run)) {
    // A run keeps the partitions that it began with, whatever the config says by now.
    const isDivided =
      step.kind === 'batch' && (step.partitions > 1 || (await storedPartitioning({ db, run, step })) !== undefined);
    steps.push({ name: step.name, stages: isDivided ? undefined : stagesOf(step, paramsOf(run)) });
  }
  return { next: 'run', key: run.key, isLast, gaps, runId: run.id, steps, isLeftOver };
}
