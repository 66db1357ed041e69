// Chooses the run for a request that names a date, a range of time or an id.
import { Refusal } from '../../base/errors.js';
import { dateAt } from '../../calendar/dates.js';
import { instantKey } from '../../calendar/timetable.js';
import { scheduleStateOf } from '../../engine/jobs.js';
import { latestRevision } from '../../engine/runs.js';
import { timetableSlot, type Progress, requestedSlot, runOrNewSlot } from './chosen-run.js';
import { slotOf, type StepsContext } from '../context.js';
import type { Coverage } from '../scheduling/coverage.js';
import type { NewSlot, RunOrSlot } from '../scheduling/due-slots.js';
import { isUndated, type StepsRequest } from './request.js';
import { timetableOfJob } from '../scheduling/slot-use.js';
import { loadCoverage } from '../scheduling/stored-coverage.js';

/** The run that has the slot's key, or else the slot as a new one. */
export async function runWithKey({ db, jobId }: StepsContext, slot: NewSlot): Promise<RunOrSlot> {
  const run = await latestRevision(db, jobId, slot.key);
  return run ? { run } : { slot };
}

/**
 * Refuses a slot whose run 0.1.0 deleted under `retain`, which left no trace. Such a slot is known by being one that
 * the schedule has passed, from before the oldest run that is left.
 */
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

/** Chooses the run for the slot at an instant, so that no stretch of time is handled twice unless that is asked for. */
export async function chooseForSlot(
  context: StepsContext,
  request: StepsRequest,
  at: Date,
  { assumed }: Progress,
): Promise<RunOrSlot> {
  const { db, job, jobId } = context;
  const scheduled = timetableSlot(context, at);
  const timetable = timetableOfJob(job);
  const coverage = await loadCoverage(context, timetable, scheduled, assumed);
  const window = coverage.windowOf(at, request.now);
  if (window && !request.again) await refuseForgottenSlot(context, coverage, scheduled);
  if (window) return { slot: { ...scheduled, ...window, timing: timetable.timing } };

  const own = coverage.runOf(at);
  const run = await latestRevision(db, jobId, (own ?? coverage.runOver(at))?.key ?? scheduled.key);
  if (!run) return { slot: scheduled };
  if (own) return { run };
  // From here on, the slot has no run of its own, and its time is part of another slot's run.
  // Pruning merges old runs into one, and `--again` may since have run this slot again by itself.
  const repeated = run.pruned && (await latestRevision(db, jobId, scheduled.key));
  if (repeated && !repeated.windowTo && +slotOf(repeated).to === +scheduled.to) return { run: repeated };
  if (request.again && run.pruned) return { slot: { ...scheduled, revision: run.revision + 1 } };
  if (run.pruned || isUndated(request)) return { run };
  if (job.kind === 'task') return runWithKey(context, scheduled);
  if (request.slots.length > 1 && !request.again) return { run };
  throw new Refusal(
    'already-covered',
    `The time up to ${scheduled.key} is part of run ${run.key}; to handle its rows once more, give the run an --id`,
  );
}

/**
 * An id names a run beside the schedule's, which covers no window. An id that is the slot's own key means the slot's
 * run.
 */
export async function chooseById(
  context: StepsContext,
  request: StepsRequest,
  id: string,
  progress: Progress,
): Promise<RunOrSlot> {
  const [named] = request.slots;
  const slot = requestedSlot(context, named, request.now);
  const run = await latestRevision(context.db, context.jobId, id);
  if (!run && id === slot.key && slot.from < slot.to) return chooseForSlot(context, request, slot.to, progress);
  return runOrNewSlot(context, run, { ...slot, key: id }, named !== undefined);
}

/**
 * Chooses the run for exactly a gap between two runs that no slot falls in, such as moving a schedule under 0.1.0 left.
 */
export async function chooseGap(context: StepsContext, { stretch }: StepsRequest): Promise<RunOrSlot | undefined> {
  if (!stretch) return undefined;
  const { job } = context;
  const timetable = timetableOfJob(job);
  const coverage = await loadCoverage(context, timetable, stretch);
  const key = `${instantKey(stretch.from)}..${instantKey(stretch.to)}`;
  // The run is stored as one of an `after` schedule, so that it is not taken for the slot of a day, week or month.
  const timing = { after: +stretch.to - +stretch.from, timeZone: job.timeZone };
  const chosen = await runWithKey(context, { ...stretch, key, date: dateAt(stretch.to, job.timeZone), timing });
  const gap = coverage.gaps.find(({ from, to }) => +from === +stretch.from && +to === +stretch.to);
  return 'run' in chosen || (gap && !coverage.firstSlotIn(gap, gap.from)) ? chosen : undefined;
}
