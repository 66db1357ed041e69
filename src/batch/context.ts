import { resolve } from 'node:path';
import { Refusal } from '../base/errors.js';
import { withDate } from '../calendar/dates.js';
import type { Database } from '../db/database.js';
import type { JobContext } from '../engine/job-kind.js';
import type { Run } from '../engine/runs.js';
import type { FileLocation } from '../statements/file.js';
import type { Step, StepsJob } from './definition.js';
import type { Slot } from './options.js';

export type StepsContext = JobContext<StepsJob>;

/** What a run keeps, so that every attempt is told the same slot. */
export interface RunParams {
  date: string;
  from: string;
  to: string;
  /** How often what it set aside has been retried. */
  retries?: number;
  /** Whether the last retry gives up on rows that it does not find. */
  forgetMissing?: boolean;
  /** The slot for which a bare run resumed this one, and started none of its own. */
  standsInFor?: string;
  /** A write came after its chunk had committed, so the run cannot be trusted, only started over. */
  lostWrites?: boolean;
  /** Its exports have its key in their names, as another run of its date has the plain ones. */
  exportsUnderKey?: boolean;
}

/** One step of one run. */
export interface StepContext<Kind extends Step = Step> {
  db: Database;
  job: StepsJob;
  step: Kind;
  run: Pick<Run, 'id' | 'revision'>;
  slot: Slot;
  params: Partial<RunParams>;
}

export function paramsOf({ params }: Pick<Run, 'params'>): RunParams {
  return params as RunParams;
}

export function slotOf(run: Pick<Run, 'key' | 'params'>): Slot {
  const { date, from, to } = paramsOf(run);
  return { key: run.key, date, from: new Date(from), to: new Date(to) };
}

export function stepNamed(job: StepsJob, name: string): Step {
  const step = job.steps.find((one) => one.name === name);
  if (step) return step;
  throw new Refusal(
    'plan-changed',
    `${job.name} no longer has the step ${name}; run it again to go on with the steps that it has`,
  );
}

/** How messages name a step's settings. */
export function settingOf({ job, step }: { job: StepsJob; step: { name: string } }): string {
  return job.kind === 'sequence' ? `jobs.${job.name}.steps.${step.name}` : `jobs.${job.name}`;
}

export function fileOf(
  { job, slot }: Pick<StepContext, 'job' | 'slot'>,
  file: string | ((slot: Slot) => string),
): FileLocation {
  const { key, date, from, to } = slot;
  const name = typeof file === 'string' ? withDate(file, date) : file({ key, date, from, to });
  return { name, path: resolve(job.root, name) };
}
