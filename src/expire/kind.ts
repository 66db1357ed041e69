// The `expire` kind of job.
import { and, eq, inArray, lt, ne, type SQL, sql } from 'drizzle-orm';
import { messageOf, Refusal } from '../base/errors.js';
import { validate } from '../base/validate.js';
import { plural } from '../base/wording.js';
import { timetableOf } from '../calendar/timetable.js';
import { checkpoints, runs } from '../db/schema/runs.js';
import { setAside } from '../db/schema/set-aside.js';
import { effects, reminded } from '../db/schema/outbox.js';
import type { Transaction } from '../db/transaction.js';
import type { Due, JobContext, JobKind, RunOptions } from '../engine/job-kind.js';
import { expectedScheduleOf } from '../engine/jobs.js';
import { latestRevision } from '../engine/runs.js';
import { countSetAsideOfJob, streamSetAside } from '../engine/set-aside.js';
import { type ExpiryBacklog, backlogOf } from './backlog.js';
import { checkExpireJob } from './check.js';
import { type ExpireJob, expireOptions } from './definition.js';
import { missingWorkOf, slotOwed, unmetForSweep } from './needs.js';
import { findOutbox, STANDING_RUN_KEY, withOutbox } from './outbox.js';
import { watchLoops } from './watch.js';

const RUNS_AT_A_TIME = 5000;

export interface ExpireStatus {
  /** What an `expire` job has yet to do. Null for other kinds. */
  backlog: ExpiryBacklog | null;
}

async function backlog({ db, job, jobId }: JobContext<ExpireJob>): Promise<ExpiryBacklog> {
  return backlogOf(db, job, jobId ? await findOutbox(db, job) : undefined);
}

function refuseRunOptions({ name }: ExpireJob, { id, date, from, to, params }: RunOptions): void {
  if (id ?? date ?? from ?? to ?? params)
    throw new Refusal(
      'bad-request',
      `${name} expires whatever is overdue now, so it takes no date and no id, nor any parameter`,
    );
}

async function due(context: JobContext<ExpireJob>, now: Date): Promise<Due | undefined> {
  const { db, job, jobId } = context;
  if (job.schedule) {
    const state = await expectedScheduleOf(db, jobId);
    const at = state && (await slotOwed(context, state, now));
    const key = at && timetableOf(job.schedule, job.timeZone).keyOf(at);
    return at && key ? { key, at, message: `No run has finished since ${key} fell due` } : undefined;
  }
  const { overdue, lateSeconds } = await backlog(context);
  const at = new Date(+now - lateSeconds * 1000);
  const key = at.toISOString().slice(0, 16);
  return overdue ? { key, at, message: `${overdue} rows are overdue, the oldest since ${key}Z` } : undefined;
}

/** The id of a job's outbox checkpoint, as a subquery. */
const outboxOf = (jobId: number): SQL =>
  sql`(select c.id from ${checkpoints} c join ${runs} r on r.id = run_id where job_id = ${jobId} and key = ${STANDING_RUN_KEY} and part = 0)`;

/** Moves the outbox of the job `absorbs` into this job's, as a job has only one standing run. */
async function absorbOutbox(tx: Transaction, jobId: number, absorbs: number): Promise<void> {
  await tx.execute(sql`
    insert into ${reminded} select ${jobId}, deadline, before, item from ${reminded} where job_id = ${absorbs} on conflict do nothing`);
  if (!(await latestRevision(tx, jobId, STANDING_RUN_KEY))) return;
  for (const queue of [effects, setAside])
    await tx.execute(
      sql`update ${queue} set checkpoint_id = ${outboxOf(jobId)} where checkpoint_id = ${outboxOf(absorbs)}`,
    );
  await tx.delete(runs).where(and(eq(runs.jobId, absorbs), eq(runs.key, STANDING_RUN_KEY)));
}

export const expireKind: JobKind<ExpireJob, ExpireStatus> = {
  resolve({ options }, place, where) {
    const own = validate(expireOptions, options, where);
    return { ...own, ...place, timeZone: own.timeZone ?? place.timeZone, kind: 'expire' };
  },
  defaultOverdueAfter: 60_000,
  // A sweep, and single rows waiting out their last second.
  activitySlots: () => 8,
  check: checkExpireJob,
  async prepare(context) {
    const warnings = await checkExpireJob(context.db, context.job);
    await withOutbox(context);
    return warnings;
  },

  launch(job, options) {
    refuseRunOptions(job, options);
    return { workflowType: 'expire', name: 'sweep:now', input: { retry: options.retry } };
  },
  // The next sweep takes whatever is overdue.
  optionsFor: () => ({}),
  relaunch: () => undefined,
  wake({ schedule, timeZone }) {
    if (!schedule) return { workflowType: 'expire', args: [], text: 'at each deadline', starts: 'when-triggered' };
    const starts = timetableOf(schedule, timeZone);
    return { workflowType: 'expire', args: [{ scheduled: true }], text: starts.text, starts };
  },
  async watch(context, watcher) {
    const watched = await withOutbox(context);
    return { runId: watched.outbox.runId, loops: watchLoops(watched, watcher) };
  },
  due,
  willRun: async () => () => true,

  missingWork: missingWorkOf,
  waitsFor: (context, _, now) => unmetForSweep(context, now),

  // A sweep keeps no position: each row is tested as it is expired.
  requireSamePlan: async () => undefined,
  abandon: async () => undefined,
  laterRunMakesUp: () => true,
  withEarlierWork: (result: { expired: number } | null, earlier: { expired: number } | null) =>
    result ? { ...result, expired: result.expired + (earlier?.expired ?? 0) } : earlier,
  rowsDone: () => 0,

  status: async (context) => ({
    // Whoever asks may have a role that can only read.
    warnings: await checkExpireJob(context.db, context.job).catch((error: unknown) => [messageOf(error)]),
    backlog: await backlog(context),
  }),
  async problems({ db, job, jobId }) {
    const error = !job.schedule && (await latestRevision(db, jobId, STANDING_RUN_KEY))?.error;
    return error ? [`Watching the deadlines fails: ${error}`] : [];
  },
  async gauges(context) {
    const { skipped, overdue, lateSeconds } = await backlog(context);
    return { setAside: skipped, overdueRows: overdue, overdueSeconds: lateSeconds };
  },
  setAside({ db, job, jobId }, which) {
    refuseRunOptions(job, which);
    return streamSetAside(db, jobId);
  },

  cleanUp: async () => undefined,
  async prune({ db, jobId }, before) {
    const isOld = and(eq(runs.jobId, jobId), ne(runs.state, 'standing'), lt(runs.endedAt, before));
    const old = db.select({ id: runs.id }).from(runs).where(isOld).orderBy(runs.id).limit(RUNS_AT_A_TIME);
    await db.delete(runs).where(inArray(runs.id, old));
  },

  async openWork(db, jobId) {
    const skipped = await countSetAsideOfJob(db, jobId);
    const unsent = await db.$count(effects, sql`checkpoint_id = ${outboxOf(jobId)}`);
    return [
      ...(skipped ? [`${plural(skipped, 'row')} set aside`] : []),
      ...(unsent ? [`${plural(unsent, 'effect')} not yet sent`] : []),
    ];
  },
  rename: async (tx, jobId, _, absorbs) => (absorbs ? absorbOutbox(tx, jobId, absorbs) : undefined),
};
