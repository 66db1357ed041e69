// The one step that reads anything but the database: it takes what each source has delivered.
import { and, eq, gte, min } from 'drizzle-orm';
import { addDays, type CalendarDate } from '../../calendar/dates.js';
import { runs } from '../../db/schema/runs.js';
import type { Slice } from '../../engine/chunks.js';
import { IS_UNFINISHED } from '../../engine/runs.js';
import type { ReconcileContext } from '../context.js';
import { SIDES, statementSources, tableOf } from '../definition.js';
import { isOf, refusalToWaitFor } from '../plan/day-problems.js';
import { requireRunnable, RETRIED_FOR_DAYS } from '../plan/decide.js';
import type { DayRequest } from '../plan/request.js';
import { firstDayOf, gatherRecord, type JobRecord } from '../record.js';
import { fetchDays } from './fetch-days.js';
import { forgetPartialDeliveries } from './keep.js';
import { sendsStatements, type WaitingFile } from './look.js';
import { followRenamedSources } from './renamed-sources.js';
import { deliveriesOf } from './stored.js';
import { copyOpening } from './table-opening.js';
import { takeFiles, takeOpeningFile } from './take-files.js';
import { dropOpeningOfAnotherDay, withdrawRemoved } from './withdraw-unused.js';

export interface Intake {
  /** False if the slice ended first. */
  isDone: boolean;
  waiting: WaitingFile[];
}

async function takeOpenings(
  context: ReconcileContext,
  slice: Slice,
  record: JobRecord,
  firstDay: CalendarDate,
): Promise<void> {
  const taken = record.deliveries.filter(
    ({ opensDay, state }) => opensDay && (state === 'counted' || state === 'unread'),
  );
  for (const side of SIDES) {
    const table = tableOf(context.job, side);
    if (table?.opening && !taken.some((one) => one.side === side))
      await copyOpening(context, slice, { side, table, firstDay });
  }
  for (const source of statementSources(context.job))
    if (source.opening && !taken.some((one) => isOf(source, one)))
      await takeOpeningFile(context, slice, record, { source, path: source.opening, firstDay });
}

/** The first day that a request may run, which includes a recent one that was refused. */
async function earliestDayOf(
  { db, jobId }: ReconcileContext,
  firstDay: CalendarDate,
  last: CalendarDate,
): Promise<CalendarDate> {
  const [retried] = await db
    .select({ date: min(runs.key) })
    .from(runs)
    .where(and(eq(runs.jobId, jobId), IS_UNFINISHED, gte(runs.key, addDays(last, -RETRIED_FOR_DAYS))));
  return retried?.date && retried.date < firstDay ? retried.date : firstDay;
}

/** The caller holds the job's lock, and the request has at least one date. */
export async function takeDeliveries(context: ReconcileContext, slice: Slice, request: DayRequest): Promise<Intake> {
  const given = await gatherRecord(context);
  const { dates, scheduled } = request;
  const [first = '', last = ''] = [dates[0], dates.at(-1)];
  const changes = [await followRenamedSources(context, given), await dropOpeningOfAnotherDay(context, given, request)];
  const record = changes.includes(true) ? await gatherRecord(context) : given;
  requireRunnable(record, dates);
  const firstDay = firstDayOf(record, first > record.closedThrough ? first : undefined) ?? first;
  await forgetPartialDeliveries(context);
  await takeOpenings(context, slice, record, firstDay);

  const looking = { from: await earliestDayOf(context, firstDay, last), dates, vouches: !scheduled };
  const waiting: WaitingFile[] = [];
  for (const source of statementSources(context.job)) {
    if ('fetch' in source) {
      if (!(await fetchDays(context, slice, record, source, request))) return { isDone: false, waiting };
      continue;
    }
    const look = await takeFiles(context, slice, record, source, looking);
    const looksFurtherNow =
      look.hasLaterFiles && sendsStatements(await deliveriesOf(context.db, context.jobId), source);
    if (!look.isDone || looksFurtherNow) return { isDone: false, waiting };
    if (!scheduled) await withdrawRemoved(context, record, source, look, request);
    // Such a file may have lines of any day.
    const blocking = look.waiting.find(
      ({ namedDate, mustWait, isStuck }) => !namedDate && mustWait && (isStuck === true || !scheduled),
    );
    if (blocking) throw refusalToWaitFor(blocking);
    waiting.push(...look.waiting);
  }
  return { isDone: true, waiting };
}
