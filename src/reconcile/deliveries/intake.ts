// The one step that reads anything but the database: it takes what each source has delivered.
import { and, eq, gte, min } from 'drizzle-orm';
import { addDays, type CalendarDate } from '../../calendar/dates.js';
import { deliveries } from '../../db/schema/deliveries.js';
import { runs } from '../../db/schema/runs.js';
import { briefTransaction } from '../../db/transaction.js';
import type { Slice } from '../../engine/chunks.js';
import { IS_UNFINISHED } from '../../engine/runs.js';
import { forAnyDate, matcherOf } from '../../inbox/named-dates.js';
import type { ReconcileContext } from '../context.js';
import { SIDES, statementSources, tableOf } from '../definition.js';
import { isOf, refusalToWaitFor } from '../plan/day-problems.js';
import { requireRunnable, RETRIED_FOR_DAYS } from '../plan/decide.js';
import type { DayRequest } from '../plan/request.js';
import { firstDayOf, gatherRecord, type JobRecord, sourceOf } from '../record.js';
import type { FilesSource } from '../source-settings.js';
import { fetchDays } from './fetch-days.js';
import type { Judged } from './judge.js';
import { forgetPartialDeliveries } from './keep.js';
import type { Look, WaitingFile } from './look.js';
import { copyOpening } from './table-opening.js';
import { takeFiles, takeOpeningFile } from './take-files.js';
import { hasCounted, recordWithdrawal } from './withdraw.js';

export interface Intake {
  /** False if the slice ended first. */
  isDone: boolean;
  waiting: WaitingFile[];
}

function withdrawUnused(
  context: ReconcileContext,
  record: JobRecord,
  delivery: Judged,
  reason: string,
): Promise<number> {
  const decision = { by: 'daybreak', reason, isTakenAnew: true };
  return briefTransaction(context.db, (tx) => recordWithdrawal(tx, context, record, delivery, decision));
}

/** Deliveries of a source that has been renamed pass to the one whose pattern matches them, or to the side's only one. */
async function followRenamedSources({ db, job }: ReconcileContext, record: JobRecord): Promise<boolean> {
  let isChanged = false;
  for (const delivery of record.deliveries.filter((one) => !sourceOf(job, one))) {
    const candidates = statementSources(job, delivery.side);
    const heir =
      candidates.find(
        (source) =>
          'files' in source && (source.opening === delivery.name || matcherOf(forAnyDate(source.files))(delivery.name)),
      ) ??
      (candidates.length === 1 &&
      (delivery.source === delivery.side || !record.deliveries.some((one) => sourceOf(job, one) === candidates[0]))
        ? candidates[0]
        : undefined);
    if (!heir) continue;
    await db.update(deliveries).set({ source: heir.name }).where(eq(deliveries.id, delivery.id));
    isChanged = true;
  }
  return isChanged;
}

/** Until a day is published, a person may still choose another first day. */
async function dropOpeningOfAnotherDay(
  context: ReconcileContext,
  record: JobRecord,
  { dates, scheduled }: DayRequest,
): Promise<boolean> {
  if (record.days.length > 0 || scheduled) return false;
  const stale = record.deliveries.filter(
    ({ opensDay, state }) => opensDay && opensDay !== dates[0] && state !== 'withdrawn',
  );
  for (const delivery of stale) await withdrawUnused(context, record, delivery, `The first day is now ${dates[0]}`);
  return stale.length > 0;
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

/**
 * A person who is told that a file is refused may simply remove it, and run its day again. That withdraws it, provided
 * that none of its lines has ever counted. The same goes for the file that it could not count beside.
 */
async function withdrawRemoved(
  context: ReconcileContext,
  record: JobRecord,
  source: FilesSource,
  { names }: Look,
  { dates }: DayRequest,
): Promise<void> {
  const own = record.deliveries.filter((one) => isOf(source, one) && !one.opensDay);
  const refused = own.filter(
    ({ state, namedDate }) => state === 'refused' && (!namedDate || dates.includes(namedDate)),
  );
  const involved = own.filter(({ id }) => refused.some((one) => one.id === id || one.other?.id === id));
  const removed = involved.filter((one) => !names.has(one.name) && !hasCounted(record, one));
  // If both of two that overlap have gone, they were archived, and nobody has chosen between them.
  const isChosen = (one: Judged): boolean =>
    !removed.some((other) => other.other?.id === one.id || one.other?.id === other.id);
  for (const delivery of removed.filter(isChosen))
    await withdrawUnused(
      context,
      record,
      delivery,
      'It was removed from its inbox after a refusal, and had never counted',
    );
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
    if (!look.isDone) return { isDone: false, waiting };
    if (!scheduled) await withdrawRemoved(context, record, source, look, request);
    // Such a file may have lines of any day.
    const blocking = look.waiting.find(({ namedDate, mustWait }) => !namedDate && mustWait);
    if (blocking && !scheduled) throw refusalToWaitFor(blocking);
    waiting.push(...look.waiting);
  }
  return { isDone: true, waiting };
}
