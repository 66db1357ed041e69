import { IANAZone } from 'luxon';
import { z } from 'zod';
import { messageOf } from '../errors.js';
import { ZonedCron } from './cron.js';

const DAY_SECONDS = 86_400;
const MOST_DAILY_WAKES = 48;

export const timeZone = z.string().refine((name) => IANAZone.isValidZone(name), {
  error: "must be an IANA time zone such as 'Europe/Paris'",
});

export const cronExpression = z.string().superRefine((expression, context) => {
  try {
    if (!new ZonedCron(expression, 'UTC').next(new Date())) context.addIssue(`"${expression}" can never fire`);
  } catch (error) {
    context.addIssue(`"${expression}" is no cron expression: ${messageOf(error).replace('CronPattern: ', '')}`);
  }
});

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
