import { z } from 'zod';
import {
  dateAt,
  datesFrom,
  dayBefore,
  daysBetween,
  endOfDay,
  isCalendarDate,
  readInstant,
  startOfDay,
} from '../calendar/dates.js';
import { instantKey, type Timetable, timetableOf } from '../calendar/timetable.js';
import { Refusal } from '../base/errors.js';
import { validate } from '../base/validate.js';
import type { StepsJob } from './definition.js';
import type { Slot } from './options.js';

const MOST_SLOTS = 1000;
const CLOCK_SLACK_MS = 5000;

const dateOrTime = z
  .string()
  .refine((text) => readInstant(text, 'UTC'), 'must be a date such as 2026-03-02, or an ISO time');

const stepsInput = z
  .strictObject({
    /** Names the run, in place of its slot. */
    id: z
      .string()
      .regex(/^[^\p{Cc}]{1,120}$/u, 'must be up to 120 printable characters')
      .optional(),
    /** The slots on a date, or the one at a time. */
    date: dateOrTime.optional(),
    from: dateOrTime.optional(),
    to: dateOrTime.optional(),
    again: z.boolean().optional(),
    /** Go over what finished runs have set aside. */
    retry: z.boolean().optional(),
    /** With `retry`: give up on items whose rows are no longer found. */
    forgetMissing: z.boolean().optional(),
    /** When the run was asked for. It settles the default slot, and a revision finished since then answers `again`. */
    askedAt: z.iso.datetime().optional(),
    /** Set by `daybreak run`: the version of the job that it has loaded. */
    definition: z.string().optional(),
    /** Set by the schedule: the window reaches back over slots that were passed over. */
    scheduled: z.boolean().optional(),
  })
  .superRefine(({ id, date, from, to, again, retry }, context) => {
    if (from && (date ?? id)) context.addIssue('give `from` without `date` and `id`');
    if (to && !from) context.addIssue('`to` needs `from`');
    if (again && retry) context.addIssue('give either `again` or `retry`');
  });

/** The one argument of the `batch`, `task` and `sequence` workflows. */
export type StepsInput = z.input<typeof stepsInput>;

export interface AskedSlot extends Slot {
  /** Its key stands for its window, which no other such run may share. */
  ownsWindow: boolean;
}

export interface AskedRuns extends StepsInput {
  slots: AskedSlot[];
  /** Nothing was named, so the slot is a default. */
  isDefault: boolean;
}

function slotAt(job: StepsJob, timetable: Timetable, to: Date): AskedSlot {
  const key = timetable.keyOf(to);
  return {
    key,
    date: key.endsWith('Z') ? dateAt(to, job.timeZone) : key.slice(0, 10),
    from: timetable.latest(new Date(+to - 1)),
    to,
    ownsWindow: true,
  };
}

function wholeDay({ timeZone }: StepsJob, date: string): AskedSlot {
  return { key: date, date, from: startOfDay(date, timeZone), to: endOfDay(date, timeZone), ownsWindow: true };
}

function tooMany(): Refusal {
  return new Refusal('bad-request', `That range has over ${MOST_SLOTS} slots; run it in parts`);
}

function slotsBetween(
  job: StepsJob,
  timetable: Timetable,
  [from, to]: [string, string | undefined],
  now: Date,
): AskedSlot[] {
  const first = readInstant(from, job.timeZone) ?? now;
  const last =
    to && isCalendarDate(to) ? new Date(+endOfDay(to, job.timeZone) - 1) : (readInstant(to ?? '', job.timeZone) ?? now);
  const slots: AskedSlot[] = [];
  for (let at = timetable.next(new Date(+first - 1)); at && at <= last; at = timetable.next(at)) {
    if (slots.push(slotAt(job, timetable, at)) > MOST_SLOTS) throw tooMany();
  }
  if (slots.length) return slots;
  const nearest = [timetable.latest(first), timetable.next(first)].flatMap((slot) =>
    slot ? timetable.keyOf(slot) : [],
  );
  throw new Refusal(
    'bad-request',
    `${job.name} has no slot ${from === to ? `on ${from}` : 'in that range'}; the nearest are ${nearest.join(' and ')}`,
  );
}

function slotsOf(job: StepsJob, { date, from = date, to = date }: StepsInput, now: Date): AskedSlot[] {
  const timetable = job.schedule && !job.schedule.after ? timetableOf(job.schedule, job.timeZone) : undefined;
  if (timetable)
    return from ? slotsBetween(job, timetable, [from, to], now) : [slotAt(job, timetable, timetable.latest(now))];

  const yesterday = dayBefore(now, job.timeZone);
  if (!from) {
    // With no slot to repeat, a task simply runs. A batch does not, as running twice would write twice.
    const runsNow = job.schedule ?? job.kind === 'task';
    const start = new Date(+now - (job.schedule?.after ?? 0));
    return [
      runsNow
        ? { key: instantKey(now), date: dateAt(now, job.timeZone), from: start, to: now, ownsWindow: true }
        : wholeDay(job, yesterday),
    ];
  }
  if (![from, to ?? yesterday].every(isCalendarDate))
    throw new Refusal('bad-request', `${job.name} has no fixed slots, so it takes dates, not times`);
  if (from > (to ?? yesterday)) throw new Refusal('bad-request', '`from` is after `to`');
  if (daysBetween(from, to ?? yesterday) >= MOST_SLOTS) throw tooMany();
  return datesFrom(from, to ?? yesterday).map((day) => wholeDay(job, day));
}

export function readStepsRequest(input: unknown, job: StepsJob, startedAt: Date): AskedRuns {
  const request = validate(stepsInput, input ?? {}, `Run of ${job.name}`);
  const { id, date, from, askedAt } = request;
  const slots = slotsOf(job, request, askedAt ? new Date(askedAt) : startedAt);
  const early = id ? undefined : slots.find(({ to }) => +to > Math.max(+startedAt, Date.now()) + CLOCK_SLACK_MS);
  if (
    early &&
    job.steps.some((step) => step.kind === 'batch' && 'table' in step.read && typeof step.read.where === 'function')
  ) {
    throw new Refusal(
      'bad-request',
      `${early.key} is not over until ${instantKey(early.to)}, and running it now would lose the rows that come before then; wait, or give the run an --id`,
    );
  }
  if (id && slots.length > 1)
    throw new Refusal(
      'bad-request',
      `${job.name} has ${slots.length} slots on ${date}, and \`id\` can name only one; give its time`,
    );
  return {
    ...request,
    slots: id ? slots.map((slot) => ({ ...slot, key: id, ownsWindow: false })) : slots,
    isDefault: !(id ?? date ?? from),
  };
}
