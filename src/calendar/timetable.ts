import { DateTime, Duration } from 'luxon';
import { ZonedCron } from './cron.js';
import { DAY_MS } from './dates.js';
import type { Schedule } from './schedule.js';

const DAY_SECONDS = 86_400;
const MOST_DAILY_WAKES = 48;

/** The instants `offset + n × every` seconds after the Unix epoch. */
export interface Beat {
  every: number;
  offset: number;
}

function greatestCommonDivisor(a: number, b: number): number {
  return b ? greatestCommonDivisor(b, a % b) : a;
}

/**
 * Instants at which to wake a job so that none of its slots is missed: its times of day, on every day, under every
 * offset that its zone has. Temporal's own cron drops and doubles runs at a change of clocks, and lacks `L` and `#`.
 */
export function wakesOf(cron: ZonedCron, now: Date): Beat[] {
  const times = new Set<number>();
  for (const offset of cron.offsetsFrom(now)) {
    for (const hour of cron.hours) {
      for (const minute of cron.minutes) {
        for (const second of cron.seconds) {
          times.add((hour * 3600 + minute * 60 + second - offset / 1000 + DAY_SECONDS) % DAY_SECONDS);
        }
      }
    }
  }
  const [first = 0] = times;
  const every = [...times].reduce((step, time) => greatestCommonDivisor(step, Math.abs(time - first)), DAY_SECONDS);
  if (times.size > MOST_DAILY_WAKES || times.size === DAY_SECONDS / every) return [{ every, offset: first % every }];
  return [...times].sort((a, b) => a - b).map((offset) => ({ every: DAY_SECONDS, offset }));
}

export function isOnBeat(instant: Date, beats: Beat[]): boolean {
  return beats.some(({ every, offset }) => (Math.floor(instant.getTime() / 1000) - offset) % every === 0);
}

/** The last firing in `(after, until]`, found without visiting each one before it. */
export function lastSlot(next: (after: Date) => Date | undefined, after: Date, until: Date): Date | undefined {
  const firesBy = (from: number): boolean => (next(new Date(from)) ?? Infinity) <= until;
  let [low, high] = [after.getTime(), until.getTime()];
  if (!firesBy(low)) return undefined;
  while (high - low > 500) {
    const middle = Math.floor((low + high) / 2);
    if (firesBy(middle)) low = middle;
    else high = middle;
  }
  return next(new Date(low));
}

/** The slots of a schedule. An `after` schedule has no fixed ones, so for it this gives the earliest that are possible. */
export interface Timetable {
  text: string;
  cron?: ZonedCron;
  isDailyOrRarer: boolean;
  next: (after: Date) => Date | undefined;
  /** The last slot at or before an instant. */
  latest: (until: Date) => Date;
  wakes: (now: Date) => Beat[];
  /** A local date and time for a daily or rarer cron, so that it is the same however the clocks change; else an instant. */
  keyOf: (slot: Date) => string;
}

/** Long enough for the rarest cron, a weekday on 29 February. */
const LONGEST_GAP_MS = 41 * 366 * DAY_MS;

export function instantKey(instant: Date): string {
  return instant.toISOString().replace('.000Z', 'Z');
}

function cronTimetable(expression: string, zone: string): Timetable {
  const cron = new ZonedCron(expression, zone);
  const isDailyOrRarer = cron.seconds.length * cron.minutes.length * cron.hours.length === 1;
  const next = (after: Date): Date | undefined => cron.next(after);
  const time = [cron.hours[0], cron.minutes[0], ...cron.seconds.filter(Boolean)]
    .map((part) => String(part).padStart(2, '0'))
    .join(':');
  // A skipped time late in the evening fires on the next date, but is still the evening's slot.
  const dateOf = (slot: Date): string | null => {
    const local = DateTime.fromJSDate(slot, { zone });
    return (local.hour < (cron.hours[0] ?? 0) ? local.minus({ days: 1 }) : local).toISODate();
  };
  return {
    text: `${expression} (${zone})`,
    cron,
    isDailyOrRarer,
    next,
    latest: (until) => lastSlot(next, new Date(+until - LONGEST_GAP_MS), until) ?? new Date(0),
    wakes: (now) => wakesOf(cron, now),
    keyOf: (slot) => (isDailyOrRarer ? `${dateOf(slot)}T${time}` : instantKey(slot)),
  };
}

export function timetableOf({ cron, every, after }: Schedule, zone: string): Timetable {
  if (cron) return cronTimetable(cron, zone);
  const period = every ?? after ?? DAY_MS;
  const latest = (until: Date): Date => new Date(Math.floor(+until / period) * period);
  return {
    text: `${every ? 'every' : 'after'} ${Duration.fromMillis(period, { locale: 'en' }).shiftTo('days', 'hours', 'minutes', 'seconds').removeZeros().toHuman()}`,
    isDailyOrRarer: period >= DAY_MS,
    next: (instant) => new Date(+latest(instant) + period),
    latest,
    wakes: () => [{ every: period / 1000, offset: 0 }],
    keyOf: instantKey,
  };
}
