// The result that a reconciliation's run returns.
import type { CalendarDate } from '../../calendar/dates.js';
import { Failure, Refusal } from '../../base/errors.js';
import type { ReconcileContext } from '../context.js';
import { closedThrough, publishedDays, summariesOf } from '../published.js';
import { countBreaks, type DaySummary } from '../summary.js';

/** One day of a run, in a few numbers. */
export interface DayInBrief extends Pick<DaySummary, 'date' | 'revision' | 'matched' | 'rejected'> {
  /** How many breaks are open at the end of the day. */
  breaks: number;
  /** False if the day was already published and nothing had changed. */
  computed: boolean;
}

/** The result of running a reconciliation: the summary of the last day that was asked for, and each day in brief. */
export interface ReconcileResult extends DaySummary {
  /** Each day that was asked for, or was computed along the way. */
  days: DayInBrief[];
  /** The day is in a closed period, so whatever has changed in it counts on the newest open day. */
  closed: boolean;
}

export async function outcomeOf(
  { db, jobId }: ReconcileContext,
  asked: CalendarDate[],
  computed: CalendarDate[],
): Promise<ReconcileResult> {
  const dates = new Set([...asked, ...computed]);
  const published = (await publishedDays(db, jobId)).filter(({ date }) => dates.has(date));
  const summaries = await summariesOf(db, published);
  const closed = (asked.at(-1) ?? '') <= (await closedThrough(db, jobId));
  const last = summaries.find(({ date }) => date === asked.at(-1)) ?? (closed ? summaries.at(-1) : undefined);
  if (!last && closed)
    throw new Refusal(
      'not-reconciled',
      `${asked.at(-1)} is in a closed period; its files count on the next day that is run`,
    );
  if (!last) throw new Failure('not-reconciled', `${asked.at(-1)} was not published; run it again`);
  const days = summaries.map((summary) => {
    const { date, revision, matched, rejected } = summary;
    return { date, revision, matched, rejected, breaks: countBreaks(summary), computed: computed.includes(date) };
  });
  return { ...last, days, closed };
}

/** Adds the days that an earlier workflow computed. One that 0.1.0 began may have no list of days. */
export function withEarlierDays(result: ReconcileResult, earlier: Partial<ReconcileResult> | null): ReconcileResult {
  const days = new Map(result.days.map((day) => [day.date, day]));
  for (const day of earlier?.days ?? [])
    if (day.computed) days.set(day.date, { ...(days.get(day.date) ?? day), computed: true });
  return { ...result, days: [...days.values()].sort((a, b) => a.date.localeCompare(b.date)) };
}
