// Acts on the run that was chosen: creates it, resumes it, starts it over, or returns its result.
import { eq, sql } from 'drizzle-orm';
import { Refusal } from '../../base/errors.js';
import type { Queryable } from '../../db/database.js';
import { runs } from '../../db/schema/runs.js';
import { type Execution } from '../../db/schema/jobs.js';
import { briefTransaction } from '../../db/transaction.js';
import { fenceOffRun } from '../../engine/fence.js';
import { markSlotPassed } from '../../engine/jobs.js';
import { refuseUnmet } from '../../engine/needs.js';
import { stepFiguresOf } from '../../engine/step-figures.js';
import { createRun, latestRevision, resumeRun, type Run } from '../../engine/runs.js';
import { statIfExists } from '../../base/file-stats.js';
import { type ChosenRun, withRequestedParams } from './chosen-run.js';
import { fileOf, paramsOf, type RunParams, slotOf, type StepsContext, valuesFrom } from '../context.js';
import type { NewSlot } from '../scheduling/due-slots.js';
import { wouldReplaceExport } from '../running/export-name.js';
import { unmetFor } from '../scheduling/needs.js';
import { planChangeRefusal, forgetUnusedPlans, planOfNewRun } from './pinned-plan.js';
import type { StepsRequest } from './request.js';
import type { RunResult } from '../running/steps.js';

/**
 * Whether a request makes a new revision of a run. An unfinished run resumes even under `again`, unless it cannot: it
 * was refused, or its plan has changed. A run that has ended since the request was made already answers it.
 */
export async function startsOver(
  context: StepsContext,
  { run, isCatchUp }: { run: Run; isCatchUp?: boolean },
  { again, now }: StepsRequest,
): Promise<boolean> {
  if (!again || isCatchUp || (run.endedAt ?? run.startedAt) >= now) return false;
  return run.state === 'finished' || run.state === 'refused' || (await planChangeRefusal(context, run)) !== undefined;
}

function saveParams(tx: Queryable, run: Run, changes: Partial<RunParams>): Promise<unknown> {
  return tx
    .update(runs)
    .set({ params: sql`${runs.params} || ${JSON.stringify(changes)}::jsonb` })
    .where(eq(runs.id, run.id));
}

/** The slot's key, with `~2` or more after it if a run with an `--id` has already taken that name. */
async function freeKey(context: StepsContext, key: string, tries = 1): Promise<string> {
  const candidate = tries === 1 ? key : `${key}~${tries}`;
  return (await latestRevision(context.db, context.jobId, candidate)) ? freeKey(context, key, tries + 1) : candidate;
}

async function createFirstRevision(
  context: StepsContext,
  newSlot: NewSlot,
  paramsToStore: Partial<RunParams>,
  execution: Execution,
): Promise<number> {
  const { db, jobId } = context;
  refuseUnmet(context, await unmetFor(context, newSlot));
  const slot = { ...newSlot, key: await freeKey(context, newSlot.key), params: valuesFrom(paramsToStore.values) };
  const { key, date, from, to, timing, isOwed, revision = 1 } = slot;
  const params: RunParams = {
    ...paramsToStore,
    date,
    from: from.toISOString(),
    to: to.toISOString(),
    exportsUnderKey: (await wouldReplaceExport(context, slot)) || undefined,
  };
  const window = timing && { windowFrom: from, windowTo: to, schedule: timing };
  const run = { jobId, key, fingerprint: '', params, plan: planOfNewRun(context, slot), execution, ...window };
  return briefTransaction(db, async (tx) => {
    if (isOwed) await markSlotPassed(tx, jobId, to);
    return createRun(tx, run, revision);
  });
}

/** Starts a run over. The new revision has the window and the parameters of the one that it replaces. */
function createNextRevision(context: StepsContext, run: Run, execution: Execution): Promise<number> {
  const { db, jobId } = context;
  const { key, windowFrom, windowTo, schedule } = run;
  const { retries: _, forgetMissing: __, lostWrites: ___, hasStopped: ____, ...params } = paramsOf(run);
  const plan = planOfNewRun(context, slotOf(run));
  const next = { jobId, key, fingerprint: '', params, plan, windowFrom, windowTo, schedule, execution };
  return createRun(db, next, run.revision + 1);
}

async function reopenForRetry(
  context: StepsContext,
  run: Run,
  { forgetMissing = false }: StepsRequest,
  execution: Execution,
): Promise<void> {
  const change = await planChangeRefusal(context, run);
  if (change) throw change;
  await briefTransaction(context.db, async (tx) => {
    await saveParams(tx, run, { forgetMissing, retries: (paramsOf(run).retries ?? 0) + 1, hasStopped: false });
    await resumeRun(tx, run.id, execution);
  });
}

async function resume(
  context: StepsContext,
  run: Run,
  { forgetMissing = false }: StepsRequest,
  execution: Execution,
): Promise<void> {
  const { db, job } = context;
  if (run.state === 'running') return resumeRun(db, run.id, execution);
  await briefTransaction(db, async (tx) => {
    await fenceOffRun(tx, run.id);
    await forgetUnusedPlans(tx, context, run);
    const { retries, hasStopped = retries === undefined } = paramsOf(run);
    // A sequence that stopped on set-aside items gets past the stop only by retrying them, so one more retry is
    // planned.
    if (job.stopOnSetAside && (await stepFiguresOf(tx, run.id)).some(({ skipped }) => skipped))
      await saveParams(tx, run, { forgetMissing, hasStopped, retries: (retries ?? 0) + 1 });
    await resumeRun(tx, run.id, execution);
  });
}

/**
 * Warns of input files that were written to after their run finished, as it may have read them before they were whole.
 */
async function filesChangedSince({ job }: StepsContext, run: Run): Promise<string[]> {
  const warnings: string[] = [];
  for (const step of job.steps.slice(paramsOf(run).input ? 1 : 0)) {
    const file = step.kind === 'batch' && 'file' in step.read && fileOf({ job, slot: slotOf(run) }, step.read.file);
    if (file && Number((await statIfExists(file.path))?.mtimeMs) > Number(run.endedAt))
      warnings.push(`${file.name} has changed since run ${run.key} read it; --again reads all of it once more`);
  }
  return warnings;
}

/** Begins or resumes a run and returns its id, or returns the result of one that has finished. */
export async function beginRun(
  context: StepsContext,
  chosen: ChosenRun,
  request: StepsRequest,
  execution: Execution,
): Promise<number | RunResult> {
  const { db, job } = context;
  if ('slot' in chosen) {
    const paramsToStore = { ...chosen.paramsToStore, isNamed: request.slots.length > 0 || undefined };
    if (!request.retry) return createFirstRevision(context, chosen.slot, paramsToStore, execution);
    throw new Refusal(
      'bad-request',
      `${job.name} has no run ${chosen.slot.key}; \`daybreak runs ${job.name}\` lists them`,
    );
  }
  const { standsInFor, paramsToStore } = chosen;
  const requested = withRequestedParams(chosen);
  const run = { ...requested, params: { ...paramsOf(requested), standsInFor } };
  if (standsInFor) await saveParams(db, run, { standsInFor });
  if (await startsOver(context, chosen, request)) {
    refuseUnmet(context, await unmetFor(context, slotOf(run)));
    return createNextRevision(context, run, execution);
  }
  // A file that a parameter names may have come under another path this time.
  if (paramsToStore && (run.state !== 'finished' || request.retry)) await saveParams(db, run, paramsToStore);
  const result = run.result as RunResult;
  if (run.state !== 'finished') {
    await resume(context, run, request, execution);
    return run.id;
  }
  if (request.retry && result.skipped > 0 && Number(run.endedAt) < +request.now) {
    await reopenForRetry(context, run, request, execution);
    return run.id;
  }
  return { ...result, job: job.name, warnings: [...result.warnings, ...(await filesChangedSince(context, run))] };
}
