import { z } from 'zod';
import { timeZone } from '../calendar/schedule.js';
import { Refusal } from '../errors.js';
import { type ReconcileJob, reconcileOptions } from '../reconcile/definition.js';
import { validate } from '../validate.js';

export type Job = ReconcileJob;

/** A config that has been checked, with every default filled in. */
export interface App {
  name: string;
  jobs: Job[];
}

const name = z
  .string()
  .regex(/^[A-Za-z0-9][\w.-]{0,59}$/, 'must be up to 60 letters, digits, dots, dashes and underscores');

const config = z.strictObject({
  name,
  timeZone: timeZone.default('UTC'),
  jobs: z.record(
    name,
    z.strictObject({ kind: z.enum(['reconcile']), options: z.unknown() }, 'must be made by reconcile()'),
  ),
});

/** `root` is the folder that file patterns start from, and `where` names the config in messages. */
export function resolveApp(given: unknown, root: string, where: string): App {
  const app = validate(config, given, where);
  const jobs = Object.entries(app.jobs).map(([jobName, { kind, options }]): Job => {
    const checked = validate(reconcileOptions, options, `${where}, job ${jobName}`);
    return { ...checked, kind, app: app.name, name: jobName, root, timeZone: checked.timeZone ?? app.timeZone };
  });
  return { name: app.name, jobs };
}

export function jobNamed(app: App, jobName: string): Job {
  const job = app.jobs.find((one) => one.name === jobName);
  if (job) return job;
  throw new Refusal(
    `There is no job "${jobName}"; the config has ${app.jobs.map((one) => one.name).join(', ') || 'none'}`,
  );
}
