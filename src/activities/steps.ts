import type { StepsJob } from '../batch/definition.js';
import { nextWakeStep } from '../batch/due-slots.js';
import { beginNextRun, type NextRun, type SlotsProgress } from '../batch/next-run.js';
import type { StepsInput } from '../batch/request.js';
import { completeRun, type Part, planStages, runPart, type RunResult } from '../batch/steps.js';
import type { Beat } from '../calendar/timetable.js';
import { latestRevision } from '../engine/runs.js';
import { workflowIdOf } from '../temporal/names.js';
import { attempt } from './attempt.js';
import type { JobHost } from './host.js';
import { announceEnd } from './runs.js';

export type DueSlot = { key: string; workflowId: string; input: StepsInput } | { sleepMs: number };

export interface StepsActivities {
  beginRun: (input: unknown, progress: SlotsProgress) => Promise<NextRun>;
  planStep: (runId: number, step: string) => Promise<Part[][]>;
  runPart: (runId: number, part: Part) => Promise<boolean>;
  finishRun: (runId: number) => Promise<RunResult>;
  hasRun: (key: string) => Promise<boolean>;
  findDueSlot: (wake: {
    now: number;
    wokenFor?: number;
    beats?: Beat[];
    failed?: string;
  }) => Promise<DueSlot | undefined>;
}

export function stepsActivities(host: JobHost<StepsJob>): StepsActivities {
  return {
    beginRun: (input, progress) =>
      attempt(host, { input }, (context, _, caller) => beginNextRun(context, caller, input, progress)),
    planStep: (runId, step) => attempt(host, { runId }, (context, slice) => planStages(slice, context, runId, step)),
    runPart: (runId, part) =>
      attempt(host, { runId, task: part.task }, (context, slice) => runPart(slice, context, runId, part)),
    finishRun: (runId) =>
      attempt(host, { runId }, async (context) => {
        const result = await completeRun(context, runId);
        const { read, written, skipped } = result;
        await announceEnd(host, runId, 'Run finished', { read, written, skipped });
        return result;
      }),
    hasRun: (key) => attempt(host, {}, async ({ db, jobId }) => (await latestRevision(db, jobId, key)) !== undefined),
    findDueSlot: ({ now, wokenFor, beats, failed }) =>
      attempt(host, {}, async (context) => {
        const wake = { now: new Date(now), wokenFor: wokenFor ? new Date(wokenFor) : undefined, beats, failed };
        const due = await nextWakeStep(context, wake);
        if (!due || 'sleepMs' in due) return due;
        // During a rollout, the version that found the slot due is the one to begin it.
        const input = { ...due.input, definition: host.version };
        return { key: due.key, workflowId: workflowIdOf(host.job, due.key), input };
      }),
  };
}
