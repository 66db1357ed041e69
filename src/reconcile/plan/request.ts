import { z } from 'zod';
import {
  addDays,
  type CalendarDate,
  calendarDate,
  datesFrom,
  dayBefore,
  daysBetween,
  endOfDay,
} from '../../calendar/dates.js';
import { Refusal } from '../../base/errors.js';
import { validate } from '../../base/validate.js';
import type { ReconcileJob } from '../definition.js';

const MOST_DAYS = 1000;

const reconcileInput = z
  .strictObject({
    /** The business date. The default is yesterday in the job's zone. */
    date: calendarDate.optional(),
    from: calendarDate.optional(),
    to: calendarDate.optional(),
    /** Read everything afresh, as a new revision, even if the files are the same. */
    again: z.boolean().optional(),
    /** When `again` was asked for. A revision published since then counts as the answer. */
    askedAt: z.iso.datetime().optional(),
    /** The version of the job that should begin the run, if a worker has it. */
    definition: z.string().optional(),
    /** Set by the schedule: a file that is still being written counts as missing. */
    scheduled: z.boolean().optional(),
  })
  .superRefine(({ date: single, from, to }, context) => {
    if (single && (from ?? to)) context.addIssue('give either `date`, or `from` and `to`');
    if (!from !== !to) context.addIssue('`from` and `to` go together');
    if (from && to && from > to) context.addIssue('`from` is after `to`');
    if (from && to && daysBetween(from, to) >= MOST_DAYS) context.addIssue(`a range has at most ${MOST_DAYS} days`);
  });

/** The one argument of the `reconcile` workflow. */
export type ReconcileInput = z.input<typeof reconcileInput>;

export interface AskedDays extends Omit<ReconcileInput, 'date'> {
  from: CalendarDate;
  to: CalendarDate;
  dates: CalendarDate[];
}

/** Whether a business day has begun, in the job's zone or by either side's own clock. */
export function hasBegun({ timeZone, ours, theirs }: ReconcileJob, date: CalendarDate): boolean {
  return [{ timeZone, cutOff: undefined }, ours, theirs].some(
    (clock) => endOfDay(addDays(date, -1), clock.timeZone ?? timeZone, clock.cutOff) <= new Date(),
  );
}

export function readRequest(input: unknown, job: ReconcileJob, now: Date): AskedDays {
  const { date: single = dayBefore(now, job.timeZone), ...rest } = validate(
    reconcileInput,
    input ?? {},
    `Run of ${job.name}`,
    'bad-request',
  );
  const { from = single, to = single } = rest;
  if (!hasBegun(job, to))
    throw new Refusal('future', `${to} is in the future, so it has nothing to reconcile; check the date`);
  return { ...rest, from, to, dates: datesFrom(from, to) };
}
