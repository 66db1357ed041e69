import { isCalendarDate } from '../calendar/dates.js';
import { jobOfKind } from '../config/app.js';
import { streamRows } from '../db/stream.js';
import { Refusal } from '../errors.js';
import type { PublishedDay } from '../reconcile/published.js';
import { type Rejected, rejectedOf } from '../reconcile/rejected.js';
import { type Break, breaksOf, currentDays, type Match, matchesOf } from '../reconcile/results.js';
import { jobIdOf, type Session } from './session.js';

export interface DayOption {
  /** A reconciled business date. */
  date?: string;
}

/** The days that a listing covers: the one asked for, or all. */
async function daysOf(session: Session, jobName: string, { date }: DayOption): Promise<PublishedDay[]> {
  const job = jobOfKind(session.app, jobName, 'reconcile');
  const { name } = job;
  if (date !== undefined && !isCalendarDate(date)) throw new Refusal('`date` must be a date such as 2026-03-02');
  const id = await jobIdOf(session, job);
  const days = (await currentDays(session.db, { id, name }, date)).filter((day) => !date || day.date === date);
  if (days.length === 0)
    throw new Refusal(`${date} has not been reconciled; run \`daybreak run ${name} --date ${date}\``);
  if (date && days[0]?.pruned)
    throw new Refusal(`The rows of ${date} have been deleted under \`retain\`; only its summary is left`);
  return days.filter(({ pruned }) => !pruned);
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
