import { and, desc, eq, ne, sql } from 'drizzle-orm';
import { type Database, only, type Queryable } from '../db/database.js';
import { checkpoints, type Execution, runs } from '../db/schema/runs.js';
import { briefTransaction, type Transaction } from '../db/transaction.js';
import { endAttemptsOfRun, Superseded } from './fence.js';

const MOST_LISTED = 20;

export type Run = typeof runs.$inferSelect;

export interface NewRun {
  jobId: number;
  key: string;
  fingerprint: string;
  params?: unknown;
  execution: Execution;
}

export async function findRun(db: Queryable, runId: number): Promise<Run | undefined> {
  return (await db.select().from(runs).where(eq(runs.id, runId)))[0];
}

export async function getRun(db: Queryable, runId: number): Promise<Run> {
  const run = await findRun(db, runId);
  if (!run) throw new Superseded();
  return run;
}

/** The highest revision under a key, finished or not. */
export async function latestRevision(db: Queryable, jobId: number, key: string): Promise<Run | undefined> {
  const found = await db
    .select()
    .from(runs)
    .where(and(eq(runs.jobId, jobId), eq(runs.key, key)))
    .orderBy(desc(runs.revision))
    .limit(1);
  return found[0];
}

/** Runs that are under way or ended badly, newest first. */
export function unfinishedRuns(db: Queryable, jobId: number): Promise<Run[]> {
  return db
    .select()
    .from(runs)
    .where(and(eq(runs.jobId, jobId), ne(runs.state, 'finished')))
    .orderBy(desc(runs.startedAt))
    .limit(MOST_LISTED);
}

/** Deletes an unfinished run with everything that it stored. */
export async function discardRun(tx: Transaction, runId: number): Promise<void> {
  await endAttemptsOfRun(tx, runId);
  await tx.delete(runs).where(and(eq(runs.id, runId), ne(runs.state, 'finished')));
}

/**
 * Resumes the key's unfinished revision if its fingerprint still holds, and otherwise begins one. The caller holds the
 * job's turn.
 */
export async function openRun(tx: Transaction, run: NewRun): Promise<{ runId: number; resumed: boolean }> {
  const latest = await latestRevision(tx, run.jobId, run.key);
  const unfinished = latest?.state === 'finished' ? undefined : latest;
  if (unfinished && unfinished.state !== 'refused' && unfinished.fingerprint === run.fingerprint) {
    await tx
      .update(runs)
      .set({ state: 'running', execution: run.execution, endedAt: null, error: null })
      .where(and(eq(runs.id, unfinished.id), ne(runs.state, 'finished')));
    return { runId: unfinished.id, resumed: true };
  }
  if (unfinished) await discardRun(tx, unfinished.id);
  const revision = unfinished?.revision ?? (latest?.revision ?? 0) + 1;
  const created = await tx
    .insert(runs)
    .values({ ...run, revision, state: 'running' })
    .returning({ id: runs.id });
  return { runId: only(created).id, resumed: false };
}

export async function finishRun(tx: Queryable, runId: number, result: unknown): Promise<void> {
  await tx
    .update(runs)
    .set({ state: 'finished', result, error: null, endedAt: sql`now()` })
    .where(and(eq(runs.id, runId), ne(runs.state, 'finished')));
}

/** Keeps the full text of an error, which may quote data and so cannot travel through Temporal. */
export async function noteError(db: Queryable, runId: number, error: string): Promise<void> {
  await db
    .update(runs)
    .set({ error: error.replaceAll('\0', '') })
    .where(and(eq(runs.id, runId), eq(runs.state, 'running')));
}

export async function failRun(db: Queryable, runId: number, error: string): Promise<void> {
  await db
    .update(runs)
    .set({ state: 'failed', error: sql`coalesce(${runs.error}, ${error})`, endedAt: sql`now()` })
    .where(and(eq(runs.id, runId), eq(runs.state, 'running')));
}

/** Leaves only the record that the run was refused, and why. Deleting the run is what deletes all that it stored. */
export async function refuseRun(db: Database, runId: number, error: string): Promise<void> {
  await briefTransaction(db, async (tx) => {
    const run = await findRun(tx, runId);
    if (run?.state !== 'running') return;
    await discardRun(tx, runId);
    await tx
      .insert(runs)
      .overridingSystemValue()
      .values({ ...run, state: 'refused', error: run.error ?? error, endedAt: sql`now()` });
  });
}

export interface StepProgress {
  step: string;
  rows: number;
  expected: number | null;
  done: boolean;
}

export function progressOf(db: Queryable, runId: number): Promise<StepProgress[]> {
  return db
    .select({
      step: checkpoints.step,
      rows: sql`sum(${checkpoints.rows})`.mapWith(Number),
      expected: sql<number | null>`sum(${checkpoints.expected})::float8`,
      done: sql<boolean>`bool_and(${checkpoints.done})`,
    })
    .from(checkpoints)
    .where(eq(checkpoints.runId, runId))
    .groupBy(checkpoints.step)
    .orderBy(sql`min(${checkpoints.id})`);
}
