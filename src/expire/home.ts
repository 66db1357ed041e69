import { and, eq, sql } from 'drizzle-orm';
import { type Database, only, type Queryable } from '../db/database.js';
import { checkpoints, jobs, runs } from '../db/schema/runs.js';
import { Refusal } from '../base/errors.js';
import type { ExpireJob } from './definition.js';

/** The key of a job's standing run, which does not end. */
export const WATCH = 'watch';
export const EXPIRE_STEP = 'expire';

/** Where a job keeps its queued effects and the rows that it has set aside, whoever expired them. */
export interface Home {
  runId: number;
  checkpointId: number;
}

export interface ExpireContext {
  db: Database;
  job: ExpireJob;
  jobId: number;
  home: Home;
}

export async function findHome(db: Queryable, { app, name }: ExpireJob): Promise<Home | undefined> {
  const [home] = await db
    .select({ runId: runs.id, checkpointId: checkpoints.id })
    .from(jobs)
    .innerJoin(runs, and(eq(runs.jobId, jobs.id), eq(runs.key, WATCH)))
    .innerJoin(checkpoints, and(eq(checkpoints.runId, runs.id), eq(checkpoints.part, 0)))
    .where(and(eq(jobs.app, app), eq(jobs.name, name)));
  return home;
}

export async function requireHome(db: Queryable, job: ExpireJob): Promise<Home> {
  const home = await findHome(db, job);
  if (!home)
    throw new Refusal(
      `${job.name} has an \`effect\`, which needs a worker to have run once on this database; run \`daybreak run ${job.name}\``,
    );
  return home;
}

export async function makeHome(db: Queryable, job: ExpireJob, jobId: number): Promise<Home> {
  const execution = { workflowId: '', runId: '' };
  // Cancelled is how a run that nobody is working on, and that needs no attention, is stored.
  const saved = await db
    .insert(runs)
    .values({ jobId, key: WATCH, revision: 1, state: 'cancelled', fingerprint: '', execution })
    .onConflictDoUpdate({ target: [runs.jobId, runs.key, runs.revision], set: { key: sql`excluded.key` } })
    .returning({ id: runs.id });
  if (!(await findHome(db, job)))
    await db
      .insert(checkpoints)
      .values({ runId: only(saved).id, step: EXPIRE_STEP, part: 0 })
      .onConflictDoNothing();
  return requireHome(db, job);
}
