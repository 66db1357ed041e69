// The steps of `workflows/batch.ts`, for a batch, a task or a sequence.
import type { StepsJob } from '../batch/definition.js';
import { beginNextRun, type NextRun, type SlotsProgress } from '../batch/planning/next-run.js';
import { completeRun, type StepLane, planStages, runLane, type RunResult } from '../batch/running/steps.js';
import { attempt } from './attempt.js';
import type { JobHost } from './host.js';
import { reportRunEnd } from './runs.js';

export interface StepsActivities {
  /** Begins or resumes the next run that the request has not dealt with. */
  beginRun: (input: unknown, progress: SlotsProgress) => Promise<NextRun>;
  /** Divides a step into stages, each a list of lanes that run concurrently. */
  planStep: (runId: number, step: string) => Promise<StepLane[][]>;
  /** Works on a lane for one slice. False if there is more to do. Recorded histories call it by this name. */
  runPart: (runId: number, lane: StepLane) => Promise<boolean>;
  finishRun: (runId: number) => Promise<RunResult>;
}

export function stepsActivities(host: JobHost<StepsJob>): StepsActivities {
  return {
    beginRun: (input, progress) =>
      attempt(host, { input }, (context, _, caller) => beginNextRun(context, caller, input, progress)),
    planStep: (runId, step) => attempt(host, { runId }, (context, slice) => planStages(slice, context, runId, step)),
    runPart: (runId, lane) =>
      attempt(host, { runId, task: lane.task }, (context, slice) => runLane(slice, context, runId, lane)),
    finishRun: (runId) =>
      attempt(host, { runId }, async (context) => {
        const result = await completeRun(context, runId);
        const { read, written, skipped } = result;
        await reportRunEnd(host, runId, 'Run finished', { read, written, skipped });
        return result;
      }),
  };
}
