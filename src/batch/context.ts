import { resolve } from 'node:path';
import { withDate } from '../calendar/dates.js';
import type { Database } from '../db/database.js';
import type { Run } from '../engine/runs.js';
import { Refusal } from '../base/errors.js';
import type { FileLocation } from '../statements/file.js';
import type { Step, StepsJob } from './definition.js';
import type { Slot } from './options.js';

export interface JobContext {
  db: Database;
  job: StepsJob;
  jobId: number;
}

/** What a run keeps, so that every attempt is told the same slot. */
export interface RunParams {
  date: string;
  from: string;
  to: string;
  /** How often what it set aside has been retried. */
  retries?: number;
  /** Whether the last retry gives up on rows that it does not find. */
  forgetMissing?: boolean;
}

/** One step of one run. */
export interface StepContext<Kind extends Step = Step> {
  db: Database;
  job: StepsJob;
  step: Kind;
  run: Pick<Run, 'id' | 'revision'>;
  slot: Slot;
}

export function slotOf({ key, params }: Pick<Run, 'key' | 'params'>): Slot {
  const { date, from, to } = params as RunParams;
  return { key, date, from: new Date(from), to: new Date(to) };
}

export function stepNamed(job: StepsJob, name: string): Step {
  const step = job.steps.find((one) => one.name === name);
  if (!step)
    throw new Refusal(
      'bad-request',
      `${job.name} no longer has the step ${name}; run it again to go on with the steps that it has`,
    );
  return step;
}

/** How messages name a step's settings. */
export function settingOf({ job, step }: Pick<StepContext, 'job' | 'step'>): string {
  return job.kind === 'sequence' ? `jobs.${job.name}.steps.${step.name}` : `jobs.${job.name}`;
}

export function fileOf({ job, slot }: StepContext, file: string | ((slot: Slot) => string)): FileLocation {
  const name = typeof file === 'string' ? withDate(file, slot.date) : file(slot);
  return { name, path: resolve(job.root, name) };
}
