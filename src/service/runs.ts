import { and, desc, eq, inArray } from 'drizzle-orm';
import { executionState } from '../temporal/executions.js';
import { jobNamed } from '../config/app.js';
import { isMigrated } from '../db/migrate.js';
import { jobs, runs, type RunState } from '../db/schema/runs.js';
import { adviceOn } from '../engine/advice.js';
import { findRun, type Run } from '../engine/runs.js';
import { type StepFigures, stepFiguresOf } from '../engine/step-figures.js';
import type { Session } from '../runtime/session.js';

export interface RunStatus {
  job: string;
  key: string;
  revision: number;
  /**
   * `terminated`: its workflow closed without a word to the database. `interrupted`: it is open, but no worker is
   * taking its next step. Running the job again resumes either.
   */
  state: RunState | 'terminated' | 'interrupted';
  workflowId: string;
  startedAt: Date;
  endedAt: Date | null;
  error: string | null;
  steps: StepFigures[];
  /** What would make it faster. */
  advice: string[];
}

/** The database alone cannot know that a run which says it is running still is. */
async function stateOf(session: Session, run: Run): Promise<RunStatus['state']> {
  if (run.state !== 'running') return run.state;
  const workflow = await executionState(await session.temporal(), run.execution);
  if (workflow !== 'closed') return workflow === 'unattended' ? 'interrupted' : 'running';
  const now = await findRun(session.db, run.id);
  return now?.state === 'running' && now.execution.runId === run.execution.runId
    ? 'terminated'
    : (now?.state ?? run.state);
}

export async function describeRun(session: Session, job: string, run: Run): Promise<RunStatus> {
  const { key, revision, startedAt, endedAt, error, execution } = run;
  const steps = await stepFiguresOf(session.db, run.id);
  const { warnings = [] } = (run.result ?? {}) as { warnings?: string[] };
  const state = await stateOf(session, run);
  return {
    job,
    key,
    revision,
    state,
    workflowId: execution.workflowId,
    startedAt,
    endedAt,
    error,
    steps,
    advice: [...warnings, ...steps.flatMap(adviceOn)],
  };
}

/** The newest runs of one job, or of all. */
export async function listRuns(
  session: Session,
  job: string | undefined,
  { limit = 20 }: { limit?: number } = {},
): Promise<RunStatus[]> {
  const { app, db } = session;
  const names = job === undefined ? app.jobs.map(({ name }) => name) : [jobNamed(app, job).name];
  if (!(await isMigrated(db))) return [];
  const found = await db
    .select()
    .from(runs)
    .innerJoin(jobs, eq(jobs.id, runs.jobId))
    .where(and(eq(jobs.app, app.name), inArray(jobs.name, names)))
    .orderBy(desc(runs.startedAt))
    .limit(limit);
  const described: RunStatus[] = [];
  for (const one of found) described.push(await describeRun(session, one.jobs.name, one.runs));
  return described;
}
