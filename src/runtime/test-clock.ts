// A clock that a test sets. Within a `runJob` that is given it, this process and the job's connections both go by it.
import { AsyncLocalStorage } from 'node:async_hooks';
import { sql } from 'drizzle-orm';
import { DateTime } from 'luxon';
import { Refusal } from '../base/errors.js';
import { dateOnClock } from '../base/other-clock.js';
import { validate } from '../base/validate.js';
import { duration } from '../calendar/duration.js';
import type { Database } from '../db/database.js';
import { transaction } from '../db/transaction.js';

const RealDate = Date;
const offsets = new AsyncLocalStorage<number>();

/** A clock for `runJob`. It goes on ticking from the time that it is set to. */
export interface TestClock {
  /** The clock's time. */
  now: () => Date;
  /** Moves it on by a duration such as `'30m'`, or by calendar months in UTC, such as `'1 month'`. */
  advance: (by: string) => TestClock;
  /** Sets it to an instant. A string without an offset is in UTC. */
  set: (to: Date | string) => TestClock;
}

/**
 * Makes a clock to give to `runJob`. The default start is now.
 *
 * @example
 * ```ts
 * const clock = testClock('2026-03-02T09:00');
 * await runJob(config, 'holds', { databaseUrl, clock: clock.advance('30m') });
 * ```
 */
export function testClock(start?: Date | string): TestClock {
  let offset = 0;
  const clock: TestClock = {
    now: () => new RealDate(RealDate.now() + offset),
    advance(by) {
      const [, months] = /^(\d+) ?months?$/.exec(by) ?? [];
      const step = months ? { months: Number(months) } : validate(duration, by, 'clock.advance', 'bad-request');
      return clock.set(DateTime.fromJSDate(clock.now(), { zone: 'UTC' }).plus(step).toJSDate());
    },
    set(to) {
      const instant = typeof to === 'string' ? DateTime.fromISO(to, { zone: 'UTC' }).toMillis() : +to;
      if (Number.isNaN(instant)) throw new Refusal('bad-request', 'A clock takes a time such as 2026-03-02T10:00Z');
      offset = instant - RealDate.now();
      return clock;
    },
  };
  return start ? clock.set(start) : clock;
}

/**
 * Runs `work` with `Date` following the clock. Other code in the process, such as another test, keeps the real time.
 */
export function onClock<Result>(clock: TestClock, work: (offsetMs: number) => Promise<Result>): Promise<Result> {
  const now = (): number => RealDate.now() + (offsets.getStore() ?? 0);
  if (globalThis.Date === RealDate) globalThis.Date = dateOnClock(now);
  const offset = +clock.now() - RealDate.now();
  return offsets.run(offset, () => work(offset));
}

/**
 * The SQL that puts a connection on the clock. With `daybreak_clock` before `pg_catalog` in the search path, its
 * `now()` and the like shadow the server's own.
 */
export function clockSettings(offsetMs: number): string {
  // Before PostgreSQL 15, the number in an interval has only 32 bits, which as milliseconds is 25 days.
  const hours = (offsetMs / 3_600_000).toFixed(10);
  return `select set_config('daybreak.clock_offset', '${hours} hours', false),
    set_config('search_path', current_setting('search_path') || ', daybreak_clock, pg_catalog', false)`;
}

export function createClockFunctions(db: Database): Promise<void> {
  const volatilities = {
    now: 'stable',
    transaction_timestamp: 'stable',
    statement_timestamp: 'stable',
    clock_timestamp: 'volatile',
  };
  const functions = Object.entries(volatilities).map(
    ([
      name,
      volatility,
    ]) => `create or replace function daybreak_clock.${name}() returns timestamptz language sql ${volatility} as
      $$ select pg_catalog.${name}() + coalesce(nullif(current_setting('daybreak.clock_offset', true), ''), '0')::interval $$`,
  );
  return transaction(db, async (tx) => {
    await tx.execute(sql`select pg_advisory_xact_lock(hashtext('daybreak_clock'))`);
    await tx.execute(sql.raw(['create schema if not exists daybreak_clock', ...functions].join('; ')));
  });
}
