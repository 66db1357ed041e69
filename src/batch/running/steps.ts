// What the activities of a batch, task or sequence call once its run has begun: plan a step's stages, run one lane of a
// stage, and complete the run.
import { eq, inArray } from 'drizzle-orm';
import { Failure, PermanentFailure } from '../../base/errors.js';
import { plural } from '../../base/wording.js';
import { checkpoints, type LanePurpose } from '../../db/schema/runs.js';
import { inputBlocks } from '../../db/schema/input-blocks.js';
import { briefTransaction } from '../../db/transaction.js';
import { type Slice, runChunks } from '../../engine/chunks.js';
import { finishRun, getRun, type Run } from '../../engine/runs.js';
import { countUnresolved } from '../../engine/set-aside.js';
import { stepFiguresOf } from '../../engine/step-figures.js';
import { paramsOf, type RunParams, slotOf, type StepContext, stepNamed, type StepsContext } from '../context.js';
import type { ChunkStep, Step } from '../definition.js';
import { dropStagedExport, publishExport } from './export-file.js';
import { exportFileOf } from './export-name.js';
import { refuseIfWritesWereLost } from './lost-writes.js';
import { runPartition } from './run-partition.js';
import { partitioningOf, sourceOf, storedPartitioning } from './partitioning.js';
import { stepsOfRun } from '../planning/pinned-plan.js';
import { retrySetAside } from './retry-set-aside.js';
import { runTask } from './run-task.js';

/**
 * One lane of a run, as the workflow hands it to an activity: a partition, a round of retries, writing the export, or a
 * task.
 */
export interface StepLane {
  step: string;
  purpose?: LanePurpose;
  /** Tells apart the lanes of one purpose: the number of the partition, or of the round of retries. */
  part: number;
  label: string;
  /** A task has its own timeout and retries. */
  task?: { timeout: number; retries: number };
}

/** The result of a batch, task or sequence, over all the attempts of its run. */
export interface RunResult {
  /** The job's name. */
  job: string;
  /** The run's key: its slot, or its `--id`. */
  key: string;
  /** Counts from 1, and rises with each `--again`. */
  revision: number;
  /** The rows that were read. */
  read: number;
  /** The items that were written. */
  written: number;
  /** Items that are still set aside. */
  skipped: number;
  /** The same figures for each step. */
  steps: { step: string; read: number; written: number; skipped: number }[];
  /** Such as a missing index, or slots that never ran. */
  warnings: string[];
}

function stepContext<Kind extends Step>({ db, job }: StepsContext, run: Run, step: Kind): StepContext<Kind> {
  return { db, job, run, step, slot: slotOf(run), params: paramsOf(run) };
}

/** The stages of a step, in order. The lanes of one stage may run side by side. */
export function stagesOf(step: Step, { retries = 0 }: RunParams, partitionCount = 1): StepLane[][] {
  const { name } = step;
  const newLane = (purpose: LanePurpose, part: number, label: string): StepLane => ({
    step: name,
    purpose,
    part,
    label,
  });
  if (step.kind === 'task')
    return [[{ ...newLane('rows', 0, name), task: { timeout: step.timeout, retries: step.retries } }]];
  const partitions = Array.from({ length: partitionCount }, (_, part) =>
    newLane('rows', part, partitionCount > 1 ? `${name}, partition ${part + 1} of ${partitionCount}` : name),
  );
  // Earlier retries are listed too: one that was cut short may still have effects to send.
  const retrying = Array.from({ length: retries }, (_, round) => [
    newLane('retry', round, `${name}: retry what was set aside`),
  ]);
  return [partitions, ...retrying, ...(step.export ? [[newLane('export', retries, `${name}: write the file`)]] : [])];
}

/** The histories of workflows that 0.1.0 began have no `purpose`, and say it by the range that `part` is in. */
function laneOf({ purpose, part }: StepLane): { purpose: LanePurpose; part: number } {
  if (purpose) return { purpose, part };
  if (part < 0) return { purpose: 'export', part: -2 - part };
  return part >= 2e9 ? { purpose: 'retry', part: part - 2e9 } : { purpose: 'rows', part };
}

/**
 * Checks in the database that every stage before `before`, or else of the whole run, has ended. The workflow's word is
 * not enough: a failover may have lost a stage's last commits, or the workflow may have known of fewer partitions than
 * there are.
 */
async function requireStagesDone(
  context: StepsContext,
  run: Run,
  before?: Pick<StepLane, 'step' | 'purpose' | 'part'>,
): Promise<void> {
  const { db, job } = context;
  refuseIfWritesWereLost(job, run);
  const lanes = await db.select().from(checkpoints).where(eq(checkpoints.runId, run.id));
  const isSame = (a: Pick<StepLane, 'step' | 'purpose' | 'part'>, b = before): boolean =>
    a.step === b?.step && a.purpose === b.purpose && a.part === b.part;
  for (const step of stepsOfRun(job, run)) {
    if (step.name === before?.step && before.purpose === 'rows') return;
    const partitioning = await storedPartitioning({ db, run, step });
    for (const stage of stagesOf(step, paramsOf(run), partitioning?.ends.length)) {
      if (stage.some((part) => isSame(part))) return;
      const open = stage.find((part) => !lanes.some((lane) => lane.done && isSame(lane, part)));
      if (open) throw new Failure('incomplete', `${open.label} has not ended; running the job again resumes it`);
    }
    const skipped = job.stopOnSetAside && before && (await countUnresolved(db, run.id, step.name));
    if (skipped && !lanes.some((lane) => lane.step === before.step && lane.done && lane.purpose === 'rows')) {
      throw new PermanentFailure(
        'skip-limit',
        `The step ${step.name} has set ${plural(skipped, 'item')} aside, so ${before.step} has not begun; \`daybreak set-aside ${job.name}\` says why, and after a fix \`daybreak retry ${job.name}\` goes on`,
      );
    }
  }
}

/** Divides a step's rows into partitions, unless an earlier attempt has. */
export async function planStages(
  slice: Slice,
  context: StepsContext,
  runId: number,
  name: string,
): Promise<StepLane[][]> {
  const [run, step] = [await getRun(context.db, runId), stepNamed(context.job, name)];
  if (step.kind === 'task') return stagesOf(step, paramsOf(run));
  await requireStagesDone(context, run, { step: name, purpose: 'rows', part: 0 });
  const forStep = stepContext(context, run, step);
  return stagesOf(step, paramsOf(run), (await partitioningOf(slice, forStep, sourceOf(forStep))).ends.length);
}

function finishExport(slice: Slice, context: StepContext<ChunkStep>, part: number): Promise<boolean> {
  const { run, step } = context;
  return runChunks(slice, { runId: run.id, step: step.name, purpose: 'export', part }, async (tx) => {
    if (step.export) await publishExport(tx, context, step.export);
    return { position: null, done: true, rows: 0 };
  });
}

/** Works on a lane for one slice, and returns whether it has ended. */
export async function runLane(
  slice: Slice,
  context: StepsContext,
  runId: number,
  requested: StepLane,
): Promise<boolean> {
  const [run, step] = [await getRun(context.db, runId), stepNamed(context.job, requested.step)];
  const { purpose, part } = laneOf(requested);
  await requireStagesDone(context, run, { step: step.name, purpose, part });
  if (step.kind === 'task') return runTask(slice, stepContext(context, run, step));
  if (purpose === 'export') return finishExport(slice, stepContext(context, run, step), part);
  if (purpose === 'retry') return retrySetAside(slice, stepContext(context, run, step), part);
  // Only `planStages` divides rows. If the workflow skipped that, it runs one part, which must then have all the rows
  // whatever this worker's config says.
  return runPartition(slice, stepContext(context, run, { ...step, partitions: 1 }), part);
}

async function warningsOf(context: StepContext): Promise<string[]> {
  const { step, params } = context;
  const file = step.kind === 'batch' && step.export && params.exportsUnderKey && exportFileOf(context, step.export);
  return [
    ...((await storedPartitioning(context))?.warnings ?? []),
    ...(file ? [`Another run has this date's export, so this one's is ${file.name}`] : []),
  ];
}

export async function completeRun(context: StepsContext, runId: number): Promise<RunResult> {
  const { db, job } = context;
  const run = await getRun(db, runId);
  await requireStagesDone(context, run);
  const steps = (await stepFiguresOf(db, runId)).map(({ step, rows, written, skipped }) => ({
    step,
    read: rows,
    written,
    skipped,
  }));
  const total = (figure: 'read' | 'written' | 'skipped'): number => steps.reduce((sum, step) => sum + step[figure], 0);
  const stepContexts = stepsOfRun(job, run).map((step) => stepContext(context, run, step));
  const warnings: string[] = [];
  for (const forStep of stepContexts) warnings.push(...(await warningsOf(forStep)));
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
    if (result.skipped === 0) for (const forStep of stepContexts) await dropStagedExport(tx, forStep);
    const lanes = tx.select({ id: checkpoints.id }).from(checkpoints).where(eq(checkpoints.runId, runId));
    await tx.delete(inputBlocks).where(inArray(inputBlocks.checkpointId, lanes));
    await finishRun(tx, runId, result);
  });
  return result;
}
