import { jobNamed, resolveApp } from './config/app.js';
import type { Config } from './config/define.js';
import { type DayOption, listBreaks, listMatches, listRejected } from './control/results.js';
import { openSession } from './control/session.js';
import { planLaunch, type RunOptions, runToEnd, startRun } from './control/start-run.js';
import { type JobStatus, statusOfApp } from './control/status.js';
import type { ReconcileResult } from './reconcile/outcome.js';
import type { Rejected } from './reconcile/rejected.js';
import type { Break, Match } from './reconcile/results.js';

export type { Break, JobStatus, Match, ReconcileResult, Rejected, RunOptions };

/** Starts and inspects an app's jobs. Runs are done by a worker, which may be in another process. */
export interface DaybreakClient<JobName extends string> {
  /** Starts a run and returns at once. Starting one that is under way does nothing. */
  start: (job: JobName, options?: RunOptions) => Promise<{ workflowId: string }>;
  /** Runs to the end. Throws a `Refusal` if the input is wrong, and a `Failure` if running again may help. */
  run: (job: JobName, options?: RunOptions) => Promise<ReconcileResult>;
  status: () => Promise<JobStatus[]>;
  matches: (job: JobName, options?: DayOption) => AsyncIterable<Match>;
  breaks: (job: JobName, options?: DayOption & { pending?: boolean }) => AsyncIterable<Break>;
  rejected: (job: JobName, options?: DayOption) => AsyncIterable<Rejected>;
  close: () => Promise<void>;
}

/** Connects to the servers that `DATABASE_URL` and Temporal's own variables name. */
export async function connect<Given extends Config>(
  config: Given,
): Promise<DaybreakClient<keyof Given['jobs'] & string>> {
  const session = await openSession(resolveApp(config, process.cwd(), 'The config'));
  return {
    start: async (job, options = {}) => {
      const launch = planLaunch(jobNamed(session.app, job), options);
      await startRun(session, launch);
      return { workflowId: launch.workflowId };
    },
    run: async (job, options = {}) => runToEnd(session, planLaunch(jobNamed(session.app, job), options)),
    status: () => statusOfApp(session),
    matches: (job, options) => listMatches(session, job, options),
    breaks: (job, options) => listBreaks(session, job, options),
    rejected: (job, options) => listRejected(session, job, options),
    close: session.close,
  };
}
