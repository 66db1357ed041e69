import type { ReconcileOptions } from '../reconcile/definition.js';

export type JobDefinition = { kind: 'reconcile'; options: ReconcileOptions };

export interface Config {
  /** Keeps this app's task queues, schedules and workflow ids apart from others in the namespace. */
  name: string;
  /** The zone of business days and schedules. The default is UTC, never the machine's. */
  timeZone?: string;
  jobs: Record<string, JobDefinition>;
}

export function defineConfig<const Given extends Config>(config: Given): Given {
  return config;
}

/** A job that reconciles each business day's rows on our side with theirs. */
export function reconcile(options: ReconcileOptions): { kind: 'reconcile'; options: ReconcileOptions } {
  return { kind: 'reconcile', options };
}
