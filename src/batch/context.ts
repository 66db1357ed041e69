// What the code of a batch, task or sequence passes around: the job, the run's stored parameters, and the step.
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

/** The column `runs.params`: what a run stores so that every attempt gets the same slot and parameters. */
export interface RunParams {
  date: string;
  from: string;
  to: string;
  /** The job's own parameters, as they were given. */
  given?: Params;
  /** The parameters as their schema made them, serialised by V8, in base 64. */
  values?: string;
  /** Names the parameters that differ from the defaults, such as `merchant=7`. */
  variant?: string;
  /**
   * Set if a parameter names the run's file. `scope` is what else identifies the run, `path` is where the file last
   * was, and `contents` has the hash of each version of it that was read.
   */
  input?: { scope: string; path: string; contents: string[] };
  /** The run was asked for by its date, so it is not known to have handled anything later. */
  isNamed?: boolean;
  /** How many times its set-aside items have been retried. */
  retries?: number;
  /** The retries were of a sequence that had stopped on set-aside items, and that has yet to finish. */
  hasStopped?: boolean;
  /** Whether the last retry gives up on rows that it does not find. */
  forgetMissing?: boolean;
  /** The key of the slot for which an undated request resumed this run, and started no other. */
  standsInFor?: string;
  /** A write came after its chunk had committed, so the run cannot be trusted, only started over. */
  lostWrites?: boolean;
  /** The run's exports have its key in their names, as another run of its date has the plain names. */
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

/** Reads `RunParams.values`. */
export function valuesFrom(stored: string | undefined): Params {
  return stored ? (deserialize(Buffer.from(stored, 'base64')) as Params) : {};
}

/** The slot that a run was begun for, as the job's code gets it. */
export function slotOf(run: Pick<Run, 'key' | 'params'>): Slot {
  const { date, from, to, values } = paramsOf(run);
  return { key: run.key, date, from: new Date(from), to: new Date(to), params: valuesFrom(values) };
}

/** A slot for one call of the job's code, which may change its dates in place, as with `to.setDate(…)`. */
export function copyOfSlot({ key, date, from, to, params }: Slot): Slot {
  return { key, date, from: new Date(from), to: new Date(to), params };
}

export function stepNamed(job: StepsJob, name: string): Step {
  const step = job.steps.find((candidate) => candidate.name === name);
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

/** Where a step's input or export file is for a slot. */
export function fileOf({ job, slot }: Pick<StepContext, 'job' | 'slot'>, file: FileName): FileLocation {
  const name = typeof file === 'string' ? withDate(file, slot.date) : file(copyOfSlot(slot));
  return { name, path: resolve(job.root, name) };
}
