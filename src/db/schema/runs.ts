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
  uuid,
  primaryKey,
} from 'drizzle-orm/pg-core';

import type { ErrorRecord } from '../../base/error-record.js';
import type { Timing as ScheduleTiming } from '../../calendar/timetable.js';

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
    /** The workflow that last took the job's lock. It holds the lock for as long as it is open. */
    lockedBy: jsonb('locked_by').$type<Execution>(),
    /** When a worker or a bare `daybreak run` first ran the job by its schedule. Slots before this are not owed. */
    scheduledSince: instant('scheduled_since'),
    /** The last slot that the schedule has run or passed over. */
    lastSlot: instant('last_slot'),
    /** Whether Temporal should have a schedule for the job. */
    hasSchedule: boolean('has_schedule').notNull().default(false),
    scheduleRemovedAt: instant('schedule_removed_at'),
    /** The truth about a pause. The schedule in Temporal only mirrors it. */
    paused: boolean().notNull().default(false),
    /** Who said, and when, that the job has left the config for good. */
    retired: jsonb().$type<{ by: string; at: string }>(),
    /** What a scheduled run is waiting for, and when it last looked. */
    waiting: jsonb().$type<{ message: string; at: number }>(),
  },
  (table) => [unique().on(table.app, table.name)],
);

/** Each process that does jobs' work. It renews its row every few seconds, as a lease. */
export const workers = daybreak.table('worker_leases', {
  id: uuid().primaryKey(),
  app: text().notNull(),
  /** The version of each job that it has loaded, by the job's name. */
  versions: jsonb().$type<Record<string, string>>().notNull(),
  /** The fingerprint of its config's schedules. Null for `daybreak run`, which keeps none. */
  config: text(),
  /** The id of its Temporal namespace. Null while Temporal does not answer it. */
  namespaceId: text('namespace_id'),
  startedAt: instant('started_at').notNull().defaultNow(),
  leaseEndsAt: instant('lease_ends_at').notNull(),
});

/** When each set of schedules was first deployed, which tells an old worker from a new one during a rollout. */
export const configs = daybreak.table(
  'schedule_configs',
  {
    app: text().notNull(),
    fingerprint: text().notNull(),
    firstSeenAt: instant('first_seen_at').notNull().defaultNow(),
  },
  (table) => [primaryKey({ columns: [table.app, table.fingerprint] })],
);

/** `standing` is a job's one run that never ends. It owns an expiry's outbox, and a reconciliation's readings under way. */
export type RunState = 'running' | 'finished' | 'failed' | 'cancelled' | 'refused' | 'standing';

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
    /** The schedule that gave it that window. Null if that is not known. */
    schedule: jsonb().$type<ScheduleTiming>(),
    /** The settings that its checkpoints depend on, in the form that its kind of job keeps them. */
    plan: jsonb(),
    execution: jsonb().$type<Execution>().notNull(),
    /** The version of the job that began or last resumed it. It stays with that version while a worker has it. */
    definition: text(),
    startedAt: instant('started_at').notNull().defaultNow(),
    endedAt: instant('ended_at'),
    result: jsonb(),
    error: text(),
    errorRecord: jsonb('error_record').$type<ErrorRecord>(),
    /** `retain` has deleted all but the fact that it ran. Such runs of short slots are merged into one. */
    pruned: boolean().notNull().default(false),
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

/** What a lane does for its step: handle rows, divide them up, go over what was set aside, or write the export. */
export type LanePurpose = 'rows' | 'plan' | 'retry' | 'export';

export const checkpoints = daybreak.table(
  'checkpoints',
  {
    id: integer().primaryKey().generatedAlwaysAsIdentity(),
    runId: integer('run_id')
      .notNull()
      .references(() => runs.id, { onDelete: 'cascade' }),
    step: text().notNull(),
    purpose: text().$type<LanePurpose>().notNull().default('rows'),
    /** Tells the lanes of one purpose apart, as partitions or as rounds. */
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
  (table) => [unique().on(table.runId, table.step, table.purpose, table.part)],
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
    errorRecord: jsonb('error_record').$type<ErrorRecord>(),
    /** The item as a person can read it. */
    content: text(),
    /** Set if the item was written and only its outside effect failed. */
    idempotencyKey: text('idempotency_key'),
    /** What a retry needs, where it cannot read the item again. */
    payload: bytes(),
    createdAt: instant('created_at').notNull().defaultNow(),
    /** For what is tried again by itself: how often that has failed too, and when it is next. */
    tries: integer().notNull().default(0),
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

/** The rows of a batch's query as it gave them, so that a resumed run sees the same. They go when the run finishes. */
export const inputBlocks = daybreak.table(
  'input_blocks',
  {
    snapshot: uuid().notNull(),
    /** The number of the block's last row, counting from 1. */
    lastRow: bigint('last_row', { mode: 'number' }).notNull(),
    /** Null in a dry run, which has no checkpoint and commits nothing. */
    checkpointId: integer('checkpoint_id').references(() => checkpoints.id, { onDelete: 'cascade' }),
    /** As PostgreSQL prints rows, one to a line. */
    rows: text().notNull(),
  },
  (table) => [primaryKey({ columns: [table.snapshot, table.lastRow] }), index().on(table.checkpointId)],
);

/** The reminders that have been queued for deadlines which are still to come. */
export const reminded = daybreak.table(
  'reminded',
  {
    jobId: integer('job_id')
      .notNull()
      .references(() => jobs.id, { onDelete: 'cascade' }),
    deadline: instant('deadline').notNull(),
    /** How many milliseconds before the deadline. */
    before: bigint({ mode: 'number' }).notNull(),
    item: text().notNull(),
  },
  (table) => [primaryKey({ columns: [table.jobId, table.deadline, table.before, table.item] })],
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
    tries: integer().notNull().default(0),
    nextTryAt: instant('next_try_at').notNull().defaultNow(),
    deliveredAt: instant('delivered_at'),
  },
  (table) => [
    index('alerts_undelivered_index')
      .on(table.jobId)
      .where(sql`delivered_at is null`),
  ],
);
