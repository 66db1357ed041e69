import { type Caller, claimRun, requireSameDefinition } from '../engine/caller.js';
import { getRun } from '../engine/runs.js';
import { beginRun, slotsToRun } from './begin-run.js';
import type { JobContext, RunParams } from './context.js';
import { readStepsRequest } from './request.js';
import { storedPlan } from './step-plan.js';
import { type Part, type RunResult, stagesOf } from './steps.js';

/** How far a workflow has come through the slots that it was asked for. */
export interface SlotsProgress {
  startedAt: number;
  /** The keys of those that have been dealt with. */
  done: string[];
  /** Items still set aside in them. */
  skipped: number;
  /** What a left-over run failed with, which the workflow fails with once it has done the rest. */
  leftOverFailure?: { message: string; type?: string | null; details?: unknown[] | null };
}

export interface RunStep {
  name: string;
  /** Left out if they depend on how the rows divide, which takes an activity to find. */
  stages?: Part[][];
}

export type NextRun =
  | { next: 'wait' }
  | { next: 'end' }
  | { next: 'finished'; key: string; isLast: boolean; result: RunResult }
  /** A left-over run was cut short earlier and was not asked for, so its failure must not hold up the one that was. */
  | { next: 'run'; key: string; isLast: boolean; runId: number; steps: RunStep[]; isLeftOver: boolean };

async function stepsOf({ db, job }: JobContext, runId: number): Promise<RunStep[]> {
  const run = await getRun(db, runId);
  const steps: RunStep[] = [];
  for (const step of job.steps) {
    // A run keeps the partitions that it began with, whatever the config says by now.
    const isDivided =
      step.kind === 'batch' && (step.partitions > 1 || (await storedPlan({ db, run, step })) !== undefined);
    steps.push({ name: step.name, stages: isDivided ? undefined : stagesOf(step, run.params as RunParams) });
  }
  return steps;
}

/** Begins or resumes the run of the next slot that a request has not dealt with. */
export async function beginNextRun(
  context: JobContext,
  caller: Caller,
  input: unknown,
  { startedAt, done }: SlotsProgress,
): Promise<NextRun> {
  const { db, job } = context;
  const request = readStepsRequest(input, job, new Date(startedAt));
  requireSameDefinition(caller.definition, request.definition);
  if (!(await caller.acquireLock())) return { next: 'wait' };
  const [slot, ...later] = (await slotsToRun(context, request)).filter(({ key }) => !done.includes(key));
  if (!slot) return { next: 'end' };
  const askedAt = request.askedAt ?? new Date(startedAt).toISOString();
  const isLeftOver = !request.retry && !request.slots.includes(slot);
  const begun = await beginRun(context, slot, { ...request, askedAt, execution: caller.execution });
  const place = { key: slot.key, isLast: later.length === 0 };
  if (typeof begun !== 'number') return { next: 'finished', ...place, result: begun };
  await claimRun(db, begun, request.definition);
  return { next: 'run', ...place, runId: begun, steps: await stepsOf(context, begun), isLeftOver };
}
