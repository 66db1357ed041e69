// `needs` for an expire job: as the job that waits, and as the job that is waited for.
import { sql } from 'drizzle-orm';
import { instantKey, timetableOf } from '../calendar/timetable.js';
import { rowsOf } from '../db/database.js';
import type { JobContext } from '../engine/job-kind.js';
import { type NeededWindow, unmetNeeds } from '../engine/needs.js';
import { isDeadlineBy, isDue } from './conditions.js';
import type { ExpireJob } from './definition.js';

/** That of its latest slot. */
export function windowOfSweep({ schedule, timeZone }: ExpireJob, now: Date): NeededWindow {
  const { latest, period } = timetableOf(schedule, timeZone);
  const to = latest(now);
  return { from: latest(new Date(+to - 1)), to, goesByDate: period !== undefined, picksRows: false };
}

export function unmetForSweep(context: JobContext<ExpireJob>, now: Date): Promise<string | undefined> {
  return unmetNeeds(context, 'The sweep', windowOfSweep(context.job, now));
}

export async function lackIn({ db, job }: JobContext<ExpireJob>, { to }: NeededWindow): Promise<string | undefined> {
  const byThen = isDeadlineBy(job, sql`${to.toISOString()}::timestamptz`);
  const left = await rowsOf(db, sql`select from ${job.table} where ${isDue(job)} and ${byThen} limit 1`);
  return left.length ? `expire what was due by ${instantKey(to)}` : undefined;
}
