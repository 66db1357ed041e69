import { and, eq, sql } from 'drizzle-orm';
import { type Database, only, type Queryable } from '../db/database.js';
import { type Execution, jobs } from '../db/schema/runs.js';

export async function findJobId(db: Queryable, app: string, name: string): Promise<number | undefined> {
  const [job] = await db
    .select({ id: jobs.id })
    .from(jobs)
    .where(and(eq(jobs.app, app), eq(jobs.name, name)));
  return job?.id;
}

export async function registerJob(db: Queryable, job: { app: string; name: string; kind: string }): Promise<number> {
  const { app, name, kind } = job;
  const saved = await db
    .insert(jobs)
    .values({ app, name, kind })
    .onConflictDoUpdate({ target: [jobs.app, jobs.name], set: { kind } })
    .returning({ id: jobs.id });
  return only(saved).id;
}

/** Starts the job's schedule now unless it has started already, and returns when it did. */
export async function markScheduled(db: Queryable, jobId: number): Promise<Date> {
  const saved = await db
    .update(jobs)
    .set({ scheduledSince: sql`coalesce(${jobs.scheduledSince}, now())` })
    .where(eq(jobs.id, jobId))
    .returning({ since: jobs.scheduledSince });
  return only(saved).since ?? new Date();
}

/** Moves the schedule past a slot, if one is given, and returns the instant after which slots are still owed. */
export async function passSlot(db: Queryable, jobId: number, slot: Date | undefined): Promise<Date> {
  const saved = await db
    .update(jobs)
    .set({
      scheduledSince: sql`coalesce(${jobs.scheduledSince}, now())`,
      lastSlot: sql`greatest(${jobs.lastSlot}, ${slot?.toISOString() ?? null}::timestamptz)`,
    })
    .where(eq(jobs.id, jobId))
    .returning();
  const { lastSlot, scheduledSince } = only(saved);
  return lastSlot ?? scheduledSince ?? new Date();
}

export async function markUnscheduled(db: Queryable, app: string, name: string): Promise<void> {
  await db
    .update(jobs)
    .set({ scheduledSince: null, lastSlot: null })
    .where(and(eq(jobs.app, app), eq(jobs.name, name)));
}

/**
 * Keeps two runs of a job from overlapping, whatever ids their workflows have. The turn is never handed back: it
 * lapses when its workflow closes, so one that is terminated or lost cannot leave the job locked.
 */
export async function acquireLock(
  db: Database,
  jobId: number,
  execution: Execution,
  isOpen: (holder: Execution) => Promise<boolean>,
): Promise<boolean> {
  const { turn } = only(await db.select({ turn: jobs.turn }).from(jobs).where(eq(jobs.id, jobId)));
  if (turn?.runId === execution.runId) return true;
  // Temporal has at most one open workflow under an id, so a holder with ours has closed or continued as us.
  if (turn && turn.workflowId !== execution.workflowId && (await isOpen(turn))) return false;
  const taken = await db
    .update(jobs)
    .set({ turn: execution })
    .where(and(eq(jobs.id, jobId), sql`${jobs.turn} ->> 'runId' is not distinct from ${turn?.runId ?? null}`))
    .returning({ id: jobs.id });
  return taken.length > 0;
}

/** Lets `status` say what a scheduled run is waiting for. */
export async function noteWaiting(db: Queryable, jobId: number, message: string | undefined): Promise<void> {
  await db
    .update(jobs)
    .set({ waiting: message ? { message, at: Date.now() } : null })
    .where(eq(jobs.id, jobId));
}

/** Until the transaction ends. */
export async function lockJob(tx: Queryable, jobId: number): Promise<void> {
  await tx.select({ id: jobs.id }).from(jobs).where(eq(jobs.id, jobId)).for('no key update');
}

export async function isPaused(db: Queryable, jobId: number): Promise<boolean> {
  return only(await db.select({ paused: jobs.paused }).from(jobs).where(eq(jobs.id, jobId))).paused;
}
