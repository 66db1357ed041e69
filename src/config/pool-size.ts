import type { StepsJob } from '../batch/definition.js';
import type { ReconcileJob } from '../reconcile/definition.js';

/** For the command itself: its progress bar, a listing. */
const SPARE_CONNECTIONS = 2;
/** One for the chunk's transaction, and one that reads ahead, does a second lane's work or keeps the books. */
const CONNECTIONS_FOR_AN_ACTIVITY = 2;

/** How many of a job's activities one worker runs at a time. */
export function activitySlotsOf(job: ReconcileJob | StepsJob): number {
  if (job.kind === 'reconcile') return 2;
  const partitioned = job.steps.flatMap((step) =>
    step.kind === 'batch' && step.partitions > 1 ? Math.min(step.partitions, step.concurrency) : [],
  );
  return partitioned.length ? Math.max(...partitioned) : 2;
}

/** Enough that no activity ever waits for a connection that another holds. They are opened only as they are needed. */
export function poolSizeFor(jobs: (ReconcileJob | StepsJob)[]): number {
  return jobs.reduce((count, job) => count + activitySlotsOf(job) * CONNECTIONS_FOR_AN_ACTIVITY, SPARE_CONNECTIONS);
}
