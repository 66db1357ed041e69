// Follows running balances from day to day, for banks that list a day's payments in another order than they booked them,
// or that repeat the balance after a batch, or after the day, on each of its rows.
import type { CalendarDate } from '../../calendar/dates.js';

const MOST_ROWS_IN_A_DAY = 2000;

interface Row {
  moved: bigint;
  balance: bigint | undefined;
}

/** The balances at which a day may have begun, and what its payments moved. */
interface Day {
  starts: bigint[];
  moved: bigint;
}

/** Where the rows can be walked in some order, each from the balance that the one before it reached. */
function startsOfWalk(rows: Row[]): bigint[] {
  const surplus = new Map<bigint, number>();
  const next = new Map<bigint, bigint[]>();
  for (const { moved, balance } of rows) {
    if (balance === undefined) return [];
    const before = balance - moved;
    surplus.set(before, (surplus.get(before) ?? 0) + 1).set(balance, (surplus.get(balance) ?? 0) - 1);
    next
      .set(before, next.get(before) ?? [])
      .get(before)
      ?.push(balance);
  }
  const uneven = [...surplus].filter(([, count]) => count > 0);
  if (uneven.length > 1 || uneven.some(([, count]) => count > 1)) return [];
  // A day that ends where it began may have begun at any of its balances.
  const starts = uneven.length ? uneven.map(([balance]) => balance) : [...surplus.keys()];
  const reached = new Set(starts.slice(0, 1));
  for (const balance of reached) for (const after of next.get(balance) ?? []) reached.add(after);
  return reached.size === surplus.size ? starts : [];
}

/** Neighbours with one balance are a batch, or a whole day, with the balance after all of it. Twins may be a doubled line. */
function joinBatches(rows: Row[]): Row[] {
  const batches: Row[] = [];
  for (const [index, { moved, balance }] of rows.entries()) {
    const batch = batches.at(-1);
    if (batch && batch.balance === balance && moved !== rows[index - 1]?.moved) batch.moved += moved;
    else batches.push({ moved, balance });
  }
  return batches;
}

export class DayByDay {
  private rows: Row[] = [];
  private date: CalendarDate | null = null;
  private isNewestFirst: boolean | undefined;
  /** The days so far as if they were one. It has no start once they have failed to join. */
  private joined: Day | undefined;
  /** A single balance fits any payments, so it proves nothing until another joins it. */
  private isChecked = false;

  add(date: CalendarDate | null, moved: bigint, balance: bigint | undefined): void {
    if (this.joined?.starts.length === 0) return;
    if (date !== this.date && this.rows.length) this.closeDay(date);
    this.date = date;
    if (this.rows.push({ moved, balance }) > MOST_ROWS_IN_A_DAY) this.fail();
  }

  /** Call after the last row. What the first balance may have been, if the days join up. */
  openings(): bigint[] | undefined {
    if (this.rows.length) this.closeDay(null);
    return this.isChecked && this.joined?.starts.length ? this.joined.starts : undefined;
  }

  private fail(): void {
    [this.joined, this.rows] = [{ starts: [], moved: 0n }, []];
  }

  private closeDay(nextDate: CalendarDate | null): void {
    const [batches, { joined }] = [joinBatches(this.rows), this];
    const day = { starts: startsOfWalk(batches), moved: batches.reduce((total, { moved }) => total + moved, 0n) };
    this.rows = [];
    this.isChecked ||= joined !== undefined || batches.length > 1;
    if (nextDate && this.date) this.isNewestFirst ??= nextDate < this.date;
    if (!joined) return void (this.joined = day);
    const [earlier, later] = this.isNewestFirst ? [day, joined] : [joined, day];
    const laterStarts = new Set(later.starts);
    this.joined = {
      starts: earlier.starts.filter((start) => laterStarts.has(start + earlier.moved)),
      moved: earlier.moved + later.moved,
    };
  }
}
