import { MATCH_LANES } from '../reconcile/match/match-day.js';
import type { Job } from './app.js';

/** For the command itself: its progress bar, a listing. */
const SPARE_CONNECTIONS = 2;
/** One for the chunk's transaction, and one that reads ahead, does a second lane's work or keeps the books. */
const CONNECTIONS_FOR_AN_ACTIVITY = 2;

/** The run, and a schedule that looks for files. The run takes a connection for each lane of its matching. */
const RECONCILING_AT_ONCE = 2;

/** The watch, and single rows waiting out their last second. Each of those holds one connection, briefly. */
const EXPIRING_AT_ONCE = 8;
/** Its scan, two lanes and the effects. */
const CONNECTIONS_FOR_A_SWEEP = 4;

/** How many of a job's activities one worker runs at a time. */
export function activitySlotsOf(job: Job): number {
  if (job.kind === 'reconcile') return RECONCILING_AT_ONCE;
  if (job.kind === 'expire') return EXPIRING_AT_ONCE;
  const partitioned = job.steps.flatMap((step) =>
    step.kind === 'batch' && step.partitions > 1 ? Math.min(step.partitions, step.concurrency) : [],
  );
  return partitioned.length ? Math.max(...partitioned) : 2;
}

function connectionsOf(job: Job): number {
  if (job.kind === 'reconcile') return MATCH_LANES + 1;
  if (job.kind === 'expire') return EXPIRING_AT_ONCE + CONNECTIONS_FOR_A_SWEEP;
  return activitySlotsOf(job) * CONNECTIONS_FOR_AN_ACTIVITY;
}

/** Enough that no activity ever waits for a connection that another holds. They are opened only as they are needed. */
export function poolSizeFor(jobs: Job[]): number {
  return jobs.reduce((count, job) => count + connectionsOf(job), SPARE_CONNECTIONS);
}
