import { z } from 'zod';
import {
  batchOptions,
  refuseFileSharedBySlots,
  scheduled,
  type Step,
  type StepsJob,
  taskOptions,
} from '../batch/definition.js';
import { timeZone } from '../calendar/schedule.js';
import type { Casing } from '../db/database.js';
import { Refusal } from '../base/errors.js';
import { type ExpireJob, expireOptions } from '../expire/definition.js';
import { type ReconcileJob, reconcileOptions } from '../reconcile/definition.js';
import { validate } from '../base/validate.js';
import { type AlertOptions, alertOptions } from './alerts.js';
import { type Monitoring, monitoringOptions } from './monitoring.js';
import { type JobDefinition, KINDS } from './define.js';
import { poolSizeFor } from './pool-size.js';

type JobOfAKind = ReconcileJob | ExpireJob | StepsJob;

export type Job = JobOfAKind & Monitoring;

/** A config that has been checked, with every default filled in. */
export interface App {
  name: string;
  casing?: Casing;
  poolSize?: number;
  alerts?: AlertOptions;
  jobs: Job[];
  /** For a config that came from a file, a fingerprint of each job as it was written. */
  definitions?: Record<string, string>;
}

const name = z
  .string()
  .regex(/^[A-Za-z0-9][\w.-]{0,59}$/, 'must be up to 60 letters, digits, dots, dashes and underscores');

const config = z.strictObject({
  name,
  timeZone: timeZone.default('UTC'),
  casing: z.enum(['snake_case', 'camelCase']).optional(),
  poolSize: z.int().min(1).optional(),
  alerts: alertOptions.optional(),
  jobs: z.record(
    name,
    z.strictObject({ kind: z.enum(KINDS), options: z.unknown() }, `must be made by ${KINDS.join('(), ')}()`),
  ),
});

const sequenceOptions = scheduled.extend({
  steps: z
    .record(
      // JavaScript lists keys that are numbers first, which would change the order.
      name.regex(/\D/, 'must not be a number'),
      z.strictObject({ kind: z.enum(['batch', 'task']), options: z.unknown() }, 'must be made by batch() or task()'),
    )
    .refine((steps) => Object.keys(steps).length > 0, 'must have a step'),
});

function resolveStep(stepName: string, { kind, options }: JobDefinition, where: string): Step {
  return kind === 'task'
    ? { ...validate(taskOptions, options, where), kind, name: stepName }
    : { ...validate(batchOptions, options, where), kind: 'batch', name: stepName };
}

function resolveKind(
  definition: JobDefinition,
  base: Pick<Job, 'app' | 'name' | 'root' | 'timeZone'>,
  where: string,
): JobOfAKind {
  const { kind, options } = definition;
  const inApp = <Own extends { timeZone?: string }>(own: Own): Own & typeof base => ({
    ...own,
    ...base,
    timeZone: own.timeZone ?? base.timeZone,
  });
  if (kind === 'reconcile') return { ...inApp(validate(reconcileOptions, options, where)), kind };
  if (kind === 'expire') return { ...inApp(validate(expireOptions, options, where)), kind };
  if (kind !== 'sequence') {
    const step = resolveStep(base.name, definition, where);
    return { ...inApp({ schedule: step.schedule, timeZone: step.timeZone }), kind, steps: [step] };
  }
  const sequence = validate(sequenceOptions, options, where);
  const steps = Object.entries(sequence.steps).map(([stepName, step]) =>
    resolveStep(stepName, step, `${where}, step ${stepName}`),
  );
  const misplaced = steps.find((step) => step.schedule ?? step.timeZone);
  if (misplaced)
    throw new Refusal(
      'bad-config',
      `${where}, step ${misplaced.name}: \`schedule\` and \`timeZone\` belong on the sequence`,
    );
  return { ...inApp(sequence), kind, steps };
}

function resolveJob({ kind, options }: JobDefinition, base: Parameters<typeof resolveKind>[1], where: string): Job {
  const {
    overdueAfter = kind === 'expire' ? 60_000 : 3_600_000,
    retain,
    ...own
  } = validate(monitoringOptions, options, where);
  const job = resolveKind({ kind, options: own }, base, where);
  if ('steps' in job) refuseFileSharedBySlots(job, where);
  return { ...job, overdueAfter, retain };
}

/** `root` is the folder that file names start from, and `where` names the config in messages. */
export function resolveApp(given: unknown, root: string, where: string): App {
  const { timeZone: zone, ...app } = validate(config, given, where);
  const jobs = Object.entries(app.jobs).map(([jobName, definition]) =>
    resolveJob(definition, { app: app.name, name: jobName, root, timeZone: zone }, `${where}, job ${jobName}`),
  );
  if (app.poolSize !== undefined && app.poolSize < poolSizeFor(jobs)) {
    throw new Refusal(
      'bad-config',
      `${where}: \`poolSize\` is ${app.poolSize}, but these jobs can hold ${poolSizeFor(jobs)} connections at once and could deadlock waiting for each other's; ` +
        'raise or remove it, or lower `concurrency`',
    );
  }
  return { ...app, jobs };
}

export function jobNamed(app: App, jobName: string): Job {
  const job = app.jobs.find((one) => one.name === jobName);
  if (job) return job;
  throw new Refusal(
    'bad-config',
    `There is no job "${jobName}"; the config has ${app.jobs.map((one) => one.name).join(', ') || 'none'}`,
  );
}

export function jobOfKind<Of extends 'reconcile' | 'expire'>(
  app: App,
  jobName: string,
  kind: Of,
): Extract<Job, { kind: Of }> {
  const job = jobNamed(app, jobName);
  if (job.kind === kind) return job as Extract<Job, { kind: Of }>;
  throw new Refusal('bad-config', `${jobName} was made by ${job.kind}(), and this is for jobs made by ${kind}()`);
}
