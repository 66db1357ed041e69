import { sql } from 'drizzle-orm';
import { rowsOf } from '../db/database.js';
import { planForManyRows } from '../db/many-rows.js';
import { openItems, rowBlocks } from '../db/schema/reconcile.js';
import { type Slice, workThrough } from '../engine/chunks.js';
import { loadDay, sourceIds } from './day.js';
import { pairByReference } from './pair-by-reference.js';
import { PARTS } from './row-blocks.js';

export const MATCH_STEP = 'match';
export const MATCH_LANES = 2;
const ROWS_IN_A_CHUNK = 60_000;

/** Matches the day part by part, and returns whether every part is done. */
export async function matchDay(slice: Slice, runId: number): Promise<boolean> {
  const day = await loadDay(slice.db, runId);
  const counts = await rowsOf<{ part: number; rows: number }>(
    slice.db,
    sql`select part, sum(rows)::integer as rows from (
          select part, rows from ${rowBlocks} where source_id = any(${sourceIds(day)})
          union all select part, 1 from ${openItems} where run_id = ${day.openingRunId}) as candidates group by part`,
  );
  const rowsIn = new Map(counts.map(({ part, rows }) => [part, rows]));

  const lanes = Array.from({ length: MATCH_LANES }, (_, lane) => {
    const [start, end] = [(lane * PARTS) / MATCH_LANES, ((lane + 1) * PARTS) / MATCH_LANES];
    const expected = counts.reduce((sum, { part, rows }) => sum + (part >= start && part < end ? rows : 0), 0);
    return workThrough(slice, { runId, step: MATCH_STEP, part: lane }, async (tx, from) => {
      const first = Number(from.position ?? start);
      let [next, rows] = [first, 0];
      while (next < end && rows < ROWS_IN_A_CHUNK) rows += rowsIn.get(next++) ?? 0;
      await planForManyRows(tx);
      await tx.execute(pairByReference(day, [first, next - 1]));
      return { position: String(next), done: next === end, rows, expected };
    });
  });
  await Promise.allSettled(lanes);
  return (await Promise.all(lanes)).every(Boolean);
}
