import { beginRun, slotsToRun } from '../batch/begin-run.js';
import type { StepsJob } from '../batch/definition.js';
import { type DueSlot, nextDueSlot } from '../batch/due-slots.js';
import { readStepsRequest } from '../batch/request.js';
import { completeRun, type Part, runPart, type RunResult, stagesOf } from '../batch/steps.js';
import { latestRevision } from '../engine/runs.js';
import {
  attempt,
  claimRun,
  currentExecution,
  isSchedulePaused,
  requireSameDefinition,
  takeJobsTurn,
  workflowIdOf,
  type Workplace,
} from './attempt.js';
import { announceEnd } from './runs.js';

/** How far a workflow has come through the slots that it was asked for. */
export interface SlotsProgress {
  startedAt: number;
  /** The keys of those that have been dealt with. */
  done: string[];
  /** Items still set aside in them. */
  skipped: number;
}

export type NextRun =
  | { next: 'wait' }
  | { next: 'end' }
  | { next: 'finished'; key: string; isLast: boolean; result: RunResult }
  /** A left-over run was cut short earlier and was not asked for, so its failure must not hold up the one that was. */
  | { next: 'run'; key: string; isLast: boolean; runId: number; steps: string[]; isLeftOver: boolean };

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
  const { db, jobId, log } = workplace;
  const context = { db, job, jobId };

  async function begin(input: unknown, { startedAt, done }: SlotsProgress): Promise<NextRun> {
    const request = readStepsRequest(input, job, new Date(startedAt));
    requireSameDefinition(workplace, request.definition);
    if (!(await takeJobsTurn(workplace))) return { next: 'wait' };
    const [slot, ...later] = (await slotsToRun(context, request)).filter(({ key }) => !done.includes(key));
    if (!slot) return { next: 'end' };
    const askedAt = request.askedAt ?? new Date(startedAt).toISOString();
    const isLeftOver = !request.retry && !request.slots.includes(slot);
    const begun = await beginRun(context, slot, { ...request, askedAt, execution: currentExecution() });
    const place = { key: slot.key, isLast: later.length === 0 };
    if (typeof begun !== 'number') return { next: 'finished', ...place, result: begun };
    await claimRun(workplace, begun, request.definition);
    return { next: 'run', ...place, runId: begun, steps: job.steps.map(({ name }) => name), isLeftOver };
  }

  return {
    beginRun: (input, progress) => attempt(workplace, undefined, () => begin(input, progress)),
    planStep: (runId, step) =>
      attempt(workplace, runId, async (slice) => {
        const { stages, warnings } = await stagesOf(slice, job, runId, step);
        for (const warning of warnings) log.warn({ run: runId }, warning);
        return stages;
      }),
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
