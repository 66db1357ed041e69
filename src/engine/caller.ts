import { eq } from 'drizzle-orm';
import type { Queryable } from '../db/database.js';
import { type Execution, runs } from '../db/schema/runs.js';
import { Refusal } from '../base/errors.js';

/** Whoever asks for a run to begin: a workflow through some worker, or a test. */
export interface Caller {
  execution: Execution;
  /** Whether the job's lock is now the caller's. */
  acquireLock: () => Promise<boolean>;
  /** The version of the job that the worker has loaded, if it came from a config file. */
  definition?: string;
}

/** `daybreak run` shares its task queue with workers, which may have loaded the config before it was edited. */
export function requireSameDefinition(loaded: string | undefined, wanted: string | null | undefined): void {
  if (!loaded || !wanted || loaded === wanted) return;
  throw new Refusal(
    'job-code',
    'A worker that has loaded another version of this job took the run; restart that worker, then run this again',
  );
}

/** Keeps workers with any other version of the job off the run. */
export async function claimRun(db: Queryable, runId: number, definition: string | undefined): Promise<void> {
  await db
    .update(runs)
    .set({ definition: definition ?? null })
    .where(eq(runs.id, runId));
}
