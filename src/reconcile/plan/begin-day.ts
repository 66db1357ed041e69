import type { CalendarDate } from '../../calendar/dates.js';
import type { Caller } from '../../engine/caller.js';
import { pinVersion } from '../../engine/runs.js';
import type { ReconcileContext } from '../context.js';
import { publishedDays } from '../published.js';
import { outcomeOf, type ReconcileResult } from '../results/outcome.js';
import { refuseIfFilesAreMissing } from './missing-files.js';
import { beginNextDay, type BegunDay } from './next-day.js';
import { pinSettings } from './pinned-settings.js';
import { readRequest } from './request.js';

/** How far a `reconcile` workflow has come. */
export interface DaysProgress {
  startedAt: number;
  after?: CalendarDate;
  computed: CalendarDate[];
  /** A day that was asked for has been refused, so only days that are out of date are still to be computed. */
  refused?: boolean;
}

export type NextDay = ({ next: 'day' } & BegunDay) | { next: 'wait' } | { next: 'end'; result?: ReconcileResult };

/** Opens the run of the next day that a request needs computed, or else gives the request's result. */
export async function beginDay(
  context: ReconcileContext,
  caller: Caller,
  input: unknown,
  { startedAt, after, computed, refused }: DaysProgress,
): Promise<NextDay> {
  const { dates, again, askedAt, scheduled = false } = readRequest(input, context.job, new Date(startedAt));
  const { execution } = caller;
  const hasLock = await caller.acquireLock();
  if (!after && !refused) await refuseIfFilesAreMissing(context, dates, hasLock ? execution : undefined);
  if (!hasLock) return { next: 'wait' };
  const againBefore = again ? new Date(askedAt ?? startedAt) : undefined;
  const day = await beginNextDay(context, { dates: refused ? [] : dates, againBefore, scheduled, after, execution });
  if (!day) return { next: 'end', result: refused ? undefined : await outcomeOf(context, dates, computed) };
  await pinVersion(context.db, day.runId, caller.version);
  await pinSettings(context, day.runId);
  return { next: 'day', ...day };
}

/** The request's result, if the day just published is its last and no later one is left out of date. */
export async function resultIfLast(
  context: ReconcileContext,
  date: CalendarDate,
  input: unknown,
  { startedAt, computed, refused }: DaysProgress,
): Promise<ReconcileResult | null> {
  const { dates, to } = readRequest(input, context.job, new Date(startedAt));
  const isLast = !refused && date === to && date === (await publishedDays(context.db, context.jobId)).at(-1)?.date;
  return isLast ? outcomeOf(context, dates, [...computed, date]) : null;
}
