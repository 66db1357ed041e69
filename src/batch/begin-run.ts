import { and, asc, desc, eq, gte, isNotNull, lt, ne, sql } from 'drizzle-orm';
import { timetableOf } from '../calendar/timetable.js';
import type { Queryable } from '../db/database.js';
import { type Execution, jobs, runs } from '../db/schema/runs.js';
import { briefTransaction } from '../db/transaction.js';
import { createRun, IS_LATEST_REVISION, latestRevision, resumeRun, type Run } from '../engine/runs.js';
import { Refusal } from '../base/errors.js';
import { type JobContext, type RunParams, slotOf } from './context.js';
import type { StepsJob } from './definition.js';
import type { AskedRuns, AskedSlot } from './request.js';
import type { RunResult } from './steps.js';

const MOST_RETRIED_RUNS = 1000;

export function catchesUpEach({ schedule, timeZone }: StepsJob): boolean {
  if (schedule?.after) return false;
  return (
    !schedule || (schedule.catchUp ?? (timetableOf(schedule, timeZone).isDailyOrRarer ? 'each' : 'latest')) === 'each'
  );
}

/** Fits a new run's window to those of the runs around it, so that no instant falls in two, nor between them. */
export async function fitWindow(
  { db, job, jobId }: JobContext,
  slot: AskedSlot,
  { scheduled, isDefault }: AskedRuns,
): Promise<AskedSlot> {
  if (!slot.ownsWindow) return slot;
  const ofJob = and(eq(runs.jobId, jobId), ne(runs.key, slot.key));
  const [later] = await db
    .select()
    .from(runs)
    .where(and(ofJob, gte(runs.windowTo, slot.to)))
    .orderBy(asc(runs.windowTo))
    .limit(1);
  if (later?.windowFrom && later.windowFrom < slot.to && job.kind !== 'task') {
    throw new Refusal(
      'bad-request',
      `The time up to ${slot.key} is part of run ${later.key}; to handle its rows once more, give the run an --id`,
    );
  }
  const [earlier] = await db
    .select()
    .from(runs)
    .where(and(ofJob, lt(runs.windowTo, slot.to)))
    .orderBy(desc(runs.windowTo))
    .limit(1);
  const end = earlier?.windowTo;
  if (end && (end > slot.from || (isDefault && !catchesUpEach(job)))) return { ...slot, from: end };
  if (!scheduled || !job.schedule) return slot;

  // Slots that the schedule passed over are this one's, but not those from before there was a schedule.
  const [{ since = null } = {}] = await db.select({ since: jobs.scheduledSince }).from(jobs).where(eq(jobs.id, jobId));
  const beginning = timetableOf(job.schedule, job.timeZone).latest(since ?? slot.from);
  const followsOn = end && since && (end >= since || end >= beginning);
  return { ...slot, from: followsOn ? end : new Date(Math.min(+beginning, +slot.from)) };
}

function slotOfRun(run: Run): AskedSlot {
  return { ...slotOf(run), ownsWindow: run.windowTo !== null };
}

/** Adds what a request implies: with nothing named, a run that was cut short, or for a retry every run that needs one. */
export async function slotsToRun({ db, job, jobId }: JobContext, request: AskedRuns): Promise<AskedSlot[]> {
  if (!request.isDefault) return request.slots;
  if (request.retry) {
    const hasSkipped = and(eq(runs.jobId, jobId), IS_LATEST_REVISION, sql`(${runs.result} ->> 'skipped')::bigint > 0`);
    return (await db.select().from(runs).where(hasSkipped).orderBy(asc(runs.id)).limit(MOST_RETRIED_RUNS)).map(
      slotOfRun,
    );
  }
  const [last] = await db
    .select()
    .from(runs)
    .where(and(eq(runs.jobId, jobId), isNotNull(runs.windowTo)))
    .orderBy(desc(runs.id))
    .limit(1);
  const isCutShort =
    last && ['running', 'failed'].includes(last.state) && last.key !== request.slots[0]?.key && job.kind !== 'task';
  return isCutShort ? [slotOfRun(last), ...request.slots] : request.slots;
}

/** Whether a request means a new revision. An unfinished one resumes even under `again`, unless it was refused. */
export function startsOver(latest: Run, againBefore: Date | undefined): boolean {
  const hasEnded = latest.state === 'finished' || latest.state === 'refused';
  return hasEnded && againBefore !== undefined && latest.endedAt !== null && latest.endedAt < againBefore;
}

async function reopenForRetry(
  tx: Queryable,
  run: Run,
  { execution, forgetMissing }: AskedRuns & { execution: Execution },
): Promise<void> {
  const params = run.params as RunParams;
  await tx
    .update(runs)
    .set({ params: { ...params, forgetMissing, retries: (params.retries ?? 0) + 1 } })
    .where(eq(runs.id, run.id));
  await resumeRun(tx, run.id, execution);
}

/** Begins or resumes a slot's run and returns its id, or returns the result of one that has finished. */
export async function beginRun(
  context: JobContext,
  slot: AskedSlot,
  request: AskedRuns & { execution: Execution; askedAt: string },
): Promise<number | RunResult> {
  const { db, job, jobId } = context;
  const { again, retry, execution } = request;
  const askedAt = new Date(request.askedAt);
  const latest = await latestRevision(db, jobId, slot.key);
  if (!latest && retry)
    throw new Refusal('bad-request', `${job.name} has no run ${slot.key}; \`daybreak runs ${job.name}\` lists them`);
  if (!latest || startsOver(latest, again ? askedAt : undefined)) {
    const { key, date, from, to, ownsWindow } = latest ? slotOfRun(latest) : await fitWindow(context, slot, request);
    const params: RunParams = { date, from: from.toISOString(), to: to.toISOString() };
    const window = ownsWindow ? { windowFrom: from, windowTo: to } : {};
    return createRun(db, { jobId, key, fingerprint: '', params, execution, ...window }, (latest?.revision ?? 0) + 1);
  }
  const result = latest.result as RunResult;
  if (latest.state !== 'finished') await resumeRun(db, latest.id, execution);
  else if (retry && result.skipped > 0 && Number(latest.endedAt) < +askedAt)
    await briefTransaction(db, (tx) => reopenForRetry(tx, latest, request));
  else return result;
  return latest.id;
}
