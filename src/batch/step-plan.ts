import { and, eq } from 'drizzle-orm';
import { checkpoints } from '../db/schema/runs.js';
import { type Slice, workThrough } from '../engine/chunks.js';
import { PLAN_PART } from '../engine/step-figures.js';
import { Refusal } from '../base/errors.js';
import { settingOf, type StepContext } from './context.js';
import type { ChunkStep } from './definition.js';
import { fileSource } from './file-source.js';
import type { Source, StepPlan } from './source.js';
import { tableSource } from './table-source.js';

export function sourceOf(context: StepContext<ChunkStep>): Source {
  const { read } = context.step;
  return 'table' in read ? tableSource(context, read) : fileSource(context, read);
}

export async function storedPlan({ db, run, step }: StepContext): Promise<StepPlan | undefined> {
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
  await workThrough(slice, { runId: context.run.id, step: context.step.name, part: PLAN_PART }, async (tx) => ({
    position: JSON.stringify(await source.plan(tx)),
    done: true,
    rows: 0,
  }));
  return planOf(slice, context, source);
}
