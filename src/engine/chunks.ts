import { eq, sql } from 'drizzle-orm';
import { type Database, only } from '../db/database.js';
import { checkpoints } from '../db/schema/runs.js';
import { type Transaction, transaction } from '../db/transaction.js';
import { type Checkpoint, holdCheckpoint, type Lane, takeOver } from './fence.js';
import { saveSetAside, type SetAsideItem } from './set-aside.js';

/** A bounded stretch of work by one worker. */
export interface Slice {
  db: Database;
  /** Aborts when the work must stop at once, in the middle of a chunk. */
  signal: AbortSignal;
  /** Whether to stop after the current chunk. */
  isOver: () => boolean;
  onCommit: (checkpoint: Checkpoint) => void;
}

/** What a chunk did, and where the next one starts. */
export interface Advance {
  position: string | null;
  done: boolean;
  rows: number;
  expected?: number;
  setAside?: SetAsideItem[];
}

export type Chunk = (tx: Transaction, from: Checkpoint) => Promise<Advance>;

async function commitChunk({ db, signal }: Slice, from: Checkpoint, chunk: Chunk): Promise<Checkpoint> {
  return transaction(
    db,
    async (tx) => {
      await holdCheckpoint(tx, from);
      const { position, done, rows, expected, setAside = [] } = await chunk(tx, from);
      await saveSetAside(tx, from.id, setAside);
      // If the chunk swallowed an SQL error, the transaction is aborted and this fails, rather than commit nothing.
      const moved = await tx
        .update(checkpoints)
        .set({
          version: from.version + 1,
          position,
          done,
          rows: from.rows + rows,
          expected: done ? from.rows + rows : expected,
          skipped: from.skipped + setAside.length,
          commits: from.commits + 1,
          updatedAt: sql`clock_timestamp()`,
        })
        .where(eq(checkpoints.id, from.id))
        .returning();
      return only(moved);
    },
    signal,
  );
}

/**
 * Runs a lane's chunks from its checkpoint until they end or the slice does, and returns whether they ended. A chunk's
 * writes commit with its checkpoint, so each happens exactly once, although `chunk` itself may be called again.
 */
export async function workThrough(slice: Slice, lane: Lane, chunk: Chunk): Promise<boolean> {
  let checkpoint = await takeOver(slice.db, lane);
  while (!checkpoint.done) {
    checkpoint = await commitChunk(slice, checkpoint, chunk);
    slice.onCommit(checkpoint);
    if (slice.isOver()) break;
  }
  return checkpoint.done;
}
