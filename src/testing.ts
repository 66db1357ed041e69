import { randomUUID } from 'node:crypto';
import { messageOf, Refusal } from './base/errors.js';
import type { JobContext } from './batch/context.js';
import { beginNextRun, type SlotsProgress } from './batch/next-run.js';
import { completeRun, planStages, runPart, type RunResult } from './batch/steps.js';
import { jobNamed, resolveApp } from './config/app.js';
import type { Config, JobDefinition } from './config/define.js';
import { poolSizeFor } from './config/pool-size.js';
import type { RunOptions } from './service/launch.js';
import { type Database, openDatabase } from './db/database.js';
import { isTransient } from './db/faults.js';
import { migrate } from './db/migrate.js';
import type { Caller } from './engine/caller.js';
import type { Slice } from './engine/chunks.js';
import { registerJob } from './engine/jobs.js';
import { createRun, emptyRun, endRun } from './engine/runs.js';
import { checkExpireJob } from './expire/check.js';
import type { ExpireJob } from './expire/definition.js';
import { wakeSetAside } from './expire/failing-rows.js';
import { makeOutbox } from './expire/outbox.js';
import { completeSweep, type ExpireResult, sweepUntilClear } from './expire/sweep-run.js';
import type { ReconcileContext } from './reconcile/context.js';
import { matchDay } from './reconcile/match/match-day.js';
import { beginDay, type DaysProgress } from './reconcile/plan/begin-day.js';
import { publishDay } from './reconcile/publish/publish-day.js';
import { readSides } from './reconcile/read/read-sides.js';
import type { ReconcileResult } from './reconcile/results/outcome.js';

const TRIES_AFTER_PASSING_FAULTS = 5;

export interface TestOptions extends RunOptions {
  /** The test database. It is never taken from the environment, which might name a real one. */
  databaseUrl: string;
  /** The folder that file names start from. The default is the working folder. */
  root?: string;
  /** Throws `Crashed` at this call's nth chunk, counting from 1. Calling `runJob` again resumes the run. */
  crashAt?: { chunk: number; when?: 'before-commit' | 'after-commit' };
  /** Tries again what the run has set aside. */
  retry?: boolean;
  forgetMissing?: boolean;
}

export class Crashed extends Error {
  override name = 'Crashed';
}

function sliceFor(db: Slice['db'], { chunk, when = 'before-commit' }: NonNullable<TestOptions['crashAt']>): Slice {
  let commits = 0;
  const crashIfDue = (moment: typeof when, part: number): void => {
    if (part >= 0 && moment === when && ++commits === chunk) throw new Crashed(`Crashed at chunk ${chunk}, ${when}`);
  };
  return {
    db,
    signal: new AbortController().signal,
    isOver: () => false,
    beforeCommit: ({ part }) => crashIfDue('before-commit', part),
    onCommit: ({ part }) => crashIfDue('after-commit', part),
  };
}

/** What a workflow does for an activity, without the pauses. */
async function toEnd(work: () => Promise<boolean>): Promise<void> {
  for (let faults = 0; ;) {
    try {
      if (await work()) return;
    } catch (error) {
      if (!isTransient(error) || ++faults > TRIES_AFTER_PASSING_FAULTS) throw error;
    }
  }
}

/** What a workflow does when a run fails. */
async function recordingFailure<Result>(db: Database, runId: number, work: () => Promise<Result>): Promise<Result> {
  try {
    return await work();
  } catch (error) {
    await endRun(db, runId, error instanceof Refusal ? 'refused' : 'failed', messageOf(error));
    throw error;
  }
}

function newCaller(): Caller {
  return { execution: { workflowId: 'test', runId: randomUUID() }, acquireLock: async () => true };
}

/** A millisecond on, so that a run which has only just ended counts as earlier. */
function startTime(): number {
  return Date.now() + 1;
}

async function runSteps(slice: Slice, context: JobContext, input: object): Promise<RunResult> {
  const { db, job } = context;
  const caller = newCaller();
  const progress: SlotsProgress = { startedAt: startTime(), done: [], skipped: 0 };
  for (;;) {
    const next = await beginNextRun(context, caller, input, progress);
    if (!('key' in next)) throw new Refusal('bad-request', `${job.name} has nothing set aside to retry`);
    const result =
      next.next === 'finished'
        ? next.result
        : await recordingFailure(db, next.runId, async () => {
            for (const { name, stages } of next.steps) {
              for (const part of (stages ?? (await planStages(slice, job, next.runId, name))).flat()) {
                const work = (): Promise<boolean> => runPart(slice, job, next.runId, part);
                await (part.task ? work() : toEnd(work));
              }
            }
            return completeRun(context, next.runId);
          });
    if (next.isLast) return result;
    progress.done.push(next.key);
  }
}

async function runDays(slice: Slice, context: ReconcileContext, input: object): Promise<ReconcileResult | undefined> {
  const { db, job } = context;
  const caller = newCaller();
  const progress: DaysProgress = { startedAt: startTime(), computed: [] };
  for (;;) {
    const next = await beginDay(context, caller, input, progress);
    if (next.next !== 'day') return next.next === 'end' ? next.result : undefined;
    const { runId, date, optional } = next;
    try {
      await recordingFailure(db, runId, async () => {
        await toEnd(() => readSides(slice, job, runId));
        await toEnd(() => matchDay(slice, job, runId));
        await publishDay(slice, job, runId);
      });
      progress.computed.push((progress.after = date));
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      await emptyRun(db, runId, 'refused');
      if (!optional) throw error;
    }
  }
}

async function runSweep(
  slice: Slice,
  job: ExpireJob,
  jobId: number,
  { retry }: { retry?: boolean },
): Promise<ExpireResult> {
  const { db } = slice;
  await checkExpireJob(db, job);
  const context = { db, job, jobId, outbox: await makeOutbox(db, job, jobId) };
  if (retry) await wakeSetAside(context);
  const runId = await createRun(db, { jobId, key: randomUUID(), fingerprint: '', execution: newCaller().execution }, 1);
  await toEnd(() => sweepUntilClear(slice, context, runId, () => undefined));
  return completeSweep(context, runId);
}

type ResultOf<Definition> =
  Definition extends JobDefinition<'reconcile'>
    ? ReconcileResult
    : Definition extends JobDefinition<'expire'>
      ? ExpireResult
      : RunResult;

/**
 * Runs a job to its end in this process, with the real engine and no Temporal. Partitions run one after another, a
 * task gets one try, and errors are thrown as they are.
 */
export async function runJob<Given extends Config, Name extends keyof Given['jobs'] & string>(
  config: Given,
  name: Name,
  { databaseUrl, root = process.cwd(), crashAt = { chunk: 0 }, ...input }: TestOptions,
): Promise<ResultOf<Given['jobs'][Name]>> {
  const app = resolveApp(config, root, 'The config');
  const job = jobNamed(app, name);
  if (!databaseUrl) throw new Refusal('bad-request', 'runJob needs the `databaseUrl` of a test database');
  const db = await openDatabase(databaseUrl, poolSizeFor([job]), app.casing);
  try {
    await migrate(db);
    const jobId = await registerJob(db, job);
    const slice = sliceFor(db, crashAt);
    if (job.kind === 'expire') return (await runSweep(slice, job, jobId, input)) as never;
    const result = await (job.kind === 'reconcile'
      ? runDays(slice, { db, job, jobId }, input)
      : runSteps(slice, { db, job, jobId }, input));
    return result as never;
  } finally {
    await db.$client.end();
  }
}
