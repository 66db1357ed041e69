import type { PgTable } from 'drizzle-orm/pg-core';
import type { BatchOptions, FileRead, RowOf, Scheduled, TableRead, TaskOptions } from '../batch/options.js';
import type { ExpireOptions } from '../expire/definition.js';
import type { ReconcileOptions } from '../reconcile/definition.js';
import type { AlertOptions } from './alerts.js';
import type { MonitoringOptions } from './monitoring.js';
import type { OnError } from './on-error.js';
import type { UiOptions } from './ui.js';

export const KINDS = ['reconcile', 'expire', 'batch', 'task', 'sequence'] as const;

export type Kind = (typeof KINDS)[number];

/** A job as it was written. It is checked when the config is loaded. */
export interface JobDefinition<Of extends Kind = Kind> {
  kind: Of;
  options: unknown;
}

export interface Config {
  /** Keeps this app's task queues, schedules and workflow ids apart from others in the namespace. */
  name: string;
  /** The zone of business days and schedules. The default is UTC, never the machine's. */
  timeZone?: string;
  /** Drizzle's option of that name, if your schema relies on it. */
  casing?: 'snake_case' | 'camelCase';
  /** The most database connections that one process may open. Its jobs wait for them in turn. The default is 16. */
  poolSize?: number;
  /** Where to tell of a failed run, an overdue job and new breaks. */
  alerts?: AlertOptions;
  /** Gets each error that fails a run or sets an item aside, as it was thrown, for a tool such as Sentry. */
  onError?: OnError;
  /** How the web app is reached from other machines, and who gets in. */
  ui?: UiOptions;
  jobs: Record<string, JobDefinition>;
}

/** The names of a config's jobs, or of those of some kinds. */
export type JobName<Of extends Config, Kinds extends Kind = Kind> = {
  [Name in keyof Of['jobs']]: Of['jobs'][Name] extends JobDefinition<Kinds> ? Name : never;
}[keyof Of['jobs']] &
  string;

export function defineConfig<const Given extends Config>(config: Given): Given {
  return config;
}

/** A job that reconciles each business day's rows on our side with theirs. */
export function reconcile(options: ReconcileOptions & MonitoringOptions): JobDefinition<'reconcile'> {
  return { kind: 'reconcile', options };
}

/** A job that expires each row of a table at its deadline. */
export function expire<Table extends PgTable>(
  options: ExpireOptions<Table> & MonitoringOptions,
): JobDefinition<'expire'> {
  return { kind: 'expire', options };
}

/** A job that reads a table or a CSV file in chunks, processes each row, and writes each chunk exactly once. */
export function batch<const Read extends TableRead | FileRead, Item = RowOf<Read>>(
  options: BatchOptions<Read, Item> & MonitoringOptions,
): JobDefinition<'batch'> {
  return { kind: 'batch', options };
}

/** A job that is any async function. It runs at least once, as a try may die after its work and before saying so. */
export function task(options: TaskOptions & MonitoringOptions): JobDefinition<'task'> {
  return { kind: 'task', options };
}

/** Batches and tasks that run in order. A restart skips the ones that have finished. */
export function sequence(
  options: Scheduled & MonitoringOptions & { steps: Record<string, JobDefinition<'batch' | 'task'>> },
): JobDefinition<'sequence'> {
  return { kind: 'sequence', options };
}
