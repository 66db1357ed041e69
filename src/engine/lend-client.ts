// The chunk's transaction as a `pg` client, for code that does not use Drizzle.
import { EventEmitter } from 'node:events';
import type { NodePgDatabase } from 'drizzle-orm/node-postgres';
import pg from 'pg';
import { PermanentFailure } from '../base/errors.js';
import { isSqlText } from '../db/plain-sql.js';
import { clientOf } from '../db/transaction.js';

type Send = (statement: string, execute: () => Promise<unknown>) => Promise<unknown>;

/** The job's own transactions become savepoints, as a real COMMIT would part its writes from their checkpoint. */
const AS_SAVEPOINTS: [RegExp, string][] = [
  [/^(?:begin|start\s+transaction)\b/i, 'savepoint own'],
  [/^(?:commit|end|prepare\s+transaction)\b/i, 'release savepoint own'],
  [/^(?:rollback|abort)\b(?!(?:\s+(?:work|transaction))?\s+to\b)/i, 'rollback to savepoint own; release savepoint own'],
];
const BEFORE_THE_FIRST_WORD = /^(?:[\s;]|--.*|\/\*[^]*?\*\/)*/;

function unfit(finding: string): PermanentFailure {
  return new PermanentFailure('job-code', `\`client.query\` ${finding}`);
}

function queryOf(config: pg.QueryConfig): pg.QueryConfig {
  const statement = config.text.replace(BEFORE_THE_FIRST_WORD, '');
  const [, savepoint] = AS_SAVEPOINTS.find(([pattern]) => pattern.test(statement)) ?? [];
  if (savepoint && /;\s*\S/.test(statement)) throw unfit('takes one statement at a time');
  // In this mode the server refuses a text of several statements, of which one could be a COMMIT.
  return savepoint ? { text: savepoint } : ({ ...config, queryMode: 'extended' } as pg.QueryConfig);
}

/** Each statement goes through `send`, which ends the loan and watches for those that are not awaited. */
export function lendClient(tx: NodePgDatabase, send: Send): pg.PoolClient {
  function query(given: unknown, values?: unknown[], callback?: unknown): Promise<unknown> {
    const config = typeof given === 'string' ? { text: given } : given;
    if (!isSqlText(config) || 'submit' in config || callback || typeof values === 'function')
      throw unfit('takes a statement and its values, and gives a promise; it takes no callback, cursor or stream');
    const own = queryOf(config as pg.QueryConfig);
    const sending = send(own.text, () => clientOf(tx).query(own, values));
    // One that is not awaited fails the run, and must not end the process.
    sending.catch(() => undefined);
    return sending;
  }
  const { escapeIdentifier, escapeLiteral } = pg;
  const client = { query, escapeIdentifier, escapeLiteral, release: () => undefined };
  return Object.assign(new EventEmitter(), client) as unknown as pg.PoolClient;
}
