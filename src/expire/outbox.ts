import { and, eq, sql } from 'drizzle-orm';
import { type Database, only, type Queryable } from '../db/database.js';
import { checkpoints, jobs, runs } from '../db/schema/runs.js';
import { Refusal } from '../base/errors.js';
import type { ExpireJob } from './definition.js';

/** The key of a job's standing run, which does not end. */
export const WATCH = 'watch';
export const EXPIRE_STEP = 'expire';

/** Where a job keeps its queued effects and the rows that it has set aside, whoever expired them. */
export interface Outbox {
  runId: number;
  checkpointId: number;
}

export interface ExpireContext {
  db: Database;
  job: ExpireJob;
  jobId: number;
  outbox: Outbox;
}

export async function findOutbox(db: Queryable, { app, name }: ExpireJob): Promise<Outbox | undefined> {
  const [outbox] = await db
    .select({ runId: runs.id, checkpointId: checkpoints.id })
    .from(jobs)
    .innerJoin(runs, and(eq(runs.jobId, jobs.id), eq(runs.key, WATCH)))
    .innerJoin(checkpoints, and(eq(checkpoints.runId, runs.id), eq(checkpoints.part, 0)))
    .where(and(eq(jobs.app, app), eq(jobs.name, name)));
  return outbox;
}

export async function requireOutbox(db: Queryable, job: ExpireJob): Promise<Outbox> {
  const outbox = await findOutbox(db, job);
  if (!outbox)
    throw new Refusal(
      'bad-request',
      `${job.name} has an \`effect\`, which needs a worker to have run once on this database; run \`daybreak run ${job.name}\``,
    );
  return outbox;
}

export async function makeOutbox(db: Queryable, job: ExpireJob, jobId: number): Promise<Outbox> {
  const execution = { workflowId: '', runId: '' };
  // Cancelled is how a run that nobody is working on, and that needs no attention, is stored.
  const saved = await db
    .insert(runs)
    .values({ jobId, key: WATCH, revision: 1, state: 'cancelled', fingerprint: '', execution })
    .onConflictDoUpdate({ target: [runs.jobId, runs.key, runs.revision], set: { key: sql`excluded.key` } })
    .returning({ id: runs.id });
  if (!(await findOutbox(db, job)))
    await db
      .insert(checkpoints)
      .values({ runId: only(saved).id, step: EXPIRE_STEP, part: 0 })
      .onConflictDoNothing();
  return requireOutbox(db, job);
}
