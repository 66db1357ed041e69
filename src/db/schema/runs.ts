import { bigint, boolean, index, integer, jsonb, pgSchema, text, timestamp, unique } from 'drizzle-orm/pg-core';

export const daybreak = pgSchema('daybreak');

const instant = (name: string) => timestamp(name, { withTimezone: true });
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
    /** The workflow that last took the job's turn. It holds the turn for as long as it is open. */
    turn: jsonb().$type<Execution>(),
    /** When the job got its schedule. Slots before this are not its to run. */
    scheduledSince: instant('scheduled_since'),
  },
  (table) => [unique().on(table.app, table.name)],
);

/** A failed run resumes from its checkpoints. A refused one has nothing stored, and starts afresh. */
export type RunState = 'running' | 'finished' | 'failed' | 'refused';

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
    execution: jsonb().$type<Execution>().notNull(),
    startedAt: instant('started_at').notNull().defaultNow(),
    endedAt: instant('ended_at'),
    result: jsonb(),
    error: text(),
  },
  (table) => [unique().on(table.jobId, table.key, table.revision), index().on(table.jobId, table.startedAt)],
);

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
    commits: count('commits'),
    updatedAt: instant('updated_at').notNull().defaultNow(),
  },
  (table) => [unique().on(table.runId, table.step, table.part)],
);

export const setAside = daybreak.table(
  'set_aside',
  {
    id: bigint({ mode: 'number' }).primaryKey().generatedAlwaysAsIdentity(),
    checkpointId: integer('checkpoint_id')
      .notNull()
      .references(() => checkpoints.id, { onDelete: 'cascade' }),
    /** A line number or a row's key. */
    item: text().notNull(),
    reason: text().notNull(),
    content: text(),
  },
  (table) => [index().on(table.checkpointId)],
);
