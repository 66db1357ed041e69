import { sql } from 'drizzle-orm';
import { drizzle, type NodePgDatabase } from 'drizzle-orm/node-postgres';
import type { Database } from './database.js';

export type Transaction = Parameters<Parameters<NodePgDatabase['transaction']>[0]>[0];

/** Runs `work` in a transaction. Aborting `signal` drops the connection, which rolls it back. */
export async function transaction<Result>(
  db: Database,
  work: (tx: Transaction) => Promise<Result>,
  signal?: AbortSignal,
): Promise<Result> {
  signal?.throwIfAborted();
  const client = await db.$client.connect();
  const drop = (): void => void client.end();
  signal?.addEventListener('abort', drop);
  // On a lost connection the rollback fails too, and Drizzle would report that in place of the cause.
  const faults: unknown[] = [];
  try {
    return await drizzle(client).transaction((tx) =>
      work(tx).catch((error: unknown) => {
        faults.push(error);
        throw error;
      }),
    );
  } catch (error) {
    signal?.throwIfAborted();
    throw faults[0] ?? error;
  } finally {
    signal?.removeEventListener('abort', drop);
    client.release(signal?.aborted);
  }
}

/** For bookkeeping. The server ends it if this process freezes, so that its locks hold up nobody for long. */
export function briefTransaction<Result>(db: Database, work: (tx: Transaction) => Promise<Result>): Promise<Result> {
  return transaction(db, async (tx) => {
    await tx.execute(sql`set local idle_in_transaction_session_timeout = '10s'`);
    return work(tx);
  });
}
