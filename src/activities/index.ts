import type { Job } from '../config/app.js';
import type { Kind } from '../config/define.js';
import { expireActivities } from './expire.js';
import type { JobHost } from './host.js';
import { reconcileActivities } from './reconcile.js';
import { runActivities } from './runs.js';
import { stepsActivities } from './steps.js';

const OF_KIND: Record<Kind, (host: never) => object> = {
  reconcile: reconcileActivities,
  expire: expireActivities,
  batch: stepsActivities,
  task: stepsActivities,
  sequence: stepsActivities,
};

/** All that a job's workflows call. */
export function activitiesOf(host: JobHost<Job>): object {
  return { ...runActivities(host), ...OF_KIND[host.job.kind](host as never) };
}
