import { resolve } from 'node:path';
import { deserialize } from 'node:v8';
import { Refusal } from '../base/errors.js';
import { withDate } from '../calendar/dates.js';
import type { Database } from '../db/database.js';
import type { JobContext } from '../engine/job-kind.js';
import type { Run } from '../engine/runs.js';
import type { FileLocation } from '../statements/file.js';
import type { Step, StepsJob } from './definition.js';
import type { FileName, Params, Slot } from './options.js';

export type StepsContext = JobContext<StepsJob>;

/** What a run keeps, so that every attempt is told the same slot. */
export interface RunParams {
  date: string;
  from: string;
  to: string;
  /** The job's own parameters: as they were given, and as their schema made them, serialised by V8 in base 64. */
  given?: Params;
  values?: string;
  /** What sets its parameters apart from the defaults, and from those of other runs. */
  variant?: string;
  /** If a parameter names its file: the rest of its identity, its last path, and the hash of each version of the file that it took. */
  input?: { scope: string; path: string; contents: string[] };
  /** It was asked for by its date, and so is not known to have handled anything later. */
  isNamed?: boolean;
  /** How often what it set aside has been retried. */
  retries?: number;
  /** Those retries were of a sequence that had stopped, and has yet to finish. */
  hasStopped?: boolean;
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

export function valuesFrom(stored: string | undefined): Params {
  return stored ? (deserialize(Buffer.from(stored, 'base64')) as Params) : {};
}

export function slotOf(run: Pick<Run, 'key' | 'params'>): Slot {
  const { date, from, to, values } = paramsOf(run);
  return { key: run.key, date, from: new Date(from), to: new Date(to), params: valuesFrom(values) };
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

export function fileOf({ job, slot }: Pick<StepContext, 'job' | 'slot'>, file: FileName): FileLocation {
  const { key, date, from, to, params } = slot;
  const name = typeof file === 'string' ? withDate(file, date) : file({ key, date, from, to, params });
  return { name, path: resolve(job.root, name) };
}
