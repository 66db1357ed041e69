// Carries a decision out on a day. Each gives false if its rows are not all as they were when it was made.
import { eq, sql, TransactionRollbackError } from 'drizzle-orm';
import { groupedBy } from '../../base/grouped-by.js';
import { latest } from '../../calendar/dates.js';
import { type Queryable, rowsOf } from '../../db/database.js';
import type { DifferenceKind } from '../../db/schema/books.js';
import type { DecidedRow, RowAction } from '../../db/schema/decisions.js';
import { days, movements } from '../../db/schema/reconcile.js';
import type { Transaction } from '../../db/transaction.js';
import type { Day } from '../day.js';
import { allocate, halvesAmong } from '../match/allocate.js';
import { renameOpenRows } from '../match/classify-breaks.js';
import { type ByHand, closeRows, reopenRows } from '../match/move-rows.js';
import { standingMovements } from '../match/standing.js';
import { changeItems, openIn } from '../open-items.js';
import { relatedTo } from '../row-keys.js';
import { type Decision, decisionsOfDay } from './current.js';
import { findClosed, findOpen, type FoundRow, isTheSameBreak } from './find-rows.js';

const byHandOf = ({ id, effective }: Decision): ByHand => ({ id, effective });
const idsOf = (rows: { id: string }[]): string[] => rows.map(({ id }) => id);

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

/** Of a break whose amount differs, what the halves share is matched, and only the rest is written off. */
async function writeOff(tx: Queryable, day: Day, decision: Decision): Promise<boolean> {
  const open = await findOpen(tx, day, decision, isTheSameBreak);
  const { pairs, singles } = halvesAmong(open);
  const wereHalves = new Set(
    halvesAmong(decision.rows)
      .pairs.flat()
      .map(({ tag }) => tag),
  );
  const rests = [...pairs.flat(), ...singles.filter(({ tag }) => !wereHalves.has(tag))];
  await matchRows(tx, day, decision, pairs);
  await writeOffRows(tx, day, decision, rests, decision.terms.as);
  return open.length === decision.rows.length;
}

async function unmatch(tx: Queryable, day: Day, decision: Decision): Promise<boolean> {
  // A row that was partly matched opens whole, also if its rest was written off.
  const among = sql`type = 'matched' or whole is not null`;
  const reopening = { among, withPairs: true, isOnlyOfThese: true, byHand: byHandOf(decision) };
  await reopenRows(tx, day, idsOf(await findClosed(tx, day, decision)), reopening);
  const open = await findOpen(tx, day, decision);
  const keys = { rowIds: idsOf(open) };
  const marks = sql`select row_id, array_append(apart, ${decision.id}::integer) from ${openIn(day.run.id, keys)} as open`;
  await changeItems(tx, day.run.id, 'apart', marks, keys);
  return open.length === decision.rows.length;
}

async function reopen(tx: Queryable, day: Day, decision: Decision): Promise<boolean> {
  const reopening = { among: sql`type = 'written_off'`, byHand: byHandOf(decision) };
  await reopenRows(tx, day, idsOf(await findClosed(tx, day, decision)), reopening);
  return (await findOpen(tx, day, decision, () => true)).length === decision.rows.length;
}

/** The rows of each match or write-off that an `unmatch` or a `reopen` undid. */
export function closedSetsAmong<Row extends DecidedRow>(rows: Row[]): Row[][] {
  return [...groupedBy(rows, (row) => row.match).values()];
}

async function undo(tx: Queryable, day: Day, decision: Decision): Promise<boolean> {
  const { undoes } = decision.terms;
  if (undoes === 'match' || undoes === 'write-off') {
    const among = sql`decision_id = ${Number(decision.value)}`;
    const moved = await rowsOf<{ id: string }>(
      tx,
      sql`select row_id as id from ${standingMovements(day)} and ${among}`,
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
async function remark(tx: Queryable, day: Day, decision: Decision): Promise<boolean> {
  const open = await findOpen(tx, day, decision, () => true);
  if (open.length === decision.rows.length) return true;
  return new Set(idsOf([...open, ...(await findClosed(tx, day, decision))])).size >= decision.rows.length;
}

const APPLIERS = { assign: remark, note: remark, match, unmatch, 'write-off': writeOff, reopen, undo };

export function applyDecision(tx: Queryable, day: Day, decision: Decision): Promise<boolean> {
  return APPLIERS[decision.action as RowAction](tx, day, decision);
}

/** Changes nothing unless the work gives true. */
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

/**
 * In a new revision a rule may have got to a row first. A person's match outranks it, unless they have since
 * taken it back. A write-off does not: it was made as the row had no counterpart, and now it has.
 */
async function replay(tx: Transaction, day: Day, decision: Decision, isTakenBack: boolean): Promise<boolean> {
  if (decision.action === 'write-off') await renameOpenRows(tx, day, { among: relatedTo(decision.rows) });
  if (await applyDecision(tx, day, decision)) return true;
  if (isTakenBack || (decision.action !== 'match' && decision.terms.undoes !== 'unmatch')) return false;
  const reopening = { among: sql`decision_id is null`, withPairs: true, byHand: byHandOf(decision) };
  return allOrNothing(tx, async (savepoint) => {
    await reopenRows(savepoint, day, idsOf(await findClosed(savepoint, day, decision)), reopening);
    return applyDecision(savepoint, day, decision);
  });
}

function takesBack(later: Decision, { id, rows }: Decision): boolean {
  if (later.action === 'undo') return later.value === String(id);
  return later.id > id && rows.every((row) => later.rows.some(({ tag }) => tag === row.tag));
}

/** Makes again, in order, the decisions that people made on this day, and flags those that lapse. */
export async function replayDecisions(tx: Transaction, day: Day): Promise<void> {
  const undoneByCorrections = await rowsOf<{ id: number }>(
    tx,
    sql`select distinct decision_id as id from ${movements}
        where id = any(array(select undoes from ${movements} where run_id = ${day.run.id} and type = 'reopened')) and decision_id is not null order by 1`,
  );
  const lapsed = undoneByCorrections.map(({ id }) => id);
  const made = await decisionsOfDay(tx, day);
  const undoing = made.filter(({ action }) => action === 'undo' || action === 'unmatch');
  for (const decision of made) {
    const isTakenBack = undoing.some((later) => takesBack(later, decision));
    // One that waited for a date which was passed over counts on this day.
    const effective = latest([decision.effective, day.date]);
    const holds = await replay(tx, day, { ...decision, effective }, isTakenBack);
    // One that has been undone, and its undoing, come to nothing whether or not they hold.
    const isVoid =
      undoing.some((one) => one.action === 'undo' && takesBack(one, decision)) ||
      decision.terms.undoes === 'match' ||
      decision.terms.undoes === 'write-off';
    if (!holds && !isVoid) lapsed.push(decision.id);
  }
  if (lapsed.length) await tx.update(days).set({ lapsed }).where(eq(days.runId, day.run.id));
}
