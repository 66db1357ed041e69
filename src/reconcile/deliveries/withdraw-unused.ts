// The two cases in which Daybreak withdraws a delivery by itself. None of its lines has ever counted.
import { briefTransaction } from '../../db/transaction.js';
import type { ReconcileContext } from '../context.js';
import { DAYBREAK_ITSELF } from '../decisions/signature.js';
import { isOf } from '../plan/day-problems.js';
import type { DayRequest } from '../plan/request.js';
import type { JobRecord } from '../record.js';
import type { FilesSource } from '../source-settings.js';
import type { Judged } from './judge.js';
import type { Look } from './look.js';
import { hasCounted, recordWithdrawal } from './withdraw.js';

function withdrawUnused(
  context: ReconcileContext,
  record: JobRecord,
  delivery: Judged,
  reason: string,
): Promise<number> {
  const decision = { ...DAYBREAK_ITSELF, reason, isTakenAnew: true };
  return briefTransaction(context.db, (tx) => recordWithdrawal(tx, context, record, delivery, decision));
}

/** Until a day is published, a person may still choose another first day. */
export async function dropOpeningOfAnotherDay(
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

/**
 * A person who is told that a file is refused may simply remove it, and run its day again. That withdraws it, provided
 * that none of its lines has ever counted. The same goes for the file that it could not count beside.
 */
export async function withdrawRemoved(
  context: ReconcileContext,
  record: JobRecord,
  source: FilesSource,
  { names }: Look,
  { dates }: DayRequest,
): Promise<void> {
  const own = record.deliveries.filter((one) => isOf(source, one) && !one.opensDay);
  const refused = own.filter(
    ({ state, namedDate, takenFor }) => state === 'refused' && dates.includes(namedDate ?? takenFor ?? ''),
  );
  const involved = own.filter(({ id }) => refused.some((one) => one.id === id || one.other?.id === id));
  const removed = involved.filter((one) => !one.isUploaded && !names.has(one.name) && !hasCounted(record, one));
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
