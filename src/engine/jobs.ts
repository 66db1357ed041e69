// The table `jobs`: each job's id, lock, pause flag and the state of its schedule.
import { and, asc, eq, isNull, sql } from 'drizzle-orm';
import { type Database, onlyRow, type Queryable } from '../db/database.js';
import { runs } from '../db/schema/runs.js';
import { type Execution, jobs } from '../db/schema/jobs.js';

export type StoredJob = typeof jobs.$inferSelect;

export async function findJob(db: Queryable, app: string, name: string): Promise<StoredJob | undefined> {
  const [job] = await db
    .select()
    .from(jobs)
    .where(and(eq(jobs.app, app), eq(jobs.name, name)));
  return job;
}

export async function findJobId(db: Queryable, app: string, name: string): Promise<number | undefined> {
  return (await findJob(db, app, name))?.id;
}

/**
 * Returns the job's id, and creates or revives its row if need be. It reads first, as an upsert would use up an id each
 * time.
 */
export async function registerJob(db: Queryable, job: { app: string; name: string; kind: string }): Promise<number> {
  const { app, name, kind } = job;
  const existing = await findJob(db, app, name);
  if (existing?.kind === kind && !existing.retired) return existing.id;
  const saved = await db
    .insert(jobs)
    .values({ app, name, kind })
    .onConflictDoUpdate({ target: [jobs.app, jobs.name], set: { kind, retired: null } })
    .returning({ id: jobs.id });
  return onlyRow(saved).id;
}

/** The instants that say which of a job's slots are owed. */
export interface ScheduleState {
  /** When the schedule began. */
  since: Date;
  /** Slots after this are owed, unless a run covers them. */
  owedAfter: Date;
}

/** The state of a job's schedule. Undefined until a worker or an undated `daybreak run` has begun it. */
export async function scheduleStateOf(db: Queryable, jobId: number): Promise<ScheduleState | undefined> {
  const [stored] = await db.select().from(jobs).where(eq(jobs.id, jobId));
  const since = stored?.scheduledSince;
  return since ? { since, owedAfter: new Date(Math.max(+since, Number(stored.lastSlot))) } : undefined;
}

/**
 * As `scheduleStateOf`, for the overdue check. A job that is only ever run with a date has no state, so its schedule is
 * taken to have begun with its first run.
 */
export async function expectedScheduleOf(db: Queryable, jobId: number): Promise<ScheduleState | undefined> {
  const begun = await scheduleStateOf(db, jobId);
  if (begun) return begun;
  const [first] = await db
    .select({ at: runs.startedAt })
    .from(runs)
    .where(eq(runs.jobId, jobId))
    .orderBy(asc(runs.startedAt))
    .limit(1);
  return first && { since: first.at, owedAfter: first.at };
}

/** Begins the job's schedule, unless it has begun already. */
export async function beginSchedule(db: Queryable, jobId: number, since = new Date()): Promise<ScheduleState> {
  await db
    .update(jobs)
    .set({ scheduledSince: since })
    .where(and(eq(jobs.id, jobId), isNull(jobs.scheduledSince)));
  return (await scheduleStateOf(db, jobId)) ?? { since, owedAfter: since };
}

/** Records that no slot up to this one is owed any more. */
export async function markSlotPassed(db: Queryable, jobId: number, slot: Date): Promise<void> {
  await db
    .update(jobs)
    .set({ lastSlot: sql`greatest(${jobs.lastSlot}, ${slot.toISOString()}::timestamptz)` })
    .where(eq(jobs.id, jobId));
}

/**
 * Tries to take the job's lock, which keeps two of its runs from overlapping, whatever ids their workflows have. The
 * lock is never released: it lapses when its workflow closes, so one that is terminated or lost cannot leave the job
 * locked.
 */
export async function acquireLock(
  db: Database,
  jobId: number,
  execution: Execution,
  isOpen: (holder: Execution) => Promise<boolean>,
): Promise<boolean> {
  const { holder } = onlyRow(await db.select({ holder: jobs.lockedBy }).from(jobs).where(eq(jobs.id, jobId)));
  if (holder?.runId === execution.runId) return true;
  // Temporal has at most one open workflow under an id, so a holder with ours has closed or continued as us.
  if (holder && holder.workflowId !== execution.workflowId && (await isOpen(holder))) return false;
  const taken = await db
    .update(jobs)
    .set({ lockedBy: execution })
    .where(and(eq(jobs.id, jobId), sql`${jobs.lockedBy} ->> 'runId' is not distinct from ${holder?.runId ?? null}`))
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

/** Locks the job's row until the transaction ends. This is not the lock of `acquireLock`, which a workflow holds. */
export async function lockJobRow(tx: Queryable, jobId: number): Promise<void> {
  await tx.select({ id: jobs.id }).from(jobs).where(eq(jobs.id, jobId)).for('no key update');
}

export async function isPaused(db: Queryable, jobId: number): Promise<boolean> {
  return onlyRow(await db.select({ paused: jobs.paused }).from(jobs).where(eq(jobs.id, jobId))).paused;
}

export async function setPausedFlag(db: Queryable, jobId: number, paused: boolean): Promise<void> {
  await db.update(jobs).set({ paused }).where(eq(jobs.id, jobId));
}
