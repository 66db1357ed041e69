import type { StepsJob } from '../batch/definition.js';
import { type DueSlot, nextDueSlot } from '../batch/due-slots.js';
import { beginNextRun, type NextRun, type SlotsProgress } from '../batch/next-run.js';
import { completeRun, type Part, planStages, runPart, type RunResult } from '../batch/steps.js';
import { latestRevision } from '../engine/runs.js';
import { attempt } from './attempt.js';
import { announceEnd } from './runs.js';
import { callerAt, isSchedulePaused, workflowIdOf, type Workplace } from './workplace.js';

export interface StepsActivities {
  beginRun: (input: unknown, progress: SlotsProgress) => Promise<NextRun>;
  planStep: (runId: number, step: string) => Promise<Part[][]>;
  runPart: (runId: number, part: Part) => Promise<boolean>;
  finishRun: (runId: number) => Promise<RunResult>;
  hasRun: (key: string) => Promise<boolean>;
  findDueSlot: (wake: {
    now: number;
    wokenFor?: number;
    handled?: number;
  }) => Promise<(DueSlot & { workflowId: string }) | undefined>;
}

export function stepsActivities(workplace: Workplace, job: StepsJob): StepsActivities {
  const { db, jobId } = workplace;
  const context = { db, job, jobId };

  return {
    beginRun: (input, progress) =>
      attempt(workplace, undefined, () => beginNextRun(context, callerAt(workplace), input, progress)),
    planStep: (runId, step) => attempt(workplace, runId, (slice) => planStages(slice, job, runId, step)),
    runPart: (runId, part) =>
      attempt(workplace, runId, (slice) => runPart(slice, job, runId, part), { retriesAnyError: Boolean(part.task) }),
    finishRun: (runId) =>
      attempt(workplace, runId, async () => {
        const result = await completeRun(context, runId);
        const { read, written, skipped } = result;
        await announceEnd(workplace, runId, 'Run finished', { read, written, skipped });
        return result;
      }),
    hasRun: (key) => attempt(workplace, undefined, async () => (await latestRevision(db, jobId, key)) !== undefined),
    findDueSlot: ({ now, wokenFor, handled }) =>
      attempt(workplace, undefined, async () => {
        const instant = (time?: number): Date | undefined => (time === undefined ? undefined : new Date(time));
        const due = await nextDueSlot(context, {
          now: new Date(now),
          wokenFor: instant(wokenFor),
          handled: instant(handled),
        });
        if (!due || (wokenFor === undefined && (await isSchedulePaused()))) return undefined;
        return { ...due, workflowId: workflowIdOf('key' in due ? due.key : '') };
      }),
  };
}
