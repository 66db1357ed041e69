import type { Session } from '../control/session.js';
import { type Launch, runToEnd } from '../control/start-run.js';
import { startWorkers } from '../control/workers.js';
import { prepareSchema } from '../db/migrate.js';
import { registerJob } from '../engine/jobs.js';
import { findRun, progressOf, unfinishedRuns } from '../engine/runs.js';
import { Failure } from '../errors.js';
import { createLogger } from '../log.js';
import type { ReconcileResult } from '../reconcile/outcome.js';
import type { Invocation } from './invocation.js';
import { showProgress } from './progress-bar.js';

export interface Ran {
  result: ReconcileResult;
  /** Rows that earlier attempts had already stored. */
  resumedAfter: number;
}

async function storedSoFar({ db }: Session, jobId: number, keys: string[]): Promise<Map<number, number>> {
  const stored = new Map<number, number>();
  for (const run of (await unfinishedRuns(db, jobId)).filter(({ key }) => keys.includes(key))) {
    const reading = (await progressOf(db, run.id)).filter(({ step }) => step.startsWith('read '));
    stored.set(
      run.id,
      reading.reduce((count, { rows }) => count + rows, 0),
    );
  }
  return stored;
}

/** Runs a job to its end with a worker in this process, which takes no other job's work. */
export async function runHere(
  invocation: Invocation,
  session: Session,
  launch: Launch,
  mayMigrate: boolean,
): Promise<Ran> {
  const { db } = session;
  await prepareSchema(db, mayMigrate);
  const jobId = await registerJob(db, launch.job);
  const stored = await storedSoFar(session, jobId, launch.keys);

  const worker = await startWorkers(session, [launch.job], createLogger('silent'));
  invocation.defer(worker.stop);
  const hideProgress = showProgress(db, jobId);
  invocation.defer(hideProgress);
  const workerLost = worker.stopped.then(() =>
    Promise.reject(new Failure('The worker stopped; running this again resumes the run')),
  );
  const result = await Promise.race([runToEnd(session, launch), workerLost]);
  hideProgress();

  // A run whose files had changed since was thrown away, not resumed.
  let resumedAfter = 0;
  for (const [runId, rows] of stored) if ((await findRun(db, runId))?.state === 'finished') resumedAfter += rows;
  return { result, resumedAfter };
}
