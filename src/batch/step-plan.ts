import { and, between, eq } from 'drizzle-orm';
import { Failure, Refusal } from '../base/errors.js';
import { checkpoints } from '../db/schema/runs.js';
import { type Slice, workThrough } from '../engine/chunks.js';
import { PLAN_PART } from '../engine/step-figures.js';
import { settingOf, type StepContext } from './context.js';
import type { ChunkStep } from './definition.js';
import { fileSource } from './file-source.js';
import type { Source, StepPlan } from './source.js';
import { tableSource } from './table-source.js';

export function sourceOf(context: StepContext<ChunkStep>): Source {
  const { read } = context.step;
  return 'table' in read ? tableSource(context, read) : fileSource(context, read);
}

export async function storedPlan({
  db,
  run,
  step,
}: Pick<StepContext, 'db' | 'run' | 'step'>): Promise<StepPlan | undefined> {
  const [lane] = await db
    .select({ position: checkpoints.position })
    .from(checkpoints)
    .where(and(eq(checkpoints.runId, run.id), eq(checkpoints.step, step.name), eq(checkpoints.part, PLAN_PART)));
  return lane?.position ? (JSON.parse(lane.position) as StepPlan) : undefined;
}

/** Positions under one key mean nothing under another: rows would be missed or handled twice. */
export function requireSamePaging(context: StepContext, plan: StepPlan, { paging }: Source): void {
  if (plan.paging === paging) return;
  throw new Refusal(
    'bad-request',
    `Run ${context.slot.key} began on ${plan.paging}, but ${settingOf(context)}.read is now ${paging}; ` +
      'put that back until the run has finished, or start it over with --again',
  );
}

/** The step's plan, which is made now if this is its first attempt. */
export async function planOf(slice: Slice, context: StepContext<ChunkStep>, source: Source): Promise<StepPlan> {
  const stored = await storedPlan(context);
  if (stored) {
    requireSamePaging(context, stored, source);
    return stored;
  }
  await workThrough(slice, { runId: context.run.id, step: context.step.name, part: PLAN_PART }, async (tx) => {
    const plan = await source.plan(tx);
    for (const warning of plan.warnings) slice.warn?.(warning);
    return { position: JSON.stringify(plan), done: true, rows: 0 };
  });
  return planOf(slice, context, source);
}

/** A run must not count as finished on the word of a workflow that knew of fewer partitions than there are. */
export async function requireEveryPartition({ db, run, step }: StepContext, { ends }: StepPlan): Promise<void> {
  const isPartition = between(checkpoints.part, 0, ends.length - 1);
  const done = await db.$count(
    checkpoints,
    and(eq(checkpoints.runId, run.id), eq(checkpoints.step, step.name), isPartition, eq(checkpoints.done, true)),
  );
  if (done < ends.length)
    throw new Failure(
      'bad-request',
      `Only ${done} of the ${ends.length} partitions of ${step.name} have run; running it again resumes it`,
    );
}
