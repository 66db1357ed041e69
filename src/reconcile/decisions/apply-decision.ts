// Applies a decision to the rows of a day, with one function for each action. Each returns whether the decision holds:
// false if its rows are not all as they were when it was made.
import { sql, TransactionRollbackError } from 'drizzle-orm';
import { groupBy } from '../../base/group-by.js';
import { type Queryable, queryRows } from '../../db/database.js';
import type { DifferenceKind } from '../../db/schema/books.js';
import type { DecidedRow, RowAction } from '../../db/schema/decisions.js';
import type { Transaction } from '../../db/transaction.js';
import type { Day } from '../day.js';
import { allocate, halvesAmong } from '../match/allocate.js';
import { closeRows } from '../match/close-rows.js';
import { type ByHand } from '../match/update-open-amounts.js';
import { reopenRows } from '../match/reopen-rows.js';
import { activeMovements } from '../match/active-matches.js';
import { changeItems, openIn } from '../open-items.js';
import type { Decision } from './log.js';
import { findClosed, findOpen, type FoundRow, isSameBreak } from './find-rows.js';

export const byHandOf = ({ id, effective }: Decision): ByHand => ({ id, effective });
export const idsOf = (rows: { id: string }[]): string[] => rows.map(({ id }) => id);

/** Makes one match of each set of rows. */
async function matchRows(
  tx: Queryable,
  day: Day,
  decision: Decision,
  sets: FoundRow[][],
  as?: DifferenceKind,
): Promise<void> {
  const parts = sets.map((rows) => allocate(rows, as).parts.map(({ row, amount }) => ({ id: row.id, amount })));
  const closing = { type: 'matched', rule: 'manual', as, byHand: byHandOf(decision) } as const;
  await closeRows(
    tx,
    day,
    parts.filter((set) => set.length > 0).map((set) => ({ parts: set })),
    closing,
  );
}

function writeOffRows(
  tx: Queryable,
  day: Day,
  decision: Decision,
  rows: FoundRow[],
  as?: DifferenceKind,
): Promise<void> {
  const closing = {
    type: 'written_off',
    rule: as === 'write-off' ? undefined : as,
    byHand: byHandOf(decision),
  } as const;
  return closeRows(
    tx,
    day,
    rows.map(({ id }) => ({ parts: [{ id }] })),
    closing,
  );
}

async function match(tx: Queryable, day: Day, decision: Decision): Promise<boolean> {
  const { rows, terms, hasSharedIds } = decision;
  const open = await findOpen(tx, day, decision);
  if (open.length < rows.length) return false;
  await matchRows(tx, day, decision, [open], hasSharedIds ? 'write-off' : terms.as);
  return true;
}

/**
 * Writes breaks off. Where two rows differ in amount, the shared amount is matched and only the difference is written
 * off: ours 100.00 against theirs 99.50 gives a match of 99.50 and a write-off of 0.50.
 */
async function writeOff(tx: Queryable, day: Day, decision: Decision): Promise<boolean> {
  const open = await findOpen(tx, day, decision, isSameBreak);
  const { pairs, singles } = halvesAmong(open);
  const wasPaired = new Set(
    halvesAmong(decision.rows)
      .pairs.flat()
      .map(({ tag }) => tag),
  );
  const remainders = [...pairs.flat(), ...singles.filter(({ tag }) => !wasPaired.has(tag))];
  await matchRows(tx, day, decision, pairs);
  await writeOffRows(tx, day, decision, remainders, decision.terms.as);
  return open.length === decision.rows.length;
}

/** Reopens a match's rows, and marks them so that no rule pairs them again. */
async function unmatch(tx: Queryable, day: Day, decision: Decision): Promise<boolean> {
  // A row that was partly matched opens whole, also if its rest was written off.
  const among = sql`type = 'matched' or whole is not null`;
  const reopening = { among, withPairs: true, isOnlyOfThese: true, byHand: byHandOf(decision) };
  await reopenRows(tx, day, idsOf(await findClosed(tx, day, decision)), reopening);
  const open = await findOpen(tx, day, decision);
  const keys = { rowIds: idsOf(open) };
  const marks = sql`select row_id, array_append(unmatched_by, ${decision.id}::integer) from ${openIn(day.run.id, keys)} as open`;
  await changeItems(tx, day.run.id, 'unmatched_by', marks, keys);
  return open.length === decision.rows.length;
}

async function reopen(tx: Queryable, day: Day, decision: Decision): Promise<boolean> {
  const reopening = { among: sql`type = 'written_off'`, byHand: byHandOf(decision) };
  await reopenRows(tx, day, idsOf(await findClosed(tx, day, decision)), reopening);
  return (await findOpen(tx, day, decision, () => true)).length === decision.rows.length;
}

/** Groups the rows of an `unmatch` or a `reopen` by the match or write-off that each was in. */
export function closedSetsAmong<Row extends DecidedRow>(rows: Row[]): Row[][] {
  return [...groupBy(rows, (row) => row.match).values()];
}

/** Reopens what a match or a write-off closed, or closes again what an `unmatch` or a `reopen` opened. */
async function undo(tx: Queryable, day: Day, decision: Decision): Promise<boolean> {
  const { undoes } = decision.terms;
  if (undoes === 'match' || undoes === 'write-off') {
    const among = sql`decision_id = ${Number(decision.value)}`;
    const moved = await queryRows<{ id: string }>(
      tx,
      sql`select row_id as id from ${activeMovements(day)} and ${among}`,
    );
    await reopenRows(tx, day, idsOf(moved), { among, byHand: byHandOf(decision) });
    return moved.length > 0;
  }
  if (undoes !== 'unmatch' && undoes !== 'reopen') return true;
  const open = await findOpen(tx, day, decision);
  if (open.length < decision.rows.length) return false;
  for (const set of closedSetsAmong(open)) {
    const as = set[0]?.bookedAs;
    await (undoes === 'unmatch' ? matchRows(tx, day, decision, [set], as) : writeOffRows(tx, day, decision, set, as));
  }
  return true;
}

/** An assignment or a note holds for as long as its rows exist. */
async function checkRemark(tx: Queryable, day: Day, decision: Decision): Promise<boolean> {
  const open = await findOpen(tx, day, decision, () => true);
  if (open.length === decision.rows.length) return true;
  return new Set(idsOf([...open, ...(await findClosed(tx, day, decision))])).size >= decision.rows.length;
}

const APPLIERS = { assign: checkRemark, note: checkRemark, match, unmatch, 'write-off': writeOff, reopen, undo };

/** Returns whether the decision holds. One that does not may have changed some rows; `allOrNothing` prevents that. */
export function applyDecision(tx: Queryable, day: Day, decision: Decision): Promise<boolean> {
  return APPLIERS[decision.action as RowAction](tx, day, decision);
}

/** Runs `work` in a savepoint, which is rolled back if it returns false. */
export async function allOrNothing(
  tx: Transaction,
  work: (savepoint: Transaction) => Promise<boolean>,
): Promise<boolean> {
  try {
    await tx.transaction(async (savepoint) => (await work(savepoint)) || savepoint.rollback());
    return true;
  } catch (error) {
    if (error instanceof TransactionRollbackError) return false;
    throw error;
  }
}
