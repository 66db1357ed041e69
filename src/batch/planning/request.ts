// Validates the input of a `batch`, `task` or `sequence` workflow, and works out which slots it names.
import { z } from 'zod';
import { Refusal } from '../../base/errors.js';
import { validate } from '../../base/validate.js';
import { dateAt, dayBefore, endOfDay, isCalendarDate, readInstant } from '../../calendar/dates.js';
import { instantKey, type Timetable } from '../../calendar/timetable.js';
import type { Window } from '../scheduling/coverage.js';
import type { StepsJob } from '../definition.js';
import { picksRowsByWindow, timetableOfJob } from '../scheduling/slot-use.js';

const MOST_SLOTS = 1000;
/** How far the clocks of two machines may differ. A slot within this of now does not count as the future. */
export const CLOCK_SLACK_MS = 5000;

const dateOrTime = z
  .string()
  .refine((text) => readInstant(text, 'UTC'), 'must be a date such as 2026-03-02, or an ISO time');

const stepsInput = z
  .strictObject({
    /** Names the run, in place of its slot. */
    id: z
      .string()
      .regex(/^[^\p{Cc}]{1,200}$/u, 'must be up to 200 printable characters')
      .optional(),
    /** The slots on a date, or the one at a time. */
    date: dateOrTime.optional(),
    from: dateOrTime.optional(),
    to: dateOrTime.optional(),
    params: z.record(z.string(), z.json('must be a JSON value').optional()).optional(),
    again: z.boolean().optional(),
    /** Go over what finished runs have set aside. */
    retry: z.boolean().optional(),
    /** With `retry`: give up on items whose rows are no longer found. */
    forgetMissing: z.boolean().optional(),
    /** When the run was asked for. It settles what is due, and a revision finished since then answers `again`. */
    askedAt: z.iso.datetime().optional(),
    /** The version of the job that should begin the run, if a worker has it. */
    definition: z.string().optional(),
    /** Set by a wake: run the first slot that is due, and no other. */
    scheduled: z.boolean().optional(),
  })
  .superRefine(({ id, date, from, to, again, retry }, context) => {
    if (from && (date ?? id)) context.addIssue('give `from` without `date` and `id`');
    if (to && !from) context.addIssue('`to` needs `from`');
    if (again && retry) context.addIssue('give either `again` or `retry`');
  });

/** The one argument of the `batch`, `task` and `sequence` workflows. */
export type StepsInput = Omit<z.input<typeof stepsInput>, 'params'> & { params?: object };

export interface StepsRequest extends StepsInput {
  /** When the run was asked for. */
  now: Date;
  /** The slots that were named. Empty if no date was. */
  slots: Date[];
  /** A range that was given as two times, which may be a gap between runs that no slot falls in. */
  stretch?: Window;
}

/** The refusal for a date or a range that has no slot. */
export function noSlotRefusal(job: StepsJob, { date, from = date }: StepsInput): Refusal {
  if (!job.schedule || job.schedule.after)
    return new Refusal('bad-request', `${job.name} has no fixed slots, so it takes dates, not times`);
  const timetable = timetableOfJob(job);
  const first = readInstant(from ?? '', job.timeZone) ?? new Date();
  const nearest = [timetable.latest(first), timetable.next(first)].flatMap((slot) =>
    slot ? timetable.keyOf(slot) : [],
  );
  return new Refusal(
    'bad-request',
    `${job.name} has no slot ${date ? `on ${date}` : 'in that range'}; the nearest are ${nearest.join(' and ')}`,
  );
}

/** The first and the last instant at which a slot that was named can be. A whole day's slot is the end of that day. */
function boundsOf(job: StepsJob, from: string, to: string | undefined, now: Date): [Date, Date] | undefined {
  const { schedule, timeZone } = job;
  if (schedule && !schedule.after) {
    const last = to && isCalendarDate(to) ? new Date(+endOfDay(to, timeZone) - 1) : readInstant(to ?? '', timeZone);
    return [readInstant(from, timeZone) ?? now, last ?? now];
  }
  const lastDate = to ?? dayBefore(now, timeZone);
  if (![from, lastDate].every(isCalendarDate)) return undefined;
  if (from > lastDate) throw new Refusal('bad-request', '`from` is after `to`');
  return [endOfDay(from, timeZone), endOfDay(lastDate, timeZone)];
}

function slotsBetween({ next }: Timetable, [first, last]: [Date, Date]): Date[] {
  const slots: Date[] = [];
  for (let slot = next(new Date(+first - 1)); slot && slot <= last; slot = next(slot)) {
    if (slots.push(slot) > MOST_SLOTS)
      throw new Refusal('bad-request', `That range has over ${MOST_SLOTS} slots; run it in parts`);
  }
  return slots;
}

/**
 * Refuses a slot that is not over. Today's is allowed for a run with an `--id`, and for a job that has no schedule and
 * does not pick its rows by their time.
 */
function refuseFuture(job: StepsJob, { id }: StepsInput, slots: Date[], now: Date): void {
  const timetable = timetableOfJob(job);
  const early = slots.filter((slot) => +slot > +now + CLOCK_SLACK_MS);
  const [first] = early;
  if (!first) return;
  const key = timetable.keyOf(first);
  const isToday = early.every((slot) => timetable.dateOf(slot) <= dateAt(now, job.timeZone));
  const mustBeOver = timetable.timing.cron ?? timetable.timing.every ?? picksRowsByWindow(job);
  if (isToday && (id || !mustBeOver)) return;
  const instead = slots.length > 1 ? 'end the range before it' : isToday && 'give the run an --id';
  throw new Refusal(
    'future',
    `${key} is not over until ${instantKey(first)}, and running it now would take the place of its own run; wait${instead ? `, or ${instead}` : ' until then'}`,
  );
}

export function readStepsRequest(input: unknown, job: StepsJob, startedAt: Date): StepsRequest {
  const request = validate(stepsInput, input ?? {}, `Run of ${job.name}`, 'bad-request');
  const { id, date, from = date, to = date, askedAt, scheduled } = request;
  if (!job.params && Object.keys(request.params ?? {}).length > 0)
    throw new Refusal('bad-request', `${job.name} takes no parameters; give it \`params\` in the config`);
  const now = askedAt ? new Date(askedAt) : startedAt;
  if (!from || scheduled) return { ...request, now, slots: [] };

  const bounds = boundsOf(job, from, to, now);
  const slots = bounds ? slotsBetween(timetableOfJob(job), bounds) : [];
  const [start, end] = [from, to].map((text) =>
    text && !date && !isCalendarDate(text) ? readInstant(text, job.timeZone) : undefined,
  );
  const stretch = start && end && { from: start, to: end };
  if (slots.length === 0 && !stretch) throw noSlotRefusal(job, request);
  refuseFuture(job, request, slots, new Date(Math.max(+startedAt, Date.now())));
  if (id && slots.length > 1) {
    throw new Refusal(
      'bad-request',
      `${job.name} has ${slots.length} slots on ${date}, and \`id\` can name only one; give its time`,
    );
  }
  return { ...request, now, slots, stretch };
}

/** Nothing was named, so the request is for whatever is due. */
export function isUndated({ id, slots, stretch }: StepsRequest): boolean {
  return id === undefined && slots.length === 0 && !stretch;
}
