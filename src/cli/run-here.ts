import type { Launch } from '../service/launch.js';
import type { Session } from '../runtime/session.js';
import { runToEnd } from '../service/start-run.js';
import { startWorkers } from '../runtime/workers.js';
import { prepareSchema } from '../db/migrate.js';
import { registerJob } from '../engine/jobs.js';
import { findRun, latestRevision } from '../engine/runs.js';
import { stepFiguresOf } from '../engine/step-figures.js';
import { Failure } from '../base/errors.js';
import { createLogger } from '../base/log.js';
import type { Invocation } from './invocation.js';
import { isUnattended } from './output.js';
import { showProgress } from './progress-bar.js';

export interface Ran<Result> {
  result: Result;
  /** Rows that earlier attempts had already stored. */
  resumedAfter: number;
}

async function storedSoFar({ db }: Session, jobId: number, { job, keys }: Launch): Promise<Map<number, number>> {
  const stored = new Map<number, number>();
  for (const key of keys) {
    const run = await latestRevision(db, jobId, key);
    if (!run || run.state === 'finished') continue;
    const reading = (await stepFiguresOf(db, run.id)).filter(
      ({ step }) => job.kind !== 'reconcile' || step.startsWith('read '),
    );
    stored.set(
      run.id,
      reading.reduce((count, { rows }) => count + rows, 0),
    );
  }
  return stored;
}

/** Runs a job to its end with a worker in this process, which takes no other job's work. */
export async function runHere<Result>(
  invocation: Invocation,
  session: Session,
  launch: Launch,
  mayMigrate: boolean,
): Promise<Ran<Result>> {
  const { db } = session;
  await prepareSchema(db, mayMigrate);
  const jobId = await registerJob(db, launch.job);
  const stored = await storedSoFar(session, jobId, launch);

  const worker = await startWorkers(session, [launch.job], {
    log: createLogger(isUnattended() ? 'info' : 'silent'),
    isLongRunning: false,
  });
  invocation.defer(worker.stop);
  const hideProgress = showProgress(db, jobId);
  invocation.defer(hideProgress);
  const input = { ...launch.input, definition: session.app.definitions?.[launch.job.name] };
  const workerLost = worker.stopped.then(() =>
    Promise.reject(new Failure('bad-request', 'The worker stopped; running this again resumes the run')),
  );
  const result = await Promise.race([
    runToEnd<Result>(session, { ...launch, input }, { quotesData: !isUnattended() }),
    workerLost,
  ]);
  hideProgress();

  // A run whose files had changed since was thrown away, not resumed.
  let resumedAfter = 0;
  for (const [runId, rows] of stored) if ((await findRun(db, runId))?.state === 'finished') resumedAfter += rows;
  return { result, resumedAfter };
}
