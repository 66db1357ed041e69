import { getHeapStatistics } from 'node:v8';
import { sql } from 'drizzle-orm';
import { poolSizeFor } from '../config/pool-size.js';
import { type Database, only, rowsOf } from '../db/database.js';
import { isMigrated } from '../db/migrate.js';
import { messageOf, Refusal } from '../base/errors.js';
import { checkJob } from './check-job.js';
import type { Session } from '../runtime/session.js';

const MOST_CLOCK_SKEW_MS = 1000;
const LARGEST_HEAP_SHARE = 0.8;
const MB = 2 ** 20;

export interface Finding {
  check: string;
  /** A warning makes things slow or fragile. A failure stops a job. */
  verdict: 'ok' | 'warning' | 'failed';
  /** What is wrong, and how to fix it. */
  advice: string[];
}

/** `examine` returns warnings, and throws a failure. */
export async function finding(check: string, examine: () => Promise<string[] | void>): Promise<Finding> {
  try {
    const advice = (await examine()) ?? [];
    return { check, verdict: advice.length ? 'warning' : 'ok', advice };
  } catch (error) {
    return { check, verdict: 'failed', advice: [messageOf(error)] };
  }
}

export function heapAdvice(
  heapBytes = getHeapStatistics().heap_size_limit,
  limitBytes = process.constrainedMemory(),
): string[] {
  // V8 counts its young generation on top of --max-old-space-size.
  if (!limitBytes || heapBytes - 48 * MB <= limitBytes * LARGEST_HEAP_SHARE) return [];
  return [
    `The heap may grow to ${Math.round(heapBytes / MB)} MB, but the container is killed at ${Math.round(limitBytes / MB)} MB; ` +
      `set NODE_OPTIONS=--max-old-space-size=${Math.floor((0.75 * limitBytes) / MB)}`,
  ];
}

async function checkSchema(db: Database): Promise<string[]> {
  const { user, mayUse } = only(
    await rowsOf<{ user: string; mayUse: boolean }>(
      db,
      sql`select quote_ident(current_user) as user, case when to_regnamespace('daybreak') is null then has_database_privilege(current_database(), 'create')
            else has_schema_privilege('daybreak', 'usage') and not exists (select from pg_class c, unnest('{select,insert,update,delete}'::text[]) as action
              where relnamespace = to_regnamespace('daybreak') and relkind = 'r' and relname <> 'migrations' and not has_table_privilege(c.oid, action)) end as "mayUse"`,
    ),
  );
  if (!mayUse) {
    throw new Refusal(
      'unfit-database',
      `${user} may not use the daybreak schema; have an administrator run CREATE SCHEMA IF NOT EXISTS daybreak AUTHORIZATION ${user}; ` +
        `GRANT USAGE ON SCHEMA daybreak TO ${user}; GRANT SELECT, INSERT, UPDATE, DELETE ON ALL TABLES IN SCHEMA daybreak TO ${user};`,
    );
  }
  return (await isMigrated(db))
    ? []
    : ['It is not migrated yet; run `daybreak migrate`, or let the first worker do it'];
}

async function checkSettings({ db, app }: Session): Promise<string[]> {
  const found = only(
    await rowsOf<{ version: number; connections: number; fsync: boolean }>(
      db,
      sql`select current_setting('server_version_num')::integer as version, current_setting('max_connections')::integer as connections, current_setting('fsync')::boolean as fsync`,
    ),
  );
  if (found.version < 130_000)
    throw new Refusal('unfit-database', 'Daybreak needs PostgreSQL 13 or later; upgrade the server');
  const pool = app.poolSize ?? poolSizeFor(app.jobs);
  return [
    ...(found.fsync ? [] : ['fsync is off, so a crash can lose commits; turn it on']),
    ...(pool > found.connections / 2
      ? [
          `One worker may open ${pool} of the server's ${found.connections} connections; raise max_connections, or lower \`concurrency\``,
        ]
      : []),
  ];
}

async function checkClock(db: Database): Promise<string[]> {
  const before = Date.now();
  const { now } = only(
    await rowsOf<{ now: number }>(db, sql`select extract(epoch from clock_timestamp())::float8 * 1000 as now`),
  );
  const skew = Math.max(before - now, now - Date.now());
  return skew > MOST_CLOCK_SKEW_MS
    ? [
        `This machine's clock and the database's are ${(skew / 1000).toFixed(1)} s apart, which makes runs early or late; run NTP on both`,
      ]
    : [];
}

/** Everything that needs the database. It changes nothing. */
export async function examineDatabase(session: Session): Promise<Finding[]> {
  const { app, db } = session;
  const findings = [
    await finding('PostgreSQL', () => checkSettings(session)),
    await finding('The daybreak schema', () => checkSchema(db)),
    await finding('Clocks', () => checkClock(db)),
  ];
  for (const job of app.jobs) findings.push(await finding(`Job ${job.name}`, () => checkJob(db, job)));
  return findings;
}
