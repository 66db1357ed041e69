// What choosing a run results in, and the steps that every way of choosing shares.
import { Refusal } from '../../base/errors.js';
import { dateAt } from '../../calendar/dates.js';
import { instantKey } from '../../calendar/timetable.js';
import type { Run } from '../../engine/runs.js';
import { paramsOf, type RunParams, slotOf, type StepsContext } from '../context.js';
import type { Covered } from '../scheduling/coverage.js';
import { type NewSlot, type RunOrSlot, slotAfter } from '../scheduling/due-slots.js';
import { timetableOfJob } from '../scheduling/slot-use.js';

/** The run to work on next: one that exists, or a slot that is to get one. */
export type ChosenRun = RunOrSlot & {
  /** The request has no further run after this one. */
  isLast: boolean;
  /**
   * The run was missed or cut short earlier. `again` does not apply to it, and its failure does not hold up the others.
   */
  isCatchUp?: boolean;
  /** The key of the slot whose own run this one takes the place of. */
  standsInFor?: string;
  /** What the run is to store of the request's parameters. */
  paramsToStore?: Pick<RunParams, 'given' | 'values' | 'variant' | 'input'>;
};

/** The chosen run, with the request's parameters in place of those that it has stored. */
export function withRequestedParams({ run, paramsToStore }: Extract<ChosenRun, { run: Run }>): Run {
  return { ...run, params: { ...paramsOf(run), ...paramsToStore } };
}

/** How far a request has come through its runs. */
export interface Progress {
  /** The keys of the runs that the request has dealt with. */
  done: string[];
  /** The windows that a dry run has pretended to cover. */
  assumed?: Covered[];
}

/** A slot with the window that its timetable gives it, whatever runs exist. */
export function timetableSlot({ job }: StepsContext, slot: Date): NewSlot {
  const { keyOf, dateOf, latest } = timetableOfJob(job);
  return { key: keyOf(slot), date: dateOf(slot), from: latest(new Date(+slot - 1)), to: slot };
}

/**
 * The slot that is meant when none is named: the latest. A task without a schedule gets a new one each time, so that it
 * always runs; a batch does not, as it would write twice.
 */
export function defaultSlot(context: StepsContext, now: Date): NewSlot {
  const { job } = context;
  if (job.schedule?.after) return { ...slotAfter(job, undefined, now), timing: undefined };
  if (!job.schedule && job.kind === 'task')
    return { key: instantKey(now), date: dateAt(now, job.timeZone), from: now, to: now };
  return timetableSlot(context, timetableOfJob(job).latest(now));
}

/** The slot at the time that a request names or, if it names none, the default one. */
export function requestedSlot(context: StepsContext, at: Date | undefined, now: Date): NewSlot {
  return at ? timetableSlot(context, at) : defaultSlot(context, now);
}

function requireSameSlot({ job }: StepsContext, run: Run, slot: NewSlot): void {
  const stored = slotOf(run);
  if (timetableOfJob(job).period ? stored.date === slot.date : +stored.to === +slot.to) return;
  throw new Refusal(
    'bad-request',
    `Run ${run.key} is for ${stored.date === slot.date ? instantKey(stored.to) : stored.date}, and an id names one run; give this one another --id, or leave out --date to mean that run`,
  );
}

/**
 * For a run that is named by an id or by its parameters: the `run` that has the name, or else `slot` as a new one. If
 * the request gave a date as well, the run must be for that date.
 */
export function runOrNewSlot(context: StepsContext, run: Run | undefined, slot: NewSlot, hasDate: boolean): RunOrSlot {
  if (!run) return { slot };
  if (hasDate) requireSameSlot(context, run, slot);
  return { run };
}
