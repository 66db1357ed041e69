// Work that holds a connection for long waits here for a slot, however many jobs there are. There are fewer slots than
// connections, so the short statements that such work needs on the side always get one, and nothing can deadlock.
import { Semaphore } from 'async-mutex';
import type pg from 'pg';
import type { Database } from './database.js';

export const DEFAULT_POOL_SIZE = 16;
export const SMALLEST_POOL_SIZE = 2;
const SHARE_FOR_LONG_WORK = 0.75;

const semaphores = new WeakMap<pg.Pool, Semaphore>();

export interface Waiter {
  signal?: AbortSignal;
  /** Goes before all who are not. */
  isUrgent?: boolean;
}

/** Returns the function that gives the slot back. */
export function acquireConnectionSlot({ $client: pool }: Database, { signal, isUrgent }: Waiter): Promise<() => void> {
  signal?.throwIfAborted();
  const semaphore =
    semaphores.get(pool) ?? new Semaphore(Math.max(1, Math.floor(pool.options.max * SHARE_FOR_LONG_WORK)));
  semaphores.set(pool, semaphore);
  return new Promise((resolve, reject) => {
    const giveUp = (): void => reject(signal?.reason as Error);
    signal?.addEventListener('abort', giveUp);
    void semaphore.acquire(1, isUrgent ? 1 : 0).then(([, release]) => {
      signal?.removeEventListener('abort', giveUp);
      if (signal?.aborted) release();
      else resolve(release);
    });
  });
}

export async function withConnectionSlot<Result>(
  db: Database,
  waiter: Waiter,
  work: () => Promise<Result>,
): Promise<Result> {
  const release = await acquireConnectionSlot(db, waiter);
  try {
    return await work();
  } finally {
    release();
  }
}
