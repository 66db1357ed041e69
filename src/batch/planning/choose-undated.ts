// Chooses the run for an undated request, which names no date and no id: `daybreak run JOB`.
import { and, asc, desc, eq, isNotNull, notInArray, sql } from 'drizzle-orm';
import { runs } from '../../db/schema/runs.js';
import { scheduleStateOf } from '../../engine/jobs.js';
import { IS_LATEST_REVISION, IS_UNFINISHED, type Run } from '../../engine/runs.js';
import { chooseForSlot, runWithKey } from './choose-named.js';
import { type ChosenRun, defaultSlot, type Progress } from './chosen-run.js';
import { paramsOf, type StepsContext } from '../context.js';
import { nextOwedSlot, slotAfter } from '../scheduling/due-slots.js';
import type { StepsRequest } from './request.js';
import { followsTimetable } from '../scheduling/slot-use.js';
import { newestCovering } from '../scheduling/stored-coverage.js';

/** The two oldest unfinished runs of slots. A task that has failed does not count, as its next run makes up for it. */
function unfinishedSlots({ db, job, jobId }: StepsContext, { done }: Progress): Promise<Run[]> {
  const needsResuming = job.kind === 'task' ? eq(runs.state, 'running') : IS_UNFINISHED;
  return db
    .select()
    .from(runs)
    .where(
      and(
        eq(runs.jobId, jobId),
        needsResuming,
        IS_LATEST_REVISION,
        isNotNull(runs.windowTo),
        notInArray(runs.key, done),
      ),
    )
    .orderBy(asc(runs.windowTo))
    .limit(2);
}

/**
 * Chooses `last` if resuming it has done the work of the run with `key`. That is so if it was resumed in place of that
 * run, or if it finished while this request waited for the job's lock, as one does whose command was stopped and whose
 * workflow stayed open.
 */
function standIn(last: Run | undefined, key: string, { again, now }: StepsRequest): ChosenRun | undefined {
  if (!last || again) return undefined;
  const hasJustFinished = last.startedAt < now && Number(last.endedAt) >= +now;
  return hasJustFinished || paramsOf(last).standsInFor === key
    ? { run: last, isLast: true, standsInFor: key }
    : undefined;
}

/**
 * For a batch that handles the same rows on any day. Resuming an unfinished run is today's work, and a fresh run would
 * repeat it.
 */
async function chooseWholeTable(context: StepsContext, request: StepsRequest, progress: Progress): Promise<ChosenRun> {
  const { key, to } = defaultSlot(context, request.now);
  const [run, another] = await unfinishedSlots(context, progress);
  if (run) return { run, isLast: !another, isCatchUp: Boolean(another), standsInFor: key };
  const resumed = standIn(await newestCovering(context), key, request);
  return resumed ?? { ...(await chooseForSlot(context, request, to, progress)), isLast: true };
}

/** As `chooseWholeTable`, among the runs that have the same parameters. Returns nothing if `key` needs its own run. */
export async function resumedVariant(
  { db, jobId }: StepsContext,
  request: StepsRequest,
  variant: string,
  key: string,
): Promise<ChosenRun | undefined> {
  const [last] = await db
    .select()
    .from(runs)
    .where(and(eq(runs.jobId, jobId), IS_LATEST_REVISION, sql`${runs.params} ->> 'variant' = ${variant}`))
    .orderBy(desc(runs.id))
    .limit(1);
  const isUnfinished = last && ['running', 'failed', 'refused'].includes(last.state);
  return isUnfinished ? { run: last, isLast: true, standsInFor: key } : standIn(last, key, request);
}

/** Chooses unfinished runs first, then the slots that are owed, and last the latest slot. */
export async function chooseUndated(
  context: StepsContext,
  request: StepsRequest,
  progress: Progress,
): Promise<ChosenRun> {
  const { db, job, jobId } = context;
  const { now } = request;
  const latest = defaultSlot(context, now);
  if (!job.schedule && job.kind === 'task') return { ...(await runWithKey(context, latest)), isLast: true };
  if (!job.schedule && !followsTimetable(job)) return chooseWholeTable(context, request, progress);

  const [unfinished] = await unfinishedSlots(context, progress);
  if (job.schedule?.after) {
    if (unfinished && unfinished.key !== latest.key) return { run: unfinished, isLast: false, isCatchUp: true };
    const last = await newestCovering(context);
    return {
      ...(last && Number(last.windowTo) >= +now ? { run: last } : { slot: slotAfter(job, last, now) }),
      isLast: true,
    };
  }

  // After a schedule is edited, its latest slot can be older than the newest run. That slot was never owed.
  const newest = await newestCovering(context);
  const isPast = newest && Number(newest.windowTo) > +latest.to && Number(newest.windowTo) <= +now;
  const own = isPast ? { run: newest } : await chooseForSlot(context, request, latest.to, progress);
  if (unfinished && !('run' in own && own.run.id === unfinished.id))
    return { run: unfinished, isLast: false, isCatchUp: true };
  const state = await scheduleStateOf(db, jobId);
  const { assumed } = progress;
  // The latest slot runs even if it is too late for `startWithin`, and then reaches back over the others.
  const slot =
    state &&
    ((await nextOwedSlot(context, state, now, { assumed })) ??
      ('slot' in own ? await nextOwedSlot(context, state, now, { assumed, catchUp: { each: false } }) : undefined));
  if (!slot) return { ...own, isLast: true };
  const isLast = slot.key === latest.key;
  return { slot, isLast, isCatchUp: !isLast };
}
