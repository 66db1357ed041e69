// All that the rest of Daybreak needs to know about a kind of job. Each kind's folder implements it once, in `kind.ts`.
import type { Schedule } from '../calendar/schedule.js';
import type { Timetable } from '../calendar/timetable.js';
import type { Database } from '../db/database.js';
import type { Transaction } from '../db/transaction.js';
import type { Slice } from './chunks.js';
import type { Need, NeededWindow } from './needs.js';
import type { Run } from './runs.js';
import type { SetAside } from './set-aside.js';

/** What a job gets from the config around it. */
export interface JobBase {
  app: string;
  name: string;
  /** The folder that file names start from. */
  root: string;
  timeZone: string;
}

/** What every job has once its options are resolved. Each kind extends it. */
export interface AnyJob extends JobBase {
  kind: string;
  schedule?: Schedule;
  needs?: Need[];
}

/** A job, with its database and its id in the table `jobs`. */
export interface JobContext<Job extends AnyJob = AnyJob> {
  db: Database;
  job: Job;
  jobId: number;
}

/** Which run of a job is meant. */
export interface RunOptions {
  /** A business date, or the date or time of a slot. The default is whatever is due, up to yesterday or the latest slot. */
  date?: string;
  /** The first date or time of a range to run. */
  from?: string;
  /** The last date or time of that range. The default is yesterday, or the latest slot. */
  to?: string;
  /** Names the run of a batch, task or sequence. Runs with the same id are one run. */
  id?: string;
  /** For a job that has `params`. They are JSON values, and are kept in the workflow's history. */
  params?: object;
  /** Makes a new revision even if the run has finished. The default is false. */
  again?: boolean;
}

export interface RetryOptions {
  /** Goes over the items that are set aside, in place of a new run. */
  retry?: boolean;
  /** Gives up on set-aside items whose rows are no longer found. The default is false. */
  forgetMissing?: boolean;
}

/** A workflow to start, with every default settled so that starting it twice means the same. */
export interface Launch {
  workflowType: string;
  /** The end of the workflow's id. */
  name: string;
  input: { again?: boolean; retry?: boolean; askedAt?: string; definition?: string };
}

/** The Temporal schedule that wakes a job, and the workflow that it starts. */
export interface Wake {
  workflowType: string;
  args: unknown[];
  /** For people, such as "every 5 minutes". */
  text: string;
  /**
   * When the workflow starts: at the slots of a timetable; as one `loop` that sleeps between runs; or only
   * `when-triggered` by a person, as workers watch the job themselves.
   */
  starts: Timetable | 'loop' | 'when-triggered';
}

/** What a worker offers to the loops of a job that it watches. */
export interface Watcher {
  /** Starts a row's workflow, or wakes the one that it has. */
  track: (row: { id: string; within: number }) => void;
  /** Records how late a transaction expired its rows, for the metrics. */
  onExpired: (lateMs: number) => void;
}

/** Does one round of work, and returns how many milliseconds to sleep before the next. */
export type WatchLoop = (slice: Slice) => Promise<number>;

/** The oldest work that should be done and is not. */
export interface Due {
  /** Names the work. It stays the same while the work is overdue, so that one alert is raised for it. */
  key: string;
  /** From when it counts towards `overdueAfter`. */
  at: Date;
  /** Says what is overdue. */
  message: string;
}

/** A job's current figures, for the metrics. */
export interface Gauges {
  setAside: number;
  openBreaks?: Record<string, number>;
  overdueRows?: number;
  overdueSeconds?: number;
}

/** A kind of job. `Status` is what it adds to the output of `daybreak status`. */
export interface JobKind<Job extends AnyJob, Status = object> {
  /** Checks a definition's options and fills in their defaults. `where` names it in messages. */
  resolve(definition: { kind: string; options: unknown }, place: JobBase, where: string): Job;
  /** How many milliseconds work may be due before it counts as overdue, unless the config says. */
  defaultOverdueAfter: number;
  /** How many of the job's activities one worker runs at a time. */
  activitySlots(job: Job): number;
  /** Checks the job's tables and folders. Returns warnings, and throws a refusal. */
  check(db: Database, job: Job): Promise<string[]>;
  /** What a worker does before it takes any of the job's work. Returns warnings, and throws a refusal. */
  prepare?(context: JobContext<Job>): Promise<string[]>;

  /** The workflow to start for a request. Throws a refusal if the options do not fit the job. */
  launch(job: Job, options: RunOptions & RetryOptions, now: Date): Launch;
  /** The options that ask for the run with this key. */
  optionsFor(key: string): RunOptions;
  /** The workflow that resumes a run whose own Temporal has lost, if that is safe without a person. */
  relaunch(job: Job, run: Run): Launch | undefined;
  /** The job's schedule, if it runs by itself. */
  wake(job: Job): Wake | undefined;
  /** The loops that one worker keeps going for a job that it watches, and the run that has their errors. */
  watch?(context: JobContext<Job>, watcher: Watcher): Promise<{ runId: number; loops: WatchLoop[] }>;
  /** The oldest work that is due and not done. It must go by the same records as a wake does. */
  due(context: JobContext<Job>, now: Date): Promise<Due | undefined>;
  /** Returns a test of whether a slot after an instant will really run, given the runs that exist. */
  willRun(context: JobContext<Job>, after: Date): Promise<(slot: Date) => boolean>;

  /** What the job has yet to do before another that needs it may run for a window. A job that has never run has the id 0. */
  missingWork(context: JobContext<Job>, window: NeededWindow): Promise<string | undefined>;
  /**
   * Which of its `needs` would hold up the run that a request begins, as a sentence. Refuses parameters that do not
   * fit.
   */
  waitsFor(context: JobContext<Job>, input: Launch['input'], now: Date): Promise<string | undefined>;

  /** Refuses to go on with a run under settings that its checkpoints do not fit. */
  requireSamePlan(context: JobContext<Job>, run: Run): Promise<void>;
  /** Called when a run has been refused or cancelled. */
  abandon(db: Database, runId: number, state: 'refused' | 'cancelled'): Promise<void>;
  /** Whether a later success makes up for a run that failed. It never does if the failed run left rows unhandled. */
  laterRunMakesUp(job: Job): boolean;
  /** A workflow's result, with the work of an earlier one for the same request, which its caller has waited for. */
  withEarlierWork(result: unknown, earlier: unknown, context: JobContext<Job>): unknown;
  /** The rows that earlier attempts of a run have already stored or written. */
  rowsDone(steps: { step: string; rows: number }[]): number;

  /** What `daybreak status` shows of the job. A job that has never run has the id 0. */
  status(context: JobContext<Job>): Promise<Status & { warnings: string[] }>;
  /** What a person must put right, beside runs that have failed. Each fails `status --check`. */
  problems(context: JobContext<Job>): Promise<string[]>;
  gauges(context: JobContext<Job>): Promise<Gauges>;
  setAside(context: JobContext<Job>, which: Pick<RunOptions, 'id' | 'date'>): AsyncIterable<SetAside>;

  /** Clears away what unfinished and replaced runs have left behind. */
  cleanUp(context: JobContext<Job>, now: Date): Promise<void>;
  /** Why `retain` may not be this many milliseconds, or nothing if it may. */
  validateRetain?(job: Job, retain: number): string | undefined;
  /** Deletes results from before an instant, under `retain`, without forgetting what has run. */
  prune(context: JobContext<Job>, before: Date): Promise<void>;

  // The last two also serve a job that has left the config, so they go by the database alone.
  /** The unfinished work that retiring the job would hide, such as "3 open breaks". */
  openWork(db: Database, jobId: number): Promise<string[]>;
  /**
   * Updates a job's records for its new name. `absorbs` is the id of a job that was created under that name meanwhile,
   * and is merged into this one.
   */
  rename(tx: Transaction, jobId: number, names: { from: string; to: string }, absorbs?: number): Promise<void>;
}
