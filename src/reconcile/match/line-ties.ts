// What a rule that takes one line at a time notes on the rows that it could not match.
import { sql } from 'drizzle-orm';
import { PackedList } from '../../base/packed.js';
import type { Queryable } from '../../db/database.js';
import type { Tie } from '../../db/schema/reconcile.js';
import { sum } from '../../money/amount.js';
import type { Day } from '../day.js';
import { rowIdArray } from '../rows.js';
import type { Member } from './choose-lines.js';
import { MOST_CANDIDATES_SHOWN, MOST_SHOWN_OF_A_SET, notingTies } from './free-rows.js';

const TIES_IN_A_SLICE = 5000;

export function tieOf(claim: number, offers: Member[][], why: string | undefined): Tie {
  const shown = offers.slice(0, MOST_CANDIDATES_SHOWN);
  const sets = shown
    .filter((rows) => rows.length > 1)
    .map((rows) => ({
      ids: rows.slice(0, MOST_SHOWN_OF_A_SET).map(({ tag }) => tag),
      rows: rows.length,
      amount: sum(rows.map(({ amount }) => amount)),
      currency: rows[0]?.currency ?? '',
    }));
  const ids = [...new Set(shown.flat().map(({ tag }) => tag))].slice(0, MOST_CANDIDATES_SHOWN);
  return { claim, ids, why, sets: sets.length ? sets : undefined };
}

export class LineTies {
  private readonly ties = new PackedList<Tie>();
  private readonly placeOfRow = new Map<string, number>();

  has(id: string): boolean {
    return this.placeOfRow.has(id);
  }

  /** It replaces an earlier one on the same line or row. */
  set(id: string, tie: Tie): void {
    this.placeOfRow.set(id, this.ties.push(tie));
  }

  /** Replaces all the notes of the rule. */
  async store(tx: Queryable, day: Day, weakness: number): Promise<void> {
    const ids = [...this.placeOfRow.keys()];
    for (let start = 0; start === 0 || start < ids.length; start += TIES_IN_A_SLICE) {
      const end = start + TIES_IN_A_SLICE;
      const given = ids.slice(start, end).map((id) => [id, this.ties.at(Number(this.placeOfRow.get(id)))]);
      // The first slice also takes the note off the rows that are in none.
      const among = start ? sql`tie is not null` : sql`row_id not in (select unnest(${rowIdArray(ids.slice(end))}))`;
      await tx.execute(sql`
        with undecided as materialized (
          select (given ->> 0)::bigint as row_id, given -> 1 as tie from jsonb_array_elements(${JSON.stringify(given)}::jsonb) as given),
        ${notingTies(day, weakness, among)} select`);
    }
  }
}
