import { eq, type SQL, sql } from 'drizzle-orm';
import { type Queryable, rowsOf } from '../../db/database.js';
import { days, type DecidedRow, movements } from '../../db/schema/reconcile.js';
import type { Day } from '../day.js';
import { closeRows, reopenRows } from '../match/move-rows.js';
import { partOf } from '../read/row-blocks.js';
import { changeItems, openIn } from '../open-items.js';
import { countedRows, rowIdArray, withdrawnRows } from '../rows.js';
import { type Decision, decisionsOfDay } from './current.js';

/** One row for each that was decided on. */
async function pick(tx: Queryable, { rows: wanted, hasSharedIds }: Decision, among: SQL): Promise<string[]> {
  const tag = hasSharedIds ? sql`left(tag, 12)` : sql`tag`;
  const picked = await rowsOf<{ id: string }>(
    tx,
    sql`select id from (select row_id as id, ${tag} as tag, row_number() over (partition by ${tag} order by row_id) as nth from (${among}) as rows) as numbered
        join (select tag, count(*) from unnest(${sql.param(wanted.map(({ tag }) => tag))}::text[]) as tag group by tag) as wanted using (tag) where nth <= count`,
  );
  return picked.map(({ id }) => id);
}

export function openNow(day: Day): SQL {
  return sql`select * from ${openIn(day.run.id)} as open`;
}

/** Selects every row with one of these references that has counted, whatever became of it. */
export function rowsWithReferences(day: Pick<Day, 'chain'>, references: string[]): SQL {
  const wanted = sql`select unnest(${sql.param([...new Set(references)])}::text[]) collate "C" as wanted`;
  const parts = sql`array(select ${partOf(sql`wanted`)} from (${wanted}) as w)`;
  return countedRows(day, { which: sql`part = any(${parts}) and reference collate "C" in (${wanted})` });
}

function closedRows(day: Day, wanted: DecidedRow[]): SQL {
  const references = wanted.map(({ reference }) => reference);
  return sql`select * from (${rowsWithReferences(day, references)}) as stored
    where not exists (select from (${openNow(day)}) as o where o.row_id = stored.row_id) and row_id not in (${withdrawnRows(day)})`;
}

/** Carries a decision out, and returns whether all its rows were there to be decided on. */
export async function applyDecision(tx: Queryable, day: Day, decision: Decision): Promise<boolean> {
  const { action, rows, id } = decision;
  const byHand = { id, effective: decision.effective };
  const from = rows.map(({ date }) => date).sort()[0];
  if (action === 'unmatch' || action === 'reopen') {
    const among = sql`type = ${action === 'unmatch' ? 'matched' : 'written_off'}`;
    await reopenRows(tx, day, await pick(tx, decision, closedRows(day, rows)), {
      from: action === 'unmatch' ? from : undefined,
      among,
      byHand,
    });
    const open = await pick(tx, decision, openNow(day));
    if (action === 'unmatch')
      await changeItems(tx, day.run.id, 'apart', sql`select unnest(${rowIdArray(open)}), ${id}::integer`);
    return open.length === rows.length;
  }

  let open = await pick(tx, decision, openNow(day));
  const closed = open.length < rows.length ? await pick(tx, decision, closedRows(day, rows)) : [];
  const isWhole = open.length + closed.length >= rows.length;
  if (action === 'assign' || action === 'note' || (action === 'match' && !isWhole)) return isWhole;
  // In a new revision a rule may have got to the row first, and a person outranks it.
  if (closed.length) {
    await reopenRows(tx, day, closed, { from, among: sql`decision_id is null`, byHand });
    open = await pick(tx, decision, openNow(day));
  }
  if (action === 'write-off')
    await closeRows(
      tx,
      day,
      open.map((rowId) => [rowId]),
      { type: 'written_off', byHand },
    );
  else if (open.length === rows.length) await closeRows(tx, day, [open], { type: 'matched', rule: 'manual', byHand });
  return open.length === rows.length;
}

/** Makes again, in order, the decisions that people made while this day was the newest, and flags those that lapse. */
export async function replayDecisions(tx: Queryable, day: Day): Promise<void> {
  const undoneByCorrections = await rowsOf<{ id: number }>(
    tx,
    sql`select distinct m.decision_id as id from ${movements} u join ${movements} m on m.id = u.undoes
        where u.run_id = ${day.run.id} and m.decision_id is not null order by 1`,
  );
  const lapsed = undoneByCorrections.map(({ id }) => id);
  for (const decision of await decisionsOfDay(tx, day)) {
    // One that waited for a date which was passed over counts on this day.
    const effective = decision.effective > day.date ? decision.effective : day.date;
    if (!(await applyDecision(tx, day, { ...decision, effective }))) lapsed.push(decision.id);
  }
  if (lapsed.length) await tx.update(days).set({ lapsed }).where(eq(days.runId, day.run.id));
}
