// Saves, counts and lists the items that runs have set aside.
import { and, asc, eq, getTableColumns, inArray, isNull, type Param, type SQL, sql } from 'drizzle-orm';
import { errorRecordJson, type ThrownError } from '../base/error-record.js';
import { type Database, onlyRow, type Queryable } from '../db/database.js';
import { checkpoints, runs } from '../db/schema/runs.js';
import { setAside } from '../db/schema/set-aside.js';
import { streamRows } from '../db/stream.js';
import { IS_LATEST_REVISION } from './runs.js';

/** An item or a line that is set aside, as it is listed. */
export interface SetAside {
  /** The run's key. */
  run: string;
  /** The step, or the file or table of a reconciliation. */
  source: string;
  /** A row's key, or `line 12`. */
  item: string;
  /** What failed. It is `effect` if the item is written and only its outside effect is not. */
  stage: 'read' | 'write' | 'effect';
  /** Why it was set aside. */
  reason: string;
  /** What the item held, where it cannot be looked up again by its key. */
  content: string | null;
  /** The stack and causes of what the job's code threw. */
  cause?: ThrownError | null;
}

/** An item that a chunk sets aside, as it is saved. */
export interface SetAsideItem {
  /** A line number or a row's key. */
  item: string;
  reason: string;
  /** What the job's own code threw. */
  error?: unknown;
  content?: string;
  /** Set if the item is written, and only its effect failed. */
  idempotencyKey?: string;
  /** What a retry needs, where it cannot read the item again. */
  payload?: Buffer;
}

export type StoredSetAside = typeof setAside.$inferSelect;

export async function saveSetAside(tx: Queryable, checkpointId: number, items: SetAsideItem[]): Promise<void> {
  if (items.length === 0) return;
  const texts = (field: Exclude<keyof SetAsideItem, 'payload' | 'error'>): Param =>
    sql.param(items.map((entry) => entry[field]?.replaceAll('\0', '') ?? null));
  await tx.execute(sql`
    insert into ${setAside} (checkpoint_id, item, reason, content, idempotency_key, payload, error_record)
    select ${checkpointId}, * from unnest(${texts('item')}::text[], ${texts('reason')}::text[], ${texts('content')}::text[],
      ${texts('idempotencyKey')}::text[], ${sql.param(items.map(({ payload }) => payload ?? null))}::bytea[],
      ${sql.param(items.map(({ error }) => (error === undefined ? null : errorRecordJson(error))))}::jsonb[])`);
}

function ofStep(runId: number, step: string, which: SQL | undefined): SQL | undefined {
  return and(eq(checkpoints.runId, runId), eq(checkpoints.step, step), which);
}

export const IS_UNRESOLVED = isNull(setAside.resolvedAt);

/** What the lanes of a step have set aside, oldest first. */
export function setAsideOf(
  db: Queryable,
  runId: number,
  step: string,
  which: SQL | undefined,
  limit = 1_000_000,
): Promise<StoredSetAside[]> {
  return db
    .select(getTableColumns(setAside))
    .from(setAside)
    .innerJoin(checkpoints, eq(checkpoints.id, setAside.checkpointId))
    .where(ofStep(runId, step, which))
    .orderBy(asc(setAside.id))
    .limit(limit);
}

/** How many items of a step are still set aside. */
export async function countUnresolved(db: Queryable, runId: number, step: string): Promise<number> {
  const counted = await db
    .select({ count: sql`count(*)`.mapWith(Number) })
    .from(setAside)
    .innerJoin(checkpoints, eq(checkpoints.id, setAside.checkpointId))
    .where(ofStep(runId, step, IS_UNRESOLVED));
  return onlyRow(counted).count;
}

/** How many items are still set aside, in the latest revision of each of a job's runs, or of those with some keys. */
export async function countSetAsideOfJob(db: Queryable, jobId: number, keys?: string[]): Promise<number> {
  const counted = await db
    .select({ count: sql`count(*)`.mapWith(Number) })
    .from(setAside)
    .innerJoin(checkpoints, eq(checkpoints.id, setAside.checkpointId))
    .innerJoin(runs, eq(runs.id, checkpoints.runId))
    .where(and(eq(runs.jobId, jobId), IS_UNRESOLVED, IS_LATEST_REVISION, keys && inArray(runs.key, keys)));
  return onlyRow(counted).count;
}

/** What is still set aside in the latest revision of each of a job's runs, or of those with some keys. */
export function streamSetAside(db: Database, jobId: number, keys?: string[]): AsyncIterable<SetAside> {
  return streamRows<SetAside>(
    db,
    sql`select key as run, step as source, item, case when idempotency_key is null then 'write' else 'effect' end as stage,
          reason, content, a.error_record -> 'thrown' as cause
        from ${setAside} a join ${checkpoints} c on c.id = checkpoint_id join ${runs} on ${runs.id} = run_id
        where job_id = ${jobId} and resolved_at is null and ${IS_LATEST_REVISION} ${sql`and key = any(${sql.param(keys)}::text[])`.if(keys)}
        order by a.id`,
  );
}
