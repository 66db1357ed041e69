// Which run a request is for next, given those that there are. It only reads, so a dry run can ask too.
import { and, asc, eq, isNotNull, notInArray, sql } from 'drizzle-orm';
import { Refusal } from '../base/errors.js';
import { dateAt } from '../calendar/dates.js';
import { instantKey } from '../calendar/timetable.js';
import { checkpoints, runs, setAside } from '../db/schema/runs.js';
import { scheduleStateOf } from '../engine/jobs.js';
import { IS_LATEST_REVISION, IS_UNFINISHED, latestRevision, type Run } from '../engine/runs.js';
import { paramsOf, type RunParams, slotOf, type StepsContext } from './context.js';
import type { Coverage, Covered } from './coverage.js';
import { firstDue, type NewSlot, nextOwedSlot, type RunOrSlot, slotAfter } from './due-slots.js';
import { isBare, lackOfSlot, type StepsRequest } from './request.js';
import { followsTimetable, timetableOfJob } from './slot-use.js';
import { loadCoverage, newestCovering } from './stored-coverage.js';

const MOST_RETRIED_RUNS = 1000;

export type ChosenRun = RunOrSlot & {
  isLast: boolean;
  /** It was not asked for by name, so `again` is not for it, and its failure does not hold up the others. */
  isCatchUp?: boolean;
  /** It is resumed in place of this slot's own run. */
  standsInFor?: string;
  /** What the run is to keep of the request's parameters. */
  kept?: Pick<RunParams, 'given' | 'values' | 'variant' | 'input'>;
};

export interface Progress {
  /** The keys of the runs that the request has dealt with. */
  done: string[];
  /** The windows that a dry run has pretended to cover. */
  assumed?: Covered[];
}

/** A slot as its timetable has it, whatever has run. */
export function plainSlot({ job }: StepsContext, slot: Date): NewSlot {
  const { keyOf, dateOf, latest } = timetableOfJob(job);
  return { key: keyOf(slot), date: dateOf(slot), from: latest(new Date(+slot - 1)), to: slot };
}

/** The slot that is meant when none is named. With none to repeat, a task simply runs; a batch would write twice. */
export function defaultSlot(context: StepsContext, now: Date): NewSlot {
  const { job } = context;
  if (job.schedule?.after) return { ...slotAfter(job, undefined, now), timing: undefined };
  if (!job.schedule && job.kind === 'task')
    return { key: instantKey(now), date: dateAt(now, job.timeZone), from: now, to: now };
  return plainSlot(context, timetableOfJob(job).latest(now));
}

async function runWithKey({ db, jobId }: StepsContext, slot: NewSlot): Promise<RunOrSlot> {
  const run = await latestRevision(db, jobId, slot.key);
  return run ? { run } : { slot };
}

/** Under `retain`, 0.1.0 deleted runs without a trace. A slot that the schedule has passed, before any that is left, was one. */
async function refuseForgottenSlot(
  { db, job, jobId }: StepsContext,
  { gaps }: Coverage,
  { key, to }: NewSlot,
): Promise<void> {
  const state = to <= (gaps[0]?.to ?? to) && (await scheduleStateOf(db, jobId));
  if (!state || to <= state.since || to > state.owedAfter) return;
  throw new Refusal(
    'already-covered',
    `The schedule of ${job.name} has dealt with ${key}, but no record of that run is left; to run it all the same, pass --again`,
  );
}

async function chooseForSlot(
  context: StepsContext,
  request: StepsRequest,
  at: Date,
  { assumed }: Progress,
): Promise<RunOrSlot> {
  const { db, job, jobId } = context;
  const plain = plainSlot(context, at);
  const timetable = timetableOfJob(job);
  const coverage = await loadCoverage(context, timetable, plain, assumed);
  const window = coverage.windowOf(at, request.now);
  if (window && !request.again) await refuseForgottenSlot(context, coverage, plain);
  if (window) return { slot: { ...plain, ...window, timing: timetable.timing } };

  const own = coverage.runOf(at);
  const run = await latestRevision(db, jobId, (own ?? coverage.runOver(at))?.key ?? plain.key);
  if (!run) return { slot: plain };
  if (own) return { run };
  // Its time is part of another slot's run.
  const repeated = run.pruned && (await latestRevision(db, jobId, plain.key));
  if (repeated && !repeated.windowTo && +slotOf(repeated).to === +plain.to) return { run: repeated };
  if (request.again && run.pruned) return { slot: { ...plain, revision: run.revision + 1 } };
  if (run.pruned || isBare(request)) return { run };
  if (job.kind === 'task') return runWithKey(context, plain);
  if (request.slots.length > 1 && !request.again) return { run };
  throw new Refusal(
    'already-covered',
    `The time up to ${plain.key} is part of run ${run.key}; to handle its rows once more, give the run an --id`,
  );
}

async function chooseById(
  context: StepsContext,
  request: StepsRequest,
  id: string,
  progress: Progress,
): Promise<RunOrSlot> {
  const [named] = request.slots;
  const slot = named ? plainSlot(context, named) : defaultSlot(context, request.now);
  const run = await latestRevision(context.db, context.jobId, id);
  if (!run && id === slot.key && slot.from < slot.to) return chooseForSlot(context, request, slot.to, progress);
  if (!run) return { slot: { ...slot, key: id } };
  if (named) requireSameSlot(context, run, slot);
  return { run };
}

export function requireSameSlot({ job }: StepsContext, run: Run, slot: NewSlot): void {
  const stored = slotOf(run);
  if (timetableOfJob(job).period ? stored.date === slot.date : +stored.to === +slot.to) return;
  throw new Refusal(
    'bad-request',
    `Run ${run.key} is for ${stored.date === slot.date ? instantKey(stored.to) : stored.date}, and an id names one run; give this one another --id, or leave out --date to mean that run`,
  );
}

/** Time between two runs that no slot falls in, as a schedule that was moved under 0.1.0 left. */
async function chooseGap(context: StepsContext, { stretch }: StepsRequest): Promise<RunOrSlot | undefined> {
  if (!stretch) return undefined;
  const { job } = context;
  const timetable = timetableOfJob(job);
  const coverage = await loadCoverage(context, timetable, stretch);
  const key = `${instantKey(stretch.from)}..${instantKey(stretch.to)}`;
  // Like a run of an `after` schedule, it is no day's, week's or month's slot.
  const timing = { after: +stretch.to - +stretch.from, timeZone: job.timeZone };
  const chosen = await runWithKey(context, { ...stretch, key, date: dateAt(stretch.to, job.timeZone), timing });
  const gap = coverage.gaps.find(({ from, to }) => +from === +stretch.from && +to === +stretch.to);
  return 'run' in chosen || (gap && !coverage.firstSlotIn(gap, gap.from)) ? chosen : undefined;
}

async function chooseRetry({ db, job, jobId }: StepsContext, { done }: Progress): Promise<ChosenRun | undefined> {
  const hasStopped = sql`${runs.state} = 'failed' and exists (select from ${checkpoints} c
    join ${setAside} a on a.checkpoint_id = c.id where c.run_id = "runs"."id" and resolved_at is null)`;
  const hasSkipped = and(
    eq(runs.jobId, jobId),
    IS_LATEST_REVISION,
    sql`((${runs.result} ->> 'skipped')::bigint > 0 ${sql`or ${hasStopped}`.if(job.stopOnSetAside)})`,
  );
  const found = await db.select().from(runs).where(hasSkipped).orderBy(asc(runs.id)).limit(MOST_RETRIED_RUNS);
  const [run, another] = found.filter(({ key }) => !done.includes(key));
  return run && { run, isLast: !another };
}

/** The two oldest. A task that has failed is made up for by its next run. */
function slotsCutShort({ db, job, jobId }: StepsContext, { done }: Progress): Promise<Run[]> {
  const isCutShort = job.kind === 'task' ? eq(runs.state, 'running') : IS_UNFINISHED;
  return db
    .select()
    .from(runs)
    .where(
      and(eq(runs.jobId, jobId), isCutShort, IS_LATEST_REVISION, isNotNull(runs.windowTo), notInArray(runs.key, done)),
    )
    .orderBy(asc(runs.windowTo))
    .limit(2);
}

/** A batch that handles the same rows on any day. Resuming its run is this day's work, and a fresh one would repeat it. */
async function chooseWholeTable(context: StepsContext, request: StepsRequest, progress: Progress): Promise<ChosenRun> {
  const { key, to } = defaultSlot(context, request.now);
  const [run, another] = await slotsCutShort(context, progress);
  if (run) return { run, isLast: !another, isCatchUp: Boolean(another), standsInFor: key };
  const last = await newestCovering(context);
  // A run whose command was stopped is still open in Temporal, and finishes while this request waits for the lock.
  const hasJustResumed = last && last.startedAt < request.now && Number(last.endedAt) >= +request.now;
  if (last && !request.again && (hasJustResumed || paramsOf(last).standsInFor === key))
    return { run: last, isLast: true, standsInFor: key };
  return { ...(await chooseForSlot(context, request, to, progress)), isLast: true };
}

/** Runs that were cut short, then the slots that are owed, and last the latest slot. */
async function chooseBare(context: StepsContext, request: StepsRequest, progress: Progress): Promise<ChosenRun> {
  const { db, job, jobId } = context;
  const { now } = request;
  const latest = defaultSlot(context, now);
  if (!job.schedule && job.kind === 'task') return { ...(await runWithKey(context, latest)), isLast: true };
  if (!job.schedule && !followsTimetable(job)) return chooseWholeTable(context, request, progress);

  const [cutShort] = await slotsCutShort(context, progress);
  if (job.schedule?.after) {
    if (cutShort && cutShort.key !== latest.key) return { run: cutShort, isLast: false, isCatchUp: true };
    const last = await newestCovering(context);
    return {
      ...(last && Number(last.windowTo) >= +now ? { run: last } : { slot: slotAfter(job, last, now) }),
      isLast: true,
    };
  }

  // Under an edited schedule, the latest slot can be one from before the runs that there are. It was never owed.
  const newest = await newestCovering(context);
  const isPast = newest && Number(newest.windowTo) > +latest.to && Number(newest.windowTo) <= +now;
  const own = isPast ? { run: newest } : await chooseForSlot(context, request, latest.to, progress);
  if (cutShort && !('run' in own && own.run.id === cutShort.id))
    return { run: cutShort, isLast: false, isCatchUp: true };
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

export async function chooseRun(
  context: StepsContext,
  request: StepsRequest,
  progress: Progress,
): Promise<ChosenRun | undefined> {
  const { db, job, jobId } = context;
  const { id, slots, scheduled, retry, now } = request;
  if (scheduled) {
    const state = job.schedule && (await scheduleStateOf(db, jobId));
    const due = state && (await firstDue(context, state, now));
    return due && { ...due, isLast: true };
  }
  if (isBare(request)) return retry ? chooseRetry(context, progress) : chooseBare(context, request, progress);
  const only = id === undefined ? await chooseGap(context, request) : await chooseById(context, request, id, progress);
  if (only) return { ...only, isLast: true };
  const slot = slots[progress.done.length];
  if (!slot) throw lackOfSlot(job, request);
  return { ...(await chooseForSlot(context, request, slot, progress)), isLast: slot === slots.at(-1) };
}
