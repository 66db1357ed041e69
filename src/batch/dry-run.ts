import { and, eq, sql, TransactionRollbackError } from 'drizzle-orm';
import { checkpoints } from '../db/schema/runs.js';
import { type Transaction, transaction } from '../db/transaction.js';
import { latestRevision } from '../engine/runs.js';
import { countUnresolved } from '../engine/set-aside.js';
import { Stopwatch } from '../engine/stopwatch.js';
import { fitWindow, slotsToRun, startsOver } from './begin-run.js';
import { fileOf, type JobContext, slotOf, type StepContext } from './context.js';
import type { ChunkStep } from './definition.js';
import { handlePage, sizerFor } from './partition.js';
import type { AskedRuns } from './request.js';
import { requireSamePaging, sourceOf, storedPlan } from './step-plan.js';

const FIRST_ITEMS = 10;
const MOST_SKIPPED_SHOWN = 1000;

/** What a real run would do from where it stands now. */
export interface DryRun {
  dryRun: true;
  read: number;
  written: number;
  skipped: number;
  /** Calls of `effect` that would be made. */
  effects: number;
  firstItems: unknown[];
  setAside: { step: string; item: string; reason: string }[];
  /** What was left out, such as a task or a run that has already finished. */
  notes: string[];
  warnings: string[];
}

async function rehearseStep(
  tx: Transaction,
  context: StepContext<ChunkStep>,
  report: DryRun,
  signal: AbortSignal,
): Promise<void> {
  const { run, step } = context;
  const source = sourceOf(context);
  const plan = (await storedPlan(context)) ?? (await source.plan(tx));
  requireSamePaging(context, plan, source);
  report.warnings.push(...plan.warnings);
  const lanes = await tx
    .select()
    .from(checkpoints)
    .where(and(eq(checkpoints.runId, run.id), eq(checkpoints.step, step.name)));
  let allowance = step.skipLimit - (await countUnresolved(tx, run.id, step.name));

  for (const part of plan.ends.keys()) {
    const lane = { reader: source.open(plan, part, false), sizer: sizerFor(step) };
    let at: { position: string | null; chunkSize: number | null; done: boolean } = lanes.find(
      (one) => one.part === part,
    ) ?? { position: null, chunkSize: null, done: false };
    try {
      while (!at.done) {
        const page = await handlePage(context, lane, at, {
          tx,
          signal,
          stopwatch: new Stopwatch(),
          allowance,
        });
        // The chunk has had its constraints checked at once, which in a real run its commit would have undone.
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
  if (step.export) report.notes.push(`${fileOf(context, step.export.file).name} would be written`);
}

/** Runs everything in one transaction, so that later chunks see the writes of earlier ones, and rolls that back. */
export async function dryRun(context: JobContext, request: AskedRuns, signal: AbortSignal): Promise<DryRun> {
  const { db, job, jobId } = context;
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

  async function rehearse(tx: Transaction): Promise<void> {
    for (const asked of await slotsToRun(context, request)) {
      const latest = await latestRevision(db, jobId, asked.key);
      const resumed = latest && !startsOver(latest, request.again ? new Date(8.64e15) : undefined) ? latest : undefined;
      const slot = latest ? slotOf(latest) : await fitWindow(context, asked, request);
      if (resumed)
        report.notes.push(
          `Run ${slot.key} ${resumed.state === 'finished' ? 'has finished, so nothing would be done without --again' : 'would resume'}`,
        );
      if (resumed?.state === 'finished') continue;
      for (const step of job.steps) {
        if (step.kind === 'task') report.notes.push(`The task ${step.name} was not run`);
        else await rehearseStep(tx, { db, job, step, slot, run: resumed ?? { id: 0, revision: 0 } }, report, signal);
      }
    }
    tx.rollback();
  }

  await transaction(db, rehearse, { signal }).catch((error: unknown) => {
    if (!(error instanceof TransactionRollbackError)) throw error;
  });
  return report;
}
