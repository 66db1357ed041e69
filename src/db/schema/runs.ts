import { sql } from 'drizzle-orm';
import {
  bigint,
  boolean,
  customType,
  index,
  integer,
  jsonb,
  pgSchema,
  text,
  timestamp,
  unique,
} from 'drizzle-orm/pg-core';

export const daybreak = pgSchema('daybreak');

const instant = (name: string) => timestamp(name, { withTimezone: true });
const bytes = customType<{ data: Buffer }>({ dataType: () => 'bytea' });
const count = (name: string) => bigint(name, { mode: 'number' }).notNull().default(0);

/** One execution of a workflow, as Temporal names it. */
export interface Execution {
  workflowId: string;
  runId: string;
}

export const jobs = daybreak.table(
  'jobs',
  {
    id: integer().primaryKey().generatedAlwaysAsIdentity(),
    app: text().notNull(),
    name: text().notNull(),
    kind: text().notNull(),
    /** The workflow that last took the job's lock. It holds the turn for as long as it is open. */
    turn: jsonb().$type<Execution>(),
    /** When the job got its schedule. Slots before this are not its to run. */
    scheduledSince: instant('scheduled_since'),
    /** The last slot that the schedule has run or passed over. */
    lastSlot: instant('last_slot'),
    paused: boolean().notNull().default(false),
    /** What a scheduled run is waiting for, and when it last looked. */
    waiting: jsonb().$type<{ message: string; at: number }>(),
  },
  (table) => [unique().on(table.app, table.name)],
);

export type RunState = 'running' | 'finished' | 'failed' | 'cancelled' | 'refused';

export const runs = daybreak.table(
  'runs',
  {
    id: integer().primaryKey().generatedAlwaysAsIdentity(),
    jobId: integer('job_id')
      .notNull()
      .references(() => jobs.id),
    key: text().notNull(),
    revision: integer().notNull(),
    state: text().$type<RunState>().notNull(),
    /** Stands for everything that the checkpoints depend on. */
    fingerprint: text().notNull(),
    params: jsonb(),
    /** For a run of a slot, the stretch of time that is its alone. */
    windowFrom: instant('window_from'),
    windowTo: instant('window_to'),
    execution: jsonb().$type<Execution>().notNull(),
    /** Set while `daybreak run` drives the run: the version of the job that every step must be taken with. */
    definition: text(),
    startedAt: instant('started_at').notNull().defaultNow(),
    endedAt: instant('ended_at'),
    result: jsonb(),
    error: text(),
  },
  (table) => [
    unique().on(table.jobId, table.key, table.revision),
    index().on(table.jobId, table.startedAt),
    index().on(table.jobId, table.windowTo),
    index('runs_unfinished_index')
      .on(table.jobId)
      .where(sql`state in ('running', 'failed', 'refused')`),
  ],
);

/** Where a lane's time went, in milliseconds. `busy` is all of it, without pauses. */
export interface Timing {
  ms: Partial<Record<'busy' | 'read' | 'process' | 'write' | 'commit', number>>;
  slowest?: { statement: string; ms: number };
}

export const checkpoints = daybreak.table(
  'checkpoints',
  {
    id: integer().primaryKey().generatedAlwaysAsIdentity(),
    runId: integer('run_id')
      .notNull()
      .references(() => runs.id, { onDelete: 'cascade' }),
    step: text().notNull(),
    part: integer().notNull(),
    /** Raised by every commit and every new attempt. A chunk commits only from the version that it started at. */
    version: count('version'),
    position: text(),
    done: boolean().notNull().default(false),
    rows: count('rows'),
    /** About how many rows there will be, where that is known. */
    expected: bigint({ mode: 'number' }),
    skipped: count('skipped'),
    written: count('written'),
    commits: count('commits'),
    rollbacks: count('rollbacks'),
    chunkSize: integer('chunk_size'),
    timing: jsonb().$type<Timing>().notNull().default({ ms: {} }),
    startedAt: instant('started_at').notNull().defaultNow(),
    updatedAt: instant('updated_at').notNull().defaultNow(),
  },
  (table) => [unique().on(table.runId, table.step, table.part)],
);

const ownedByCheckpoint = () =>
  integer('checkpoint_id')
    .notNull()
    .references(() => checkpoints.id, { onDelete: 'cascade' });

export const setAside = daybreak.table(
  'set_aside',
  {
    id: bigint({ mode: 'number' }).primaryKey().generatedAlwaysAsIdentity(),
    checkpointId: ownedByCheckpoint(),
    /** A line number or a row's key. */
    item: text().notNull(),
    reason: text().notNull(),
    /** The item as a person can read it. */
    content: text(),
    /** Set if the item was written and only its outside effect failed. */
    idempotencyKey: text('idempotency_key'),
    /** What a retry needs, where it cannot read the item again. */
    payload: bytes(),
    createdAt: instant('created_at').notNull().defaultNow(),
    /** For what is tried again by itself, when that is next. */
    retryAt: instant('retry_at'),
    resolvedAt: instant('resolved_at'),
  },
  (table) => [index().on(table.checkpointId), index().using('hash', table.item)],
);

/** Outside effects of committed items that have not been sent yet. */
export const effects = daybreak.table(
  'effects',
  {
    id: bigint({ mode: 'number' }).primaryKey().generatedAlwaysAsIdentity(),
    checkpointId: ownedByCheckpoint(),
    item: text().notNull(),
    idempotencyKey: text('idempotency_key').notNull(),
    payload: bytes().notNull(),
    tries: integer().notNull().default(0),
    nextTryAt: instant('next_try_at').notNull().defaultNow(),
  },
  (table) => [index().on(table.checkpointId, table.id)],
);

/** The text of a file export, which is committed chunk by chunk and becomes a file only when it is whole. */
export const exportBlocks = daybreak.table(
  'export_blocks',
  {
    id: bigint({ mode: 'number' }).primaryKey().generatedAlwaysAsIdentity(),
    checkpointId: ownedByCheckpoint(),
    text: bytes().notNull(),
  },
  (table) => [index().on(table.checkpointId, table.id)],
);

/** Alerts to deliver. A delivered one stays, so that it is not raised again. */
export const alerts = daybreak.table(
  'alerts',
  {
    id: text().primaryKey(),
    jobId: integer('job_id')
      .notNull()
      .references(() => jobs.id),
    alert: jsonb().notNull(),
    createdAt: instant('created_at').notNull().defaultNow(),
    nextTryAt: instant('next_try_at').notNull().defaultNow(),
    deliveredAt: instant('delivered_at'),
  },
  (table) => [
    index('alerts_undelivered_index')
      .on(table.jobId)
      .where(sql`delivered_at is null`),
  ],
);
