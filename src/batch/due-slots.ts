import { and, desc, eq, isNotNull } from 'drizzle-orm';
import { instantKey, isOnBeat, timetableOf } from '../calendar/timetable.js';
import { runs } from '../db/schema/runs.js';
import { passSlot } from '../engine/jobs.js';
import { latestRevision } from '../engine/runs.js';
import { catchesUpEach } from './begin-run.js';
import type { JobContext } from './context.js';
import { readStepsRequest, type StepsInput } from './request.js';

/** A long wait is taken in pieces, so that a changed config or a pause is noticed. */
const LONGEST_SLEEP_MS = 300_000;
/** The schedule skips a wake that comes while the last is still closing, so a slot this near is waited for. */
const TOO_NEAR_MS = 5000;
const LATE_SLOTS_ROUND_TO_MS = 10_000;
const RARE_ENOUGH_TO_WAIT_MS = 60_000;

export interface SlotWake {
  now: Date;
  /** What the schedule woke the job for. Only the first question of a wake has it. */
  wokenFor?: Date;
  /** The slot that this wake has just dealt with. */
  handled?: Date;
}

export type DueSlot = { key: string; input: StepsInput; slot?: number } | { sleepMs: number };

/** The key follows from the last run, so two wakes that overlap, as after a trigger, start the same one. */
async function dueAfterDelay({ db, jobId }: JobContext, after: number, now: Date): Promise<DueSlot> {
  const [last] = await db
    .select()
    .from(runs)
    .where(and(eq(runs.jobId, jobId), isNotNull(runs.windowTo)))
    .orderBy(desc(runs.windowTo))
    .limit(1);
  const dueAt = last?.endedAt ? +last.endedAt + after + 1 : 0;
  if (dueAt > +now) return { sleepMs: Math.min(dueAt - +now, LONGEST_SLEEP_MS) };
  const unfinished = last?.state === 'running' ? last.windowTo : null;
  const slot = unfinished ?? new Date(Math.max(dueAt, +now - (+now % LATE_SLOTS_ROUND_TO_MS)));
  return { key: instantKey(slot), input: { askedAt: slot.toISOString() } };
}

/** What the schedule should do next, if anything. */
export async function nextDueSlot(
  context: JobContext,
  { now, wokenFor, handled }: SlotWake,
): Promise<DueSlot | undefined> {
  const { db, job, jobId } = context;
  const { schedule } = job;
  if (!schedule) return undefined;
  if (schedule.after) return dueAfterDelay(context, schedule.after, now);

  const timetable = timetableOf(schedule, job.timeZone);
  const latest = timetable.latest(now);
  const tooLate = new Date(+now - (schedule.startWithin ?? +now) - 1);
  for (let passed = await passSlot(db, jobId, handled); latest > passed && latest > tooLate;) {
    const slot = (catchesUpEach(job) && timetable.next(passed > tooLate ? passed : tooLate)) || latest;
    const key = timetable.keyOf(slot);
    const run = await latestRevision(db, jobId, key);
    if (!run || run.state === 'running')
      return { key, slot: +slot, input: { date: slot.toISOString(), scheduled: true } };
    passed = await passSlot(db, jobId, slot);
  }

  // A wake between the schedule's own is a person's trigger. A task runs once more; a batch only if its slot has not.
  if (wokenFor && !isOnBeat(wokenFor, timetable.wakes(now))) {
    const input = job.kind === 'task' ? { id: instantKey(wokenFor) } : { askedAt: now.toISOString() };
    return { key: readStepsRequest(input, job, now).slots[0]?.key ?? '', input };
  }
  const next = timetable.next(now);
  const isNear = next && +next - +now < TOO_NEAR_MS && +next - +latest >= RARE_ENOUGH_TO_WAIT_MS;
  return isNear ? { sleepMs: +next - +now } : undefined;
}
