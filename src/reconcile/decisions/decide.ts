import { eq, type SQL, sql } from 'drizzle-orm';
import { z } from 'zod';
import { addDays, isCalendarDate } from '../../calendar/dates.js';
import { only, type Queryable, rowsOf } from '../../db/database.js';
import { planForManyRows } from '../../db/many-rows.js';
import { type Action, type DecidedRow, decisions, movements } from '../../db/schema/reconcile.js';
import { runs } from '../../db/schema/runs.js';
import { transaction } from '../../db/transaction.js';
import { lockJob } from '../../engine/jobs.js';
import { discardRun, unfinishedRuns } from '../../engine/runs.js';
import { Failure, quoted, Refusal } from '../../errors.js';
import { isZero, sum } from '../../money/amount.js';
import { validate } from '../../validate.js';
import { type BreakFilter, breakFilter, breaksQuery } from '../breaks.js';
import type { ReconcileContext } from '../context.js';
import { type Day, loadDay, runIds } from '../day.js';
import { isNotUndone, standingPairsOf } from '../move-rows.js';
import { renameOpenRows } from '../naming.js';
import { proveBalanced } from '../prove.js';
import { closedThrough, currentDays } from '../published.js';
import { summarise } from '../summarise.js';
import type { DaySummary } from '../summary.js';
import { applyDecision, openNow, rowsWithReferences } from './apply.js';

const text = z
  .string()
  .trim()
  .min(1, 'must not be empty')
  .max(2000)
  .regex(/^[^\0]*$/);

const decisionInput = z.strictObject({
  by: text,
  /** Why. For a note, the note. */
  reason: text.optional(),
  /** Ids from `breaks`, or references. */
  rows: z.array(z.string().min(1)).default([]),
  /** Every open break that passes these, in place of `rows`. */
  filter: breakFilter.optional(),
  /** The assignee. */
  to: text.optional(),
  /** The last day of the period to close. */
  through: z.string().refine(isCalendarDate, 'must be a date such as 2026-09-30').optional(),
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
const DECIDED_ROW = sql.raw(
  `row_id as id, tag, side, to_char(date, 'YYYY-MM-DD') as date, reference, amount::text, currency`,
);

type Found = DecidedRow & { id: string; kind?: string; match?: string };

function decided(found: Found[]): DecidedRow[] {
  const distinct = new Map(found.map((row) => [row.id, row]));
  return [...distinct.values()].map(({ tag, side, date, reference, amount, currency }) => ({
    tag,
    side,
    date,
    reference,
    amount,
    currency,
  }));
}

function isNamed(names: string[]): SQL {
  return sql`(tag = any(${sql.param(names)}::text[]) or reference = any(${sql.param(names)}::text[]))`;
}

/** An id names one row, with the other half of its break. A reference names every open row that has it. */
async function openRowsNamed(
  tx: Queryable,
  day: Day,
  names: string[],
  takesBothHalves: boolean,
): Promise<DecidedRow[]> {
  const sharesAReference = sql`kind like '%differs' and reference in (select reference from (${openNow(day)}) as o where ${isNamed(names)})`;
  const found = await rowsOf<Found>(
    tx,
    sql`select ${DECIDED_ROW}, kind from (${openNow(day)}) as o where ${isNamed(names)} or (${sharesAReference}) order by row_id`,
  );
  const taken: Found[] = [];
  for (const name of names) {
    const byId = found.find((row) => row.tag === name && !taken.includes(row));
    const isHalfOf = (row: Found): boolean =>
      takesBothHalves && Boolean(byId?.kind?.endsWith('differs')) && row.reference === byId?.reference;
    const named = found.filter((row) => (byId ? row === byId || isHalfOf(row) : row.reference === name));
    if (named.length === 0)
      throw new Refusal(
        `${quoted(name)} is no open row; somebody may have just dealt with it. See \`daybreak breaks\``,
      );
    taken.push(...named);
  }
  return decided(taken);
}

async function openRowsPassing(
  tx: Queryable,
  { job }: ReconcileContext,
  day: Day,
  filter: BreakFilter,
): Promise<DecidedRow[]> {
  const passing = sql`select unnest(row_ids) from (${breaksQuery(job, day, 'now', filter)}) as breaks`;
  return decided(
    await rowsOf<Found>(
      tx,
      sql`select ${DECIDED_ROW} from (${openNow(day)}) as o where row_id in (${passing}) order by row_id`,
    ),
  );
}

/** The members of the matches, or the write-offs, that hold a named row. */
async function closedRowsNamed(
  tx: Queryable,
  day: Day,
  names: string[],
  type: 'matched' | 'written_off',
): Promise<DecidedRow[]> {
  const standing = sql`${movements} m where run_id = any(${runIds(day)}) and type = ${type} and ${isNotUndone(day)}`;
  const found = await rowsOf<Found>(
    tx,
    sql`select ${DECIDED_ROW}, match from ${standing} and match in (select match from ${standing} and ${isNamed(names)})`,
  );
  const stored =
    type === 'matched'
      ? await rowsOf<Found>(tx, sql`select ${DECIDED_ROW} from (${rowsWithReferences(day, names)}) as stored`)
      : [];
  const from = stored.map(({ date }) => date).sort()[0];
  const pairs = from
    ? await rowsOf<{ ours: string; theirs: string }>(
        tx,
        standingPairsOf(
          day,
          stored.map(({ id }) => id),
          from,
        ),
      )
    : [];
  found.push(...pairs.flatMap(({ ours, theirs }) => stored.filter(({ id }) => id === ours || id === theirs)));
  const unknown = names.find((name) => !found.some(({ tag, reference }) => tag === name || reference === name));
  if (unknown)
    throw new Refusal(
      `${quoted(unknown)} is in no ${type === 'matched' ? 'match' : 'write-off'}; see \`daybreak trace\``,
    );
  return decided(found);
}

async function rowsFor(
  tx: Queryable,
  context: ReconcileContext,
  day: Day,
  action: Action,
  { rows: names, filter }: z.output<typeof decisionInput>,
): Promise<DecidedRow[]> {
  if (action === 'close') return [];
  const mayFilter = action === 'assign' || action === 'note' || action === 'write-off';
  if (names.length > 0 === (filter !== undefined) || (filter && !mayFilter))
    throw new Refusal(`Name the rows by id or reference${mayFilter ? ', or give a filter, but not both' : ''}`);
  if (action === 'unmatch' || action === 'reopen')
    return closedRowsNamed(tx, day, names, action === 'unmatch' ? 'matched' : 'written_off');
  const rows = filter
    ? await openRowsPassing(tx, context, day, filter)
    : await openRowsNamed(tx, day, names, action !== 'match' || names.length === 1);
  if (rows.length === 0) throw new Refusal('No open break passes that filter');
  const cancelOut =
    rows.length > 1 &&
    new Set(rows.map(({ currency }) => currency)).size === 1 &&
    isZero(sum(rows.map(({ amount }) => amount)));
  if (action === 'match' && new Set(rows.map(({ side }) => side)).size < 2 && !cancelOut) {
    throw new Refusal(
      'A match needs rows of both sides, or rows of one that add up to nothing; write a lone row off instead',
    );
  }
  return rows;
}

/** Records a decision and carries it out, in one transaction. Decisions on one job are made one at a time. */
export function decide(context: ReconcileContext, action: Action, given: DecisionInput): Promise<Decided> {
  const { db, job, jobId } = context;
  const input = validate(decisionInput, given, action);
  if (!input[REQUIRED[action]]) throw new Refusal(`${action} needs \`${REQUIRED[action]}\` (--${REQUIRED[action]})`);
  return transaction(db, async (tx) => {
    await lockJob(tx, jobId);
    await planForManyRows(tx);
    const unfinished = await unfinishedRuns(tx, jobId);
    const running = unfinished.find(({ state }) => state === 'running');
    if (running)
      throw new Failure(`${running.key} is being reconciled; try again when that run has finished or been cancelled`);
    const newest = only((await currentDays(tx, { id: jobId, name: job.name })).slice(-1));
    const [day, closed] = [await loadDay(tx, newest.runId), await closedThrough(tx, jobId)];
    if (action === 'close' && (String(input.through) > day.date || String(input.through) <= closed)) {
      throw new Refusal(
        `Only days up to ${day.date}, the newest that is reconciled, can be closed${closed && `, and those up to ${closed} already are`}`,
      );
    }
    // A run that failed halfway has started from what was open before this.
    for (const { id, state } of unfinished) if (state === 'failed') await discardRun(tx, id);

    const isClosed = day.date <= closed;
    const values = {
      jobId,
      action,
      by: input.by,
      reason: input.reason,
      value: input.to ?? input.through,
      afterDay: day.date,
    };
    const rows = await rowsFor(tx, context, day, action, input);
    const decision = only(
      await tx
        .insert(decisions)
        .values({ ...values, rows, effective: isClosed ? addDays(closed, 1) : day.date })
        .returning(),
    );
    if (action !== 'close' && action !== 'assign' && action !== 'note') {
      if (!(await applyDecision(tx, day, decision))) throw new Failure('Those rows have just changed; look again');
      await renameOpenRows(tx, job, day, isClosed ? decision.effective : undefined);
      await proveBalanced(tx, day);
      const result = { ...(day.run.result as DaySummary), ...(await summarise(tx, job, day)) };
      if (!isClosed) await tx.update(runs).set({ result }).where(eq(runs.id, day.run.id));
    }
    return { id: decision.id, action, effective: decision.effective, rows };
  });
}
