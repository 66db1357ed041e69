// A run keeps the settings that its checkpoints depend on. New code may resume it, but not under other such settings.
import { isDeepStrictEqual } from 'node:util';
import { and, eq, notInArray, sql } from 'drizzle-orm';
import { Refusal } from '../../base/errors.js';
import { atInstant } from '../../base/other-clock.js';
import { asSent } from '../../db/compile-sql.js';
import type { Queryable } from '../../db/database.js';
import { checkpoints, runs } from '../../db/schema/runs.js';
import { briefTransaction } from '../../db/transaction.js';
import { columnName, qualifiedName } from '../../db/user-tables.js';
import { fenceOffRun } from '../../engine/fence.js';
import type { Run } from '../../engine/runs.js';
import { fileOf, paramsOf, settingOf, slotOf, type StepsContext } from '../context.js';
import type { ChunkStep, Step, StepsJob } from '../definition.js';
import { exportFormatOf } from '../running/export-name.js';
import { paramFileOf } from './param-file.js';
import type { Slot } from '../options.js';
import { compileQuery } from '../sources/compile-query.js';
import { whereAt } from '../sources/table-source.js';
import { narrows, shapeOf } from './narrowing.js';
import { shapeOfSql, withoutHashes } from './sql-shape.js';

/** A step's settings, each worded as a message would say it. One that is left out is not known, and so not compared. */
interface PinnedStep {
  name: string;
  read?: string;
  'read.columns'?: string;
  export?: string;
  write?: string;
  effect?: string;
  'read.where'?: string;
  'read.query'?: string;
}

/** The column `runs.plan`. */
export interface PinnedPlan {
  steps: PinnedStep[];
  /**
   * When the run began, in epoch milliseconds. A `where` or `query` function is compared with the clock standing at this
   * time, so that its values differ only if it has been edited. A plan that a migration made has none.
   */
  at?: number;
  /** Made by a migration from the run's checkpoints, so it lacks the steps that had not begun. */
  isPartial?: boolean;
}

const READ_SETTINGS = ['read', 'read.columns', 'read.where', 'read.query'] as const;
const SETTINGS = [...READ_SETTINGS, 'export', 'write', 'effect'] as const;

const HINTS: Partial<Record<(typeof SETTINGS)[number], string>> = {
  'read.where':
    ' (to leave a row out mid-run, add a condition with `and(…)`, or return nothing for it from `process`; read the clock only inside a `where` function)',
  'read.query': ' (read the clock only inside the `query` function)',
};

function pinRead({ db, job }: StepsContext, step: ChunkStep, slot: Slot, at: number): Omit<PinnedStep, 'name'> {
  const { read } = step;
  if ('pages' in read) return { read: 'pages' };
  if ('query' in read) {
    const setting = `${settingOf({ job, step })}.read`;
    const { text, values, selected } = atInstant(at, () => compileQuery(read, slot, db.casing, setting));
    return {
      read: 'a query',
      'read.columns': selected ?? 'as the query names them',
      'read.query': shapeOfSql({ text, values: asSent(values) }),
    };
  }
  if ('file' in read) {
    const isFromParams = step === paramFileOf(job, slot)?.step;
    const name = isFromParams ? 'the file that it is given' : fileOf({ job, slot }, read.file).name;
    return { read: `the lines of ${name}`, 'read.columns': read.columns.join(', ') };
  }
  return {
    read: `${qualifiedName(read.table)} by ${read.key.map((column) => columnName(column, db.casing)).join(', ')}`,
    'read.where': shapeOf(whereAt(at, read, slot), db.casing),
  };
}

function pin(context: StepsContext, step: Step, slot: Slot, at: number): PinnedStep {
  if (step.kind === 'task') return { name: step.name, read: 'none, as it is a task' };
  const { job } = context;
  const { name, export: output, write, effect } = step;
  const format = output && exportFormatOf(fileOf({ job, slot }, output.file).name, settingOf({ job, step }));
  return {
    name,
    ...pinRead(context, step, slot, at),
    export: output
      ? `${format?.lines} with the columns ${output.columns.join(', ')}${output.escapeFormulas ? '' : ', formulas unescaped'}`
      : 'not set',
    write: write ? 'set' : 'not set',
    effect: effect ? 'set' : 'not set',
  };
}

/** The plan that a new run stores. */
export function planOfNewRun(context: StepsContext, slot: Slot): PinnedPlan {
  const at = Date.now();
  return { at, steps: context.job.steps.map((step) => pin(context, step, slot, at)) };
}

/** The plan that a run would have under the job's present settings. */
function presentPlanOf(context: StepsContext, run: Run): PinnedPlan & { at: number } {
  const at = (run.plan as PinnedPlan | null)?.at ?? +run.startedAt;
  return { at, steps: stepsOfRun(context.job, run).map((step) => pin(context, step, slotOf(run), at)) };
}

/** Whether the run has been through all its steps once, so that whatever it does now is a retry. */
function hasFinishedBefore(run: Run): boolean {
  return run.state === 'finished' || (paramsOf(run).retries !== undefined && !paramsOf(run).hasStopped);
}

/** The steps to run. A retry goes over those that the run had, and not over any that the job has gained since. */
export function stepsOfRun({ steps }: StepsJob, run: Run): Step[] {
  const pinned = (run.plan as PinnedPlan | null)?.steps;
  return pinned && hasFinishedBefore(run)
    ? pinned.flatMap(({ name }) => steps.filter((candidate) => candidate.name === name))
    : steps;
}

async function stepsThatCommitted(db: Queryable, runId: number): Promise<string[]> {
  const found = await db
    .selectDistinctOn([checkpoints.step], { step: checkpoints.step })
    .from(checkpoints)
    .where(and(eq(checkpoints.runId, runId), sql`purpose <> 'plan' and (done or "rows" > 0)`));
  return found.map(({ step }) => step);
}

/**
 * The steps that go on from their checkpoints. Any other is planned anew: it has committed nothing, and either its `read`
 * has changed, or the run has stopped, perhaps because of the rows that were planned.
 */
export async function stepsThatResume(db: Queryable, context: StepsContext, run: Run): Promise<string[]> {
  const committed = await stepsThatCommitted(db, run.id);
  if (run.state !== 'running') return committed;
  const was = (run.plan as PinnedPlan | null)?.steps ?? [];
  const unchanged = presentPlanOf(context, run).steps.filter((now) =>
    was.some(
      (before) => before.name === now.name && READ_SETTINGS.every((setting) => before[setting] === now[setting]),
    ),
  );
  return [...committed, ...unchanged.map(({ name }) => name)];
}

/** Deletes the checkpoints of the steps that are planned anew. The run must have been fenced off in `tx`. */
export async function forgetUnusedPlans(tx: Queryable, context: StepsContext, run: Run): Promise<void> {
  const kept = await stepsThatResume(tx, context, run);
  await tx.delete(checkpoints).where(and(eq(checkpoints.runId, run.id), notInArray(checkpoints.step, kept)));
}

/** What has changed that the committed work depends on, if anything. */
function describeChange(context: StepsContext, run: Run, committed: string[]): string | undefined {
  if (committed.length === 0) return undefined;
  const { job } = context;
  const [steps, slot, isRetry] = [stepsOfRun(job, run), slotOf(run), hasFinishedBefore(run)];
  const was = (run.plan as PinnedPlan | null) ?? { steps: [], isPartial: true };
  const now = presentPlanOf(context, run);
  const namesOf = ({ steps }: PinnedPlan): string[] => steps.map(({ name }) => name);
  const names = was.isPartial ? namesOf(now).slice(0, was.steps.length) : namesOf(now);
  if (!isDeepStrictEqual(namesOf(was), names))
    return `began with the steps ${namesOf(was).join(', ')}, but jobs.${job.name} now has ${job.steps.map(({ name }) => name).join(', ')}`;
  for (const [index, step] of was.steps.entries()) {
    const current = now.steps[index];
    const changed = SETTINGS.find((setting) => {
      const [before, after = 'not set'] = [step[setting], current?.[setting]];
      if (before === undefined || before === after) return false;
      // A retry has the rows as the query gave them, and does not run it again.
      if (setting === 'read.query') return !isRetry;
      if (setting !== 'read.where') return true;
      // A retry looks its rows up by their keys, and reports those that it does not find.
      const { read } = steps[index] as Partial<ChunkStep>;
      return !isRetry && !(read && 'table' in read && narrows(whereAt(now.at, read, slot), before, context.db.casing));
    });
    if (!changed || !committed.includes(step.name)) continue;
    const [before, after] = [step, current].map((settings) => withoutHashes(settings?.[changed] ?? 'not set'));
    const change = before === after ? 'a value in it has changed' : `that is now ${after}`;
    return `began when ${settingOf({ job, step })}.${changed} was ${before}, but ${change}${HINTS[changed] ?? ''}`;
  }
  return undefined;
}

function refusalOf(context: StepsContext, run: Run, committed: string[]): Refusal | undefined {
  const { job } = context;
  const change = describeChange(context, run, committed);
  if (!change) return undefined;
  const id = /^[\w.:~+=,-]+$/.test(run.key) ? run.key : `'${run.key.replaceAll("'", String.raw`'\''`)}'`;
  const command = `daybreak ${hasFinishedBefore(run) ? 'retry' : 'run'} ${job.name} --id ${id}`;
  return new Refusal(
    'plan-changed',
    `Run ${run.key} ${change}; put that back until \`${command}\` has finished, ` +
      `or start it over with \`daybreak run ${job.name} --id ${id} --again\`, which repeats what it has written`,
  );
}

/** The refusal that a run would meet under the job as it is now, if any. */
export async function planChangeRefusal(context: StepsContext, run: Run): Promise<Refusal | undefined> {
  return refusalOf(context, run, await stepsThatCommitted(context.db, run.id));
}

/** Refuses a change that committed work depends on. A step that has committed nothing simply takes its new settings. */
export async function requireSamePlan(context: StepsContext, run: Run): Promise<void> {
  const plan = presentPlanOf(context, run);
  if (isDeepStrictEqual(run.plan, plan)) return;
  await briefTransaction(context.db, async (tx) => {
    await tx.select({ id: runs.id }).from(runs).where(eq(runs.id, run.id)).for('no key update');
    const [pinned] = await tx.select({ plan: runs.plan }).from(runs).where(eq(runs.id, run.id));
    if (isDeepStrictEqual(pinned?.plan, plan)) return;
    await fenceOffRun(tx, run.id);
    const refusal = refusalOf(context, { ...run, ...pinned }, await stepsThatCommitted(tx, run.id));
    if (refusal) throw refusal;
    await forgetUnusedPlans(tx, context, { ...run, ...pinned });
    await tx.update(runs).set({ plan }).where(eq(runs.id, run.id));
  });
}
