import { boolean, integer, jsonb, text, unique } from 'drizzle-orm/pg-core';
import { daybreak, instant } from './namespace.js';

/** One execution of a workflow, as Temporal names it. */
export interface Execution {
  workflowId: string;
  runId: string;
}

/** Each job that has been run, with its lock and the state of its schedule. */
export const jobs = daybreak.table(
  'jobs',
  {
    id: integer().primaryKey().generatedAlwaysAsIdentity(),
    app: text().notNull(),
    name: text().notNull(),
    kind: text().notNull(),
    /** The workflow that last took the job's lock. It holds the lock for as long as it is open. */
    lockedBy: jsonb('locked_by').$type<Execution>(),
    /** When a worker or an undated `daybreak run` first ran the job by its schedule. Slots before this are not owed. */
    scheduledSince: instant('scheduled_since'),
    /** The last slot that the schedule has run or passed over. */
    lastSlot: instant('last_slot'),
    /** Whether Temporal should have a schedule for the job. */
    hasSchedule: boolean('has_schedule').notNull().default(false),
    scheduleRemovedAt: instant('schedule_removed_at'),
    /** Whether the job is paused. The schedule in Temporal only mirrors this. */
    paused: boolean().notNull().default(false),
    /** Who said, and when, that the job has left the config for good. */
    retired: jsonb().$type<{ by: string; at: string }>(),
    /** What a scheduled run is waiting for, and when it last checked. */
    waiting: jsonb().$type<{ message: string; at: number }>(),
  },
  (table) => [unique().on(table.app, table.name)],
);
