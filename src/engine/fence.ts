import { and, eq, type SQL, sql } from 'drizzle-orm';
import pRetry from 'p-retry';
import { type Database, only, type Queryable } from '../db/database.js';
import { isLockTimeout } from '../db/faults.js';
import { checkpoints } from '../db/schema/runs.js';
import { briefTransaction, type Transaction } from '../db/transaction.js';

export type Checkpoint = typeof checkpoints.$inferSelect;

/** One sequence of chunks. The parts of a step may run side by side. */
export interface Lane {
  runId: number;
  step: string;
  part: number;
}

/** A later attempt has taken the work over, and this one must stop. */
export class Superseded extends Error {
  override name = 'Superseded';
  override message = 'A later attempt has taken this work over';
}

// "DAYB". A chunk holds the advisory lock (this, its checkpoint's id) only so that a successor can find its connection.
const LOCK_CLASS = 0x44415942;

const TAKE_OVER_TRIES = 10;

async function endAttempts(db: Queryable, which: SQL | undefined): Promise<void> {
  await db.execute(sql`
    select pg_terminate_backend(pid) from pg_locks
    where locktype = 'advisory' and classid = ${LOCK_CLASS} and objsubid = 2 and pid <> pg_backend_pid()
      and database = (select oid from pg_database where datname = current_database())
      and objid::bigint in (select id from ${checkpoints} where ${which})`);
}

/** Rolls back whatever chunks of a run are still open, such as those of a frozen worker. */
export function endAttemptsOfRun(db: Queryable, runId: number): Promise<void> {
  return endAttempts(db, eq(checkpoints.runId, runId));
}

/** Also keeps every attempt that is still alive from committing anything more. */
export async function fenceOffRun(db: Queryable, runId: number): Promise<void> {
  await endAttemptsOfRun(db, runId);
  await db
    .update(checkpoints)
    .set({ version: sql`${checkpoints.version} + 1` })
    .where(eq(checkpoints.runId, runId));
}

/** Makes the caller the only one who can commit to a lane, and returns where the lane stands. */
export async function takeOver(db: Database, lane: Lane): Promise<Checkpoint> {
  const isLane = and(
    eq(checkpoints.runId, lane.runId),
    eq(checkpoints.step, lane.step),
    eq(checkpoints.part, lane.part),
  );
  const take = (): Promise<Checkpoint> =>
    briefTransaction(db, async (tx) => {
      await tx.execute(sql`set local lock_timeout = '1s'`);
      await endAttempts(tx, isLane);
      const taken = await tx
        .insert(checkpoints)
        .values(lane)
        .onConflictDoUpdate({
          target: [checkpoints.runId, checkpoints.step, checkpoints.part],
          set: { version: sql`${checkpoints.version} + 1` },
        })
        .returning();
      return only(taken);
    });
  // A predecessor that is still alive may have begun another chunk in between.
  return pRetry(take, {
    retries: TAKE_OVER_TRIES - 1,
    minTimeout: 0,
    shouldRetry: ({ error }) => isLockTimeout(error),
  });
}

/** The first statement of every chunk: locks the checkpoint, provided that nobody has moved it. */
export async function holdCheckpoint(tx: Transaction, { id, version }: Checkpoint): Promise<void> {
  const { rowCount } = await tx.execute(sql`
    with held as materialized (select id from ${checkpoints} where id = ${id} and version = ${version} for no key update)
    select pg_advisory_xact_lock_shared(${LOCK_CLASS}, id) from held`);
  if (!rowCount) throw new Superseded();
}
