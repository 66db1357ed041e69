// What is due of a batch, task or sequence. A wake, an undated `daybreak run` and the overdue check all ask here.
import { dateAt } from '../../calendar/dates.js';
import { instantKey, isManualTrigger, timetableOf, type Timing, type WakeInfo } from '../../calendar/timetable.js';
import type { Due } from '../../engine/job-kind.js';
import { beginSchedule, expectedScheduleOf, isPaused, type ScheduleState } from '../../engine/jobs.js';
import { pauseForNeeds } from '../../engine/needs.js';
import { type Run, unfinishedRuns } from '../../engine/runs.js';
import type { StepsContext } from '../context.js';
import type { CatchUp, Covered, OwedSlot } from './coverage.js';
import type { StepsJob } from '../definition.js';
import { unmetFor } from './needs.js';
import type { Slot } from '../options.js';
import type { StepsInput } from '../planning/request.js';
import { readsFileOfSlot, timetableOfJob, usesSlot } from './slot-use.js';
import { loadCoverage, newestCovering } from './stored-coverage.js';

/** A long wait is taken in pieces, so that a changed config or a pause is noticed. */
const LONGEST_SLEEP_MS = 300_000;
/** Temporal skips a wake that comes while the last one's workflow is still open, so a slot this near is slept for. */
const TOO_NEAR_MS = 5000;
/** A late run of an `after` schedule ends its window at a multiple of this. */
const LATE_SLOTS_ROUND_TO_MS = 10_000;
/** Only slots at least this far apart are slept for, or the workflow of a frequent job would never end. */
const RARE_ENOUGH_TO_WAIT_MS = 60_000;

/** A run that is yet to be made. */
export interface NewSlot extends Omit<Slot, 'params'> {
  /**
   * The schedule that gives the slot its window. Without one the run covers no time, and another may have the same
   * window.
   */
  timing?: Timing;
  /** The schedule owes this slot. Once it has a run, the schedule owes nothing before its end. */
  isOwed?: boolean;
  /** The default is 1. */
  revision?: number;
}

export type RunOrSlot = { run: Run } | { slot: NewSlot };

/** The job's `catchUp` and `startWithin`, with the defaults. */
export function catchUpOf(job: StepsJob): CatchUp {
  // A job with `needs` runs each slot too: a window that went on growing while it waits might never be covered.
  const isEachOwed = timetableOfJob(job).period ?? (job.needs && usesSlot(job));
  const { catchUp = isEachOwed ? 'each' : 'latest', startWithin } = job.schedule ?? {};
  return { each: catchUp === 'each', startWithin };
}

/** The first slot that the schedule owes by `now`, with its window. */
export async function nextOwedSlot(
  context: StepsContext,
  { owedAfter }: ScheduleState,
  now: Date,
  { catchUp = catchUpOf(context.job), assumed }: { catchUp?: CatchUp; assumed?: Covered[] } = {},
): Promise<(NewSlot & OwedSlot) | undefined> {
  const timetable = timetableOfJob(context.job);
  const coverage = await loadCoverage(context, timetable, { from: owedAfter, to: now }, assumed);
  const owed = coverage.nextOwed(owedAfter, now, catchUp);
  const { keyOf, dateOf, timing } = timetable;
  // A window that reaches back takes in the rows of the slots that were passed over, but not their files.
  const own = owed && readsFileOfSlot(context.job) && coverage.windowOf(owed.slot, now);
  return owed && { ...owed, ...own, key: keyOf(owed.slot), date: dateOf(owed.slot), timing, isOwed: true };
}

/** A run of an `after` schedule, whose window begins where the last one's ended. */
export function slotAfter({ schedule, timeZone }: StepsJob, last: Run | undefined, to: Date): NewSlot {
  const from = last?.windowTo ?? new Date(+to - (schedule?.after ?? 0));
  const { timing } = timetableOf(schedule, timeZone);
  return { key: instantKey(to), date: dateAt(to, timeZone), from, to, timing, isOwed: true };
}

/** When the run after `last` is due. */
function dueAfter(last: Run | undefined, after: number): number {
  return last ? Math.max(Number(last.endedAt ?? last.startedAt) + after, Number(last.windowTo)) + 1 : 0;
}

/** A task with `retries: 0` is never called twice unless a person asks. */
export function mayResumeUnasked({ steps }: StepsJob): boolean {
  return !steps.some((step) => step.kind === 'task' && step.retries === 0);
}

/** A run of the schedule that is under way, or was when its workflow was lost. */
async function runUnderWay({ db, jobId }: StepsContext, { since }: ScheduleState): Promise<Run | undefined> {
  return (await unfinishedRuns(db, jobId)).findLast(
    ({ state, windowTo }) => state === 'running' && windowTo && +windowTo > +since - LATE_SLOTS_ROUND_TO_MS,
  );
}

/** The first thing that the schedule has to do by `now`. A slot that has failed is left to a person. */
export async function firstDue(context: StepsContext, state: ScheduleState, now: Date): Promise<RunOrSlot | undefined> {
  const { job } = context;
  const run = mayResumeUnasked(job) && (await runUnderWay(context, state));
  if (run) return { run };
  if (!job.schedule?.after) {
    const slot = await nextOwedSlot(context, state, now);
    return slot && { slot };
  }
  const last = await newestCovering(context);
  const dueAt = dueAfter(last, job.schedule.after);
  // The key follows from the last run, so two wakes that overlap, as after a trigger, start the same one.
  const to = new Date(Math.max(dueAt, +now - (+now % LATE_SLOTS_ROUND_TO_MS)));
  return dueAt <= +now ? { slot: slotAfter(job, last, to) } : undefined;
}

/** The oldest slot that has not finished, for the overdue check. One that is too late to start counts too. */
export async function oldestDue(context: StepsContext, now: Date): Promise<Due | undefined> {
  const { db, job, jobId } = context;
  const state = job.schedule && (await expectedScheduleOf(db, jobId));
  if (!state) return undefined;
  const last = await newestCovering(context);
  const { after } = job.schedule ?? {};
  let at: Date | undefined | null;
  if (last?.state === 'running') at = new Date(Math.max(Number(last.windowTo), +state.since));
  else if (after) at = new Date(Math.max(dueAfter(last, after), +state.since + after));
  else at = (await nextOwedSlot(context, state, now, { catchUp: { each: true } }))?.dueAt;
  if (!at || at > now) return undefined;
  const key = last?.state === 'running' ? last.key : timetableOf(job.schedule, job.timeZone).keyOf(at);
  return { key, at, message: `No run has finished since ${key} fell due` };
}

/** What a wake's workflow tells `nextWakeStep`. Only its first call has `wokenFor`. */
export interface SlotWake extends WakeInfo {
  now: Date;
  /** The key of the slot whose run has just failed to begin. It stays owed, for the next wake. */
  failed?: string;
}

export type WakeStep = { key: string; input: StepsInput } | { sleepMs: number };

/** What a wake should do next, if anything. */
export async function nextWakeStep(
  context: StepsContext,
  { now, wokenFor, beats, failed }: SlotWake,
): Promise<WakeStep | undefined> {
  const { db, job, jobId } = context;
  if (!job.schedule) return undefined;
  const timetable = timetableOf(job.schedule, job.timeZone);
  const isTriggered = wokenFor && !job.schedule.after && isManualTrigger(timetable, { wokenFor, beats });
  if (!isTriggered && (await isPaused(db, jobId))) return undefined;

  const askedAt = now.toISOString();
  const due = await firstDue(context, await beginSchedule(db, jobId), now);
  if (due && 'slot' in due && (await unmetFor(context, due.slot))) return { sleepMs: pauseForNeeds(due.slot) };
  if (due) {
    const { key } = 'run' in due ? due.run : due.slot;
    return key === failed ? undefined : { key, input: { scheduled: true, askedAt } };
  }
  if (job.schedule.after) {
    const dueAt = dueAfter(await newestCovering(context), job.schedule.after);
    return { sleepMs: Math.max(1, Math.min(dueAt - +now, LONGEST_SLEEP_MS)) };
  }
  const latest = timetable.latest(now);
  // With nothing due, a trigger runs a task once more, and a batch's latest slot unless that has finished.
  if (isTriggered && job.kind === 'task') return { key: instantKey(wokenFor), input: { id: instantKey(wokenFor) } };
  if (isTriggered) return { key: timetable.keyOf(latest), input: { askedAt } };
  const next = timetable.next(now);
  const isNear = next && +next - +now < TOO_NEAR_MS && +next - +latest >= RARE_ENOUGH_TO_WAIT_MS;
  return isNear ? { sleepMs: +next - +now } : undefined;
}
