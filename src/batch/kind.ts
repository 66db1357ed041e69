// The kind of job that serves `batch`, `task` and `sequence` alike, as a list of steps.
import { and, desc, eq, inArray, sql } from 'drizzle-orm';
import { checkFolder } from '../base/check-folder.js';
import { Refusal } from '../base/errors.js';
import { plural } from '../base/wording.js';
import { isCalendarDate } from '../calendar/dates.js';
import { instantKey, timetableOf } from '../calendar/timetable.js';
import type { Database } from '../db/database.js';
import { checkpoints, runs } from '../db/schema/runs.js';
import type { JobKind, Launch } from '../engine/job-kind.js';
import { countSetAsideOfJob, streamSetAside } from '../engine/set-aside.js';
import { checkKey } from './sources/check-key.js';
import { chooseWithParams } from './planning/choose-with-params.js';
import { settingOf, type StepsContext } from './context.js';
import type { StepsJob } from './definition.js';
import { mayResumeUnasked, oldestDue } from './scheduling/due-slots.js';
import { missingWorkOf, unmetFor } from './scheduling/needs.js';
import { checkParams, variantOf } from './planning/params.js';
import { requireSamePlan } from './planning/pinned-plan.js';
import { dropReplacedQueues, pruneRuns } from './prune.js';
import { readStepsRequest, type StepsInput } from './planning/request.js';
import { withEarlierRuns } from './running/earlier-runs.js';
import { resolveStepsJob } from './resolve.js';
import { timetableOfJob } from './scheduling/slot-use.js';
import type { RunResult } from './running/steps.js';
import { loadCoverage, reportGaps } from './scheduling/stored-coverage.js';

export interface StepsStatus {
  /** The result of the run that finished last. Null for other kinds of job. */
  lastRun: RunResult | null;
}

/** Refuses a scheduled job that has a parameter without a default. */
async function requireDefaults(job: StepsJob): Promise<void> {
  if (!job.schedule) return;
  await checkParams(job).catch((cause: unknown) => {
    throw new Refusal('bad-config', `jobs.${job.name}.params: a schedule gives no parameters, so give each a default`, {
      cause,
    });
  });
}

async function check(db: Database, job: StepsJob): Promise<string[]> {
  await requireDefaults(job);
  const warnings: string[] = [];
  for (const step of job.steps.filter((candidate) => candidate.kind === 'batch')) {
    const { read, export: output } = step;
    const setting = settingOf({ job, step });
    if ('table' in read) warnings.push(...(await checkKey(db, `${setting}.read`, read, db.casing)));
    else if ('file' in read && typeof read.file === 'string')
      await checkFolder(job.root, read.file, `${setting}.read`, 'read');
    if (typeof output?.file === 'string') await checkFolder(job.root, output.file, `${setting}.export`, 'write');
  }
  return warnings;
}

/** Requests that mean the same run get the same workflow id, so that the second joins the first. */
function launch(job: StepsJob, options: StepsInput, now: Date): Launch {
  const input = { ...options, askedAt: now.toISOString() };
  const { id, retry, slots, stretch, params = {} } = readStepsRequest(input, job, now);
  const { keyOf, latest } = timetableOfJob(job);
  const runsNow = job.schedule ? job.schedule.after : job.kind === 'task';
  const unnamed = stretch ? instantKey(stretch.to) : runsNow ? instantKey(now) : keyOf(latest(now));
  const range = [...new Set([...slots.slice(0, 1), ...slots.slice(-1)].map(keyOf))].join('..');
  const name = [retry ? 'retry' : (id ?? (range || unnamed)), variantOf(params)].filter(Boolean).join('+');
  return { workflowType: job.kind, name, input };
}

/** The keys of the runs for a date, under whichever schedule they ran, or of the slot at a time. */
async function keysOn({ db, job, jobId }: StepsContext, date: string): Promise<string[]> {
  if (!isCalendarDate(date)) return readStepsRequest({ date }, job, new Date()).slots.map(timetableOfJob(job).keyOf);
  const found = await db
    .select({ key: runs.key })
    .from(runs)
    .where(and(eq(runs.jobId, jobId), sql`${runs.params} ->> 'date' = ${date}`));
  return found.map(({ key }) => key);
}

/** A batch, a task, or a sequence of them. */
export const stepsKind: JobKind<StepsJob, StepsStatus> = {
  resolve: resolveStepsJob,
  defaultOverdueAfter: 3_600_000,
  check,
  prepare: ({ job }) => requireDefaults(job).then(() => []),
  activitySlots({ steps }) {
    const partitioned = steps.flatMap((step) =>
      step.kind === 'batch' && step.partitions > 1 ? Math.min(step.partitions, step.concurrency) : [],
    );
    return partitioned.length ? Math.max(...partitioned) : 2;
  },

  launch,
  optionsFor: (id) => ({ id }),
  relaunch: (job, { key }) => (mayResumeUnasked(job) ? launch(job, { id: key }, new Date()) : undefined),
  wake({ kind, schedule, timeZone }) {
    if (!schedule) return undefined;
    const timetable = timetableOf(schedule, timeZone);
    const starts = schedule.after ? 'loop' : timetable;
    return { workflowType: 'runOnSchedule', args: [kind], text: timetable.text, starts };
  },
  due: oldestDue,
  async willRun(context, after) {
    const coverage = await loadCoverage(context, timetableOfJob(context.job), { from: after, to: new Date('9999') });
    return (slot) => Boolean(context.job.schedule?.after ?? coverage.windowOf(slot, slot));
  },

  missingWork: missingWorkOf,
  async waitsFor(context, input, now) {
    const { job } = context;
    if (!job.needs && !job.params) return undefined;
    const chosen = await chooseWithParams(context, readStepsRequest(input, job, now), { done: [] });
    return chosen && 'slot' in chosen ? unmetFor(context, chosen.slot) : undefined;
  },

  requireSamePlan,
  // A run's writes to the user's tables stay, so its checkpoints must too.
  abandon: async () => undefined,
  laterRunMakesUp: ({ kind }) => kind === 'task',
  withEarlierWork: withEarlierRuns,
  rowsDone: (steps) => steps.reduce((count, { rows }) => count + rows, 0),

  async status(context) {
    if (!context.jobId) return { lastRun: null, warnings: [] };
    const [last] = await context.db
      .select()
      .from(runs)
      .where(and(eq(runs.jobId, context.jobId), eq(runs.state, 'finished')))
      .orderBy(desc(runs.startedAt))
      .limit(1);
    const lastRun = (last?.result ?? null) as RunResult | null;
    return { lastRun, warnings: [...(lastRun?.warnings ?? []), ...(await reportGaps(context))] };
  },
  problems: async () => [],
  gauges: async ({ db, jobId }) => ({ setAside: await countSetAsideOfJob(db, jobId) }),
  async *setAside(context, { id, date }) {
    yield* streamSetAside(context.db, context.jobId, id ? [id] : date ? await keysOn(context, date) : undefined);
  },

  cleanUp: dropReplacedQueues,
  prune: pruneRuns,

  async openWork(db, jobId) {
    const count = await countSetAsideOfJob(db, jobId);
    return count ? [`${plural(count, 'item')} set aside`] : [];
  },
  // The one step of a batch or a task has the job's name.
  async rename(tx, jobId, { from, to }) {
    const isOneStep = sql`${runs.jobId} = ${jobId} and jsonb_array_length(plan -> 'steps') = 1 and plan #>> '{steps,0,name}' = ${from}
      and (select kind from daybreak.jobs where id = ${jobId}) <> 'sequence'`;
    const ofRuns = inArray(checkpoints.runId, tx.select({ id: runs.id }).from(runs).where(isOneStep));
    await tx.update(checkpoints).set({ step: to }).where(ofRuns);
    await tx
      .update(runs)
      .set({ plan: sql`jsonb_set(plan, '{steps,0,name}', to_jsonb(${to}::text))` })
      .where(isOneStep);
  },
};
