import { isCalendarDate } from '../calendar/dates.js';
import { jobNamed } from '../config/app.js';
import { isMigrated } from '../db/migrate.js';
import { streamRows } from '../db/stream.js';
import { findJobId } from '../engine/jobs.js';
import { Refusal } from '../errors.js';
import type { PublishedDay } from '../reconcile/published.js';
import { type Rejected, rejectedOf } from '../reconcile/rejected.js';
import { type Break, breaksOf, currentDays, type Match, matchesOf } from '../reconcile/results.js';
import type { Session } from './session.js';

export interface DayOption {
  /** A reconciled business date. */
  date?: string;
}

/** The days that a listing covers: the one asked for, or all. */
async function daysOf({ app, db }: Session, jobName: string, { date }: DayOption): Promise<PublishedDay[]> {
  const { name } = jobNamed(app, jobName);
  if (date !== undefined && !isCalendarDate(date)) throw new Refusal('`date` must be a date such as 2026-03-02');
  const id = (await isMigrated(db)) ? await findJobId(db, app.name, name) : undefined;
  const days = (await currentDays(db, { id, name }, date)).filter((day) => !date || day.date === date);
  if (days.length === 0)
    throw new Refusal(`${date} has not been reconciled; run \`daybreak run ${name} --date ${date}\``);
  return days;
}

/** Every current match, or those made on one day. */
export async function* listMatches(
  session: Session,
  job: string,
  options: DayOption = {},
): AsyncGenerator<Match, void> {
  for (const { runId } of await daysOf(session, job, options)) yield* matchesOf(session.db, runId);
}

/** The breaks that are open now, or were at the end of one day. */
export async function* listBreaks(
  session: Session,
  job: string,
  options: DayOption & { pending?: boolean } = {},
): AsyncGenerator<Break, void> {
  for (const day of (await daysOf(session, job, options)).slice(-1))
    yield* breaksOf(session.db, day, options.pending ?? false);
}

/** The lines and rows that were set aside as unreadable, on every day or on one. */
export async function* listRejected(
  session: Session,
  job: string,
  options: DayOption = {},
): AsyncGenerator<Rejected, void> {
  for (const { runId } of await daysOf(session, job, options))
    yield* streamRows<Rejected>(session.db, rejectedOf(runId));
}
