// `daybreak run --dry-run`: runs a job's batch steps in one transaction that is rolled back, and reports what they did.
import { and, eq, sql, TransactionRollbackError } from 'drizzle-orm';
import { Failure } from '../../base/errors.js';
import { checkpoints } from '../../db/schema/runs.js';
import { type Transaction, transaction } from '../../db/transaction.js';
import { countUnresolved } from '../../engine/set-aside.js';
import { Stopwatch } from '../../engine/stopwatch.js';
import { startsOver } from '../planning/begin-run.js';
import { type ChosenRun, type Progress, withRequestedParams } from '../planning/chosen-run.js';
import { chooseWithParams } from '../planning/choose-with-params.js';
import { paramsOf, slotOf, type StepContext, type StepsContext, valuesFrom } from '../context.js';
import type { ChunkStep } from '../definition.js';
import { exportFileOf, wouldReplaceExport } from './export-name.js';
import { unmetFor } from '../scheduling/needs.js';
import { handlePage, sizerFor } from './run-partition.js';
import { sourceOf, storedPartitioning } from './partitioning.js';
import { planChangeRefusal, stepsOfRun, stepsThatResume } from '../planning/pinned-plan.js';
import type { StepsRequest } from '../planning/request.js';

const LONGEST_WAIT_MS = 10_000;
const FIRST_ITEMS = 10;
const MOST_SKIPPED_SHOWN = 1000;

/** The dry run of a batch or a sequence: what a real run would do from its last checkpoint. */
export interface DryRun {
  /** Tells this result from that of a real run. */
  dryRun: true;
  /** The rows that would be read. */
  read: number;
  /** The items that would be written. */
  written: number;
  /** The items that would be set aside. */
  skipped: number;
  /** Calls of `effect` that would be made. */
  effects: number;
  /** The first 10 items. */
  firstItems: unknown[];
  /** The first 1,000 items that would be set aside. */
  setAside: { step: string; item: string; reason: string }[];
  /** What was left out, such as a task or a run that has already finished. */
  notes: string[];
  /** What a real run would warn of. */
  warnings: string[];
}

async function dryRunStep(
  tx: Transaction,
  context: StepContext<ChunkStep>,
  resumes: boolean,
  report: DryRun,
  signal: AbortSignal,
): Promise<void> {
  const { run, step } = context;
  const source = sourceOf(context);
  const isLane = and(eq(checkpoints.runId, run.id), eq(checkpoints.step, step.name), eq(checkpoints.purpose, 'rows'));
  const lanes = resumes ? await tx.select().from(checkpoints).where(isLane) : [];
  const plan = (resumes ? await storedPartitioning(context) : undefined) ?? (await source.plan(tx));
  report.warnings.push(...plan.warnings);
  let allowance = step.skipLimit - (await countUnresolved(tx, run.id, step.name));

  for (const part of plan.ends.keys()) {
    const lane = { reader: source.open(plan, part, false), sizer: sizerFor(step) };
    let at: { position: string | null; chunkSize: number | null; done: boolean } = lanes.find(
      (checkpoint) => checkpoint.part === part,
    ) ?? { position: null, chunkSize: null, done: false };
    try {
      while (!at.done) {
        const giveUpAt = performance.now() + LONGEST_WAIT_MS;
        const waiting = { signal, isOver: () => performance.now() > giveUpAt };
        if ((await lane.reader.prepare?.(at.position, waiting)) === false)
          throw new Failure(
            'blocked',
            'The API asks for a long wait, and a dry run would hold its locks meanwhile; try it later',
          );
        const page = await handlePage(context, lane, at, {
          tx,
          signal,
          stopwatch: new Stopwatch(),
          allowance,
        });
        // The chunk has made all constraints immediate, which in a real run its commit would have undone.
        await tx.execute(sql`set constraints all deferred`);
        const { items } = page.output;
        allowance -= page.setAside.length;
        report.read += page.rows;
        report.written += items.length;
        report.skipped += page.setAside.length;
        report.effects += step.effect ? items.length : 0;
        report.firstItems.push(...items.slice(0, FIRST_ITEMS - report.firstItems.length));
        const shown = page.setAside.slice(0, MOST_SKIPPED_SHOWN - report.setAside.length);
        report.setAside.push(...shown.map(({ item, reason }) => ({ step: step.name, item, reason })));
        at = { ...page, chunkSize: page.nextSize ?? null };
      }
    } finally {
      await lane.reader.close();
    }
  }
  if (step.export) report.notes.push(`${exportFileOf(context, step.export).name} would be written`);
}

/** Runs everything in one transaction, so that later chunks see the writes of earlier ones, and rolls that back. */
export async function dryRun(context: StepsContext, request: StepsRequest, signal: AbortSignal): Promise<DryRun> {
  const { db, job } = context;
  const report: DryRun = {
    dryRun: true,
    read: 0,
    written: 0,
    skipped: 0,
    effects: 0,
    firstItems: [],
    setAside: [],
    notes: [],
    warnings: [],
  };

  /** Returns the run's key. */
  async function dryRunOne(tx: Transaction, chosen: ChosenRun): Promise<string> {
    const resumed =
      'run' in chosen && !(await startsOver(context, chosen, request)) ? withRequestedParams(chosen) : undefined;
    const slot = 'run' in chosen ? slotOf(chosen.run) : { ...chosen.slot, params: {} };
    const { key, date, from, to } = slot;
    const runSlot = {
      key,
      date,
      from,
      to,
      params: chosen.paramsToStore ? valuesFrom(chosen.paramsToStore.values) : slot.params,
    };
    if (resumed?.state === 'finished') {
      report.notes.push(`Run ${key} has finished, so nothing would be done without --again`);
      return key;
    }
    const refusal = resumed && (await planChangeRefusal(context, resumed));
    if (refusal) throw refusal;
    if (resumed) report.notes.push(`Run ${key} would resume`);
    const unmet = !resumed && (await unmetFor(context, runSlot));
    if (unmet) report.warnings.push(unmet);
    const params =
      'run' in chosen
        ? paramsOf(chosen.run)
        : {
            isNamed: request.slots.length > 0,
            exportsUnderKey: await wouldReplaceExport(context, { ...chosen.slot, ...runSlot }),
          };
    const runContext = { db, job, params, slot: runSlot, run: resumed ?? { id: 0, revision: 0 } };
    const resuming = resumed ? await stepsThatResume(tx, context, resumed) : [];
    for (const step of resumed ? stepsOfRun(job, resumed) : job.steps) {
      if (step.kind === 'task') report.notes.push(`The task ${step.name} was not run`);
      else await dryRunStep(tx, { ...runContext, step }, resuming.includes(step.name), report, signal);
    }
    return key;
  }

  async function dryRunAll(tx: Transaction): Promise<void> {
    const progress: Required<Progress> = { done: [], assumed: [] };
    for (let chosen; !chosen?.isLast && (chosen = await chooseWithParams(context, request, progress));) {
      progress.done.push(await dryRunOne(tx, chosen));
      if ('slot' in chosen && chosen.slot.timing) progress.assumed.push({ ...chosen.slot, timing: chosen.slot.timing });
    }
    tx.rollback();
  }

  await transaction(db, dryRunAll, { signal }).catch((error: unknown) => {
    if (!(error instanceof TransactionRollbackError)) throw error;
  });
  return report;
}
