// Transactions that can be aborted by a signal, and whose handle is useless once they are over.
import { Mutex } from 'async-mutex';
import { sql } from 'drizzle-orm';
import { drizzle, type NodePgDatabase } from 'drizzle-orm/node-postgres';
import type pg from 'pg';
import { cancelStatement } from './cancel-statement.js';
import type { Database } from './database.js';

/** A Drizzle transaction. */
export type Transaction = Parameters<Parameters<NodePgDatabase['transaction']>[0]>[0];

export interface TransactionOptions {
  /** Aborting it drops the connection, which rolls the transaction back. */
  signal?: AbortSignal;
  /** Called after each statement, with how long it took. */
  onStatement?: (text: string, ms: number) => void;
}

const connections = new WeakMap<object, pg.PoolClient>();

/** The connection under a Drizzle transaction. */
export function clientOf(tx: NodePgDatabase): pg.ClientBase {
  return (tx._.session as unknown as { client: pg.ClientBase }).client;
}

/** Cancels the statement that one of our own transactions is running, if any. */
export async function cancelRunningStatement(tx: object): Promise<void> {
  const client = connections.get(tx);
  if (client) await cancelStatement(client);
}

/**
 * Wraps a connection for Drizzle: times each statement, and refuses any once the transaction is over. Statements that
 * are sent side by side take turns, as `pg` has deprecated its own queue.
 */
function wrapClient(
  client: pg.PoolClient,
  { onStatement, signal }: TransactionOptions,
  isOver: () => boolean,
): pg.PoolClient {
  const send = async (config: pg.QueryConfig, values: unknown[]): Promise<pg.QueryResult> => {
    signal?.throwIfAborted();
    // The connection is by now in someone else's transaction, or in none.
    if (isOver()) throw new Error('A query was made through `tx` after its transaction had ended; await every query');
    const start = performance.now();
    const result = await client.query(config, values);
    onStatement?.(config.text, performance.now() - start);
    return result;
  };
  const turns = new Mutex();
  const query: typeof send = (config, values) => turns.runExclusive(() => send(config, values));
  return { query } as pg.PoolClient;
}

/** Runs `work` in a transaction, which commits unless `work` throws or the signal aborts. */
export async function transaction<Result>(
  db: Database,
  work: (tx: Transaction) => Promise<Result>,
  options: TransactionOptions = {},
): Promise<Result> {
  const { signal } = options;
  signal?.throwIfAborted();
  const client = await db.$client.connect();
  // The statement is cancelled too, as the server would run it to its end before it noticed the closed connection.
  let dropped: Promise<void> | undefined;
  const drop = (): void => void (dropped = cancelStatement(client).then(() => void client.end()));
  signal?.addEventListener('abort', drop);
  // On a lost connection the rollback fails too, and Drizzle would report that in place of the cause.
  const workErrors: unknown[] = [];
  let isOver = false;
  try {
    return await drizzle({ client: wrapClient(client, options, () => isOver), casing: db.casing }).transaction((tx) => {
      connections.set(tx, client);
      return work(tx).catch((error: unknown) => {
        workErrors.push(error);
        throw error;
      });
    });
  } catch (error) {
    signal?.throwIfAborted();
    throw workErrors[0] ?? error;
  } finally {
    isOver = true;
    signal?.removeEventListener('abort', drop);
    await dropped;
    client.release(signal?.aborted);
  }
}

/**
 * A transaction for bookkeeping. The server ends it after 10 idle seconds, so a frozen process holds no lock for long.
 */
export function briefTransaction<Result>(db: Database, work: (tx: Transaction) => Promise<Result>): Promise<Result> {
  return transaction(db, async (tx) => {
    await tx.execute(sql`set local idle_in_transaction_session_timeout = '10s'`);
    return work(tx);
  });
}

/** Runs `work` in a transaction, undoes its writes, and returns its result. */
export function withRollback<Result>(db: Database, work: (tx: Transaction) => Promise<Result>): Promise<Result> {
  return transaction(db, async (tx) => {
    await tx.execute(sql`savepoint untouched`);
    const result = await work(tx);
    await tx.execute(sql`rollback to savepoint untouched`);
    return result;
  });
}
