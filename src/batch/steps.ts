import { briefTransaction } from '../db/transaction.js';
import { type Slice, workThrough } from '../engine/chunks.js';
import { finishRun, getRun } from '../engine/runs.js';
import { FINISH_PART, FIRST_RETRY_PART, stepFiguresOf } from '../engine/step-figures.js';
import { type JobContext, type RunParams, slotOf, type StepContext, stepNamed } from './context.js';
import type { ChunkStep, Step, StepsJob } from './definition.js';
import { dropStagedExport, publishExport } from './export-file.js';
import { runPartition } from './partition.js';
import { retrySetAside } from './retry-set-aside.js';
import { planOf, requireEveryPartition, sourceOf, storedPlan } from './step-plan.js';
import { runTask } from './task.js';

/** One activity's worth of a run: a partition, a retry, an export's last move, or a task. */
export interface Part {
  step: string;
  part: number;
  label: string;
  /** A task has its own timeout and retries. */
  task?: { timeout: number; retries: number };
}

/** Every attempt of a run together. */
export interface RunResult {
  job: string;
  key: string;
  revision: number;
  read: number;
  written: number;
  /** Items that are still set aside. */
  skipped: number;
  steps: { step: string; read: number; written: number; skipped: number }[];
  warnings: string[];
}

async function contextOf(
  { db }: Pick<Slice, 'db'>,
  job: StepsJob,
  runId: number,
  name: string,
): Promise<StepContext & { params: RunParams }> {
  const run = await getRun(db, runId);
  return {
    db,
    job,
    run,
    step: stepNamed(job, name),
    slot: slotOf(run),
    params: run.params as RunParams,
  };
}

/** The stages of a step, in order. The parts of one stage may run side by side. */
export function stagesOf(step: Step, { retries = 0 }: RunParams, partitionCount = 1): Part[][] {
  const { name } = step;
  if (step.kind === 'task')
    return [[{ step: name, part: 0, label: name, task: { timeout: step.timeout, retries: step.retries } }]];
  const partitions = Array.from({ length: partitionCount }, (_, part) => ({
    step: name,
    part,
    label: partitionCount > 1 ? `${name}, partition ${part + 1} of ${partitionCount}` : name,
  }));
  // Earlier retries are listed too: one that was cut short may still have effects to send.
  const retrying = Array.from({ length: retries }, (_, round) => [
    { step: name, part: FIRST_RETRY_PART + round, label: `${name}: retry what was set aside` },
  ]);
  const finishing = step.export
    ? [[{ step: name, part: FINISH_PART - retries, label: `${name}: write the file` }]]
    : [];
  return [partitions, ...retrying, ...finishing];
}

/** Divides a step's rows into partitions, unless an earlier attempt has. */
export async function planStages(slice: Slice, job: StepsJob, runId: number, name: string): Promise<Part[][]> {
  const { params, step, ...context } = await contextOf(slice, job, runId, name);
  const plan =
    step.kind === 'batch' ? await planOf(slice, { ...context, step }, sourceOf({ ...context, step })) : undefined;
  return stagesOf(step, params, plan?.ends.length);
}

function finishExport(slice: Slice, context: StepContext<ChunkStep>, part: number): Promise<boolean> {
  const { run, step } = context;
  return workThrough(slice, { runId: run.id, step: step.name, part }, async (tx) => {
    if (step.export) await publishExport(tx, context, step.export);
    return { position: null, done: true, rows: 0 };
  });
}

/** Works on a part for one slice, and returns whether it has ended. */
export async function runPart(
  slice: Slice,
  job: StepsJob,
  runId: number,
  { step: name, part }: Pick<Part, 'step' | 'part'>,
): Promise<boolean> {
  const { step, ...context } = await contextOf(slice, job, runId, name);
  if (step.kind === 'task') return runTask(slice, { ...context, step });
  if (part <= FINISH_PART) return finishExport(slice, { ...context, step }, part);
  if (part >= FIRST_RETRY_PART)
    return retrySetAside(slice, { ...context, step }, part, context.params.forgetMissing ?? false);
  // Only `planStages` divides rows. Where that was passed over the workflow runs one part, whatever this worker's config says.
  return runPartition(slice, { ...context, step: { ...step, partitions: 1 } }, part);
}

export async function completeRun({ db, job }: Omit<JobContext, 'jobId'>, runId: number): Promise<RunResult> {
  const run = await getRun(db, runId);
  const steps = (await stepFiguresOf(db, runId)).map(({ step, rows, written, skipped }) => ({
    step,
    read: rows,
    written,
    skipped,
  }));
  const total = (figure: 'read' | 'written' | 'skipped'): number => steps.reduce((sum, step) => sum + step[figure], 0);
  const contexts = job.steps.map((step) => ({ db, job, run, step, slot: slotOf(run) }));
  const warnings: string[] = [];
  for (const context of contexts) {
    const plan = await storedPlan(context);
    if (plan) await requireEveryPartition(context, plan);
    warnings.push(...(plan?.warnings ?? []));
  }
  const result = {
    job: job.name,
    key: run.key,
    revision: run.revision,
    read: total('read'),
    written: total('written'),
    skipped: total('skipped'),
    steps,
    warnings,
  };
  await briefTransaction(db, async (tx) => {
    // A retry writes the files again, so their lines are kept for as long as there can be one.
    if (result.skipped === 0) for (const context of contexts) await dropStagedExport(tx, context);
    await finishRun(tx, runId, result);
  });
  return result;
}
