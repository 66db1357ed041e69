import type { Database } from '../db/database.js';
import type { ReconcileJob } from './definition.js';

export interface ReconcileContext {
  db: Database;
  job: ReconcileJob;
  jobId: number;
}
