import type { JobContext } from '../engine/job-kind.js';
import type { ReconcileJob } from './definition.js';

export type ReconcileContext = JobContext<ReconcileJob>;
