import { z } from 'zod';
import { calendarDate } from '../../calendar/dates.js';
import { only } from '../../db/database.js';
import { planForManyRows } from '../../db/many-rows.js';
import { type Action, type DecidedRow, decisions } from '../../db/schema/reconcile.js';
import { type Transaction, transaction } from '../../db/transaction.js';
import { lockJob } from '../../engine/jobs.js';
import { discardRun, unfinishedRuns } from '../../engine/runs.js';
import { Failure, Refusal } from '../../base/errors.js';
import { message, setting } from '../../base/message.js';
import { validate } from '../../base/validate.js';
import { breakFilter } from '../results/breaks.js';
import type { ReconcileContext } from '../context.js';
import { openGapsThrough } from '../coverage/period.js';
import { gatherRecord } from '../record.js';
import { loadDay } from '../day.js';
import { closedThrough, currentDays } from '../published.js';
import { applyDecision } from './apply.js';
import { rowsFor } from './choose-rows.js';
import { firstOpenDay, restateDay } from './restate-day.js';
import { decisionText } from './text.js';

const decisionInput = z.strictObject({
  by: decisionText,
  /** Why. For a note, the note. */
  reason: decisionText.optional(),
  /** Ids from `breaks`, or references. */
  rows: z.array(z.string().min(1)).default([]),
  /** Every open break that passes these, in place of `rows`. */
  filter: breakFilter.optional(),
  /** The assignee. */
  to: decisionText.optional(),
  /** The last day of the period to close. */
  through: calendarDate.optional(),
});

export type DecisionInput = z.input<typeof decisionInput>;

export interface Decided {
  id: number;
  action: Action;
  /** The business day on which it counts. */
  effective: string;
  rows: DecidedRow[];
}

const REQUIRED = {
  assign: 'to',
  close: 'through',
  note: 'reason',
  match: 'reason',
  unmatch: 'reason',
  'write-off': 'reason',
  reopen: 'reason',
} as const;

/** Fails while a day is being run. Discards runs that failed halfway, as they started from what is about to change. */
export async function requireNoRun(tx: Transaction, jobId: number): Promise<void> {
  const unfinished = await unfinishedRuns(tx, jobId);
  const running = unfinished.find(({ state }) => state === 'running');
  if (running)
    throw new Failure(
      'blocked',
      `${running.key} is being reconciled; try again when that run has finished or been cancelled`,
    );
  for (const { id, state } of unfinished) if (state === 'failed') await discardRun(tx, id);
}

/** Records a decision and carries it out, in one transaction. Decisions on one job are made one at a time. */
export function decide(context: ReconcileContext, action: Action, given: DecisionInput): Promise<Decided> {
  const { db, job, jobId } = context;
  const input = validate(decisionInput, given, action, 'bad-decision');
  if (!input[REQUIRED[action]])
    throw new Refusal('bad-decision', message`${action} needs ${setting(REQUIRED[action])} (--${REQUIRED[action]})`);
  return transaction(db, async (tx) => {
    await lockJob(tx, jobId);
    await planForManyRows(tx);
    await requireNoRun(tx, jobId);
    const newest = only((await currentDays(tx, { id: jobId, name: job.name })).slice(-1));
    const [day, closed] = [await loadDay(tx, newest.runId), await closedThrough(tx, jobId)];
    if (action === 'close' && (String(input.through) > day.date || String(input.through) <= closed)) {
      throw new Refusal(
        'bad-decision',
        `Only days up to ${day.date}, the newest that is reconciled, can be closed${closed && `, and those up to ${closed} already are`}`,
      );
    }

    const values = {
      jobId,
      action,
      by: input.by,
      reason: input.reason,
      value: input.to ?? input.through,
      afterDay: day.date,
    };
    const gaps =
      action === 'close' ? openGapsThrough(await gatherRecord({ ...context, db: tx }), String(input.through)) : null;
    const rows = await rowsFor(tx, context, day, action, input);
    const decision = only(
      await tx
        .insert(decisions)
        .values({ ...values, rows, gaps, effective: firstOpenDay(day.date, closed) })
        .returning(),
    );
    if (action !== 'close' && action !== 'assign' && action !== 'note') {
      if (!(await applyDecision(tx, day, decision)))
        throw new Failure('input-changed', 'Those rows have just changed; look again');
      await restateDay(tx, job, day, closed);
    }
    return { id: decision.id, action, effective: decision.effective, rows };
  });
}
