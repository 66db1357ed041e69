// What a match by hand allocates of each row, and what it books. It is pure.
import { groupedBy } from '../../base/grouped-by.js';
import type { DifferenceKind } from '../../db/schema/books.js';
import type { DecidedRow } from '../../db/schema/decisions.js';
import {
  addTotals,
  type Amount,
  compare,
  formatAmount,
  isZero,
  magnitude,
  negate,
  shareOf,
  sum,
  type Totals,
  withSignOf,
} from '../../money/amount.js';
import { digitsOf } from '../../money/currency.js';

type Row = Pick<DecidedRow, 'side' | 'date' | 'amount' | 'currency' | 'paid'>;

export interface Allocation<Given> {
  /** Each row that takes part, with an `amount` if some of it stays open. */
  parts: { row: Given; amount?: Amount }[];
  /** What leaves the books without a counterpart, and without its sign. */
  booked: Totals;
}

/** The currency that every row was settled or paid in. */
export function commonCurrencyOf(rows: Row[]): string | undefined {
  const currencies = [...new Set(rows.map(({ currency }) => currency))].sort();
  return currencies.find((one) => rows.every(({ currency, paid }) => currency === one || paid?.currency === one));
}

const valueIn = (currency: string, row: Row): Amount => (row.currency === currency ? row : (row.paid ?? row)).amount;

/** Theirs count as they are, and ours against them. */
const signed = ({ side }: Row, amount: Amount): Amount => (side === 'ours' ? negate(amount) : amount);

/** Without `as`, what the sides do not share stays open, on the newest rows of the side that has more. */
export function allocate<Given extends Row>(rows: Given[], as?: DifferenceKind): Allocation<Given> {
  const currency = commonCurrencyOf(rows);
  const whole = rows.map((row) => ({ row }));
  if (!currency) {
    // No rate says what one is worth in the other, so all of it is at stake.
    const nets = Object.entries(addTotals(rows.map((row) => ({ [row.currency]: signed(row, row.amount) }))));
    return { parts: whole, booked: Object.fromEntries(nets.map(([code, net]) => [code, magnitude(net)])) };
  }
  let excess = sum(rows.map((row) => signed(row, valueIn(currency, row))));
  if (isZero(excess)) return { parts: whole, booked: {} };
  if (as) return { parts: whole, booked: { [currency]: formatAmount(magnitude(excess), currency) } };

  const parts: Allocation<Given>['parts'] = [];
  for (const row of rows.toSorted((one, other) => one.date.localeCompare(other.date)).toReversed()) {
    const value = valueIn(currency, row);
    const own = signed(row, value);
    if (isZero(excess) || isZero(own) || own.startsWith('-') !== excess.startsWith('-')) parts.push({ row });
    else if (compare(magnitude(own), magnitude(excess)) <= 0) excess = sum([excess, negate(own)]);
    else {
      const shared = sum([value, negate(withSignOf(value, excess))]);
      const amount = row.currency === currency ? shared : shareOf(row.amount, shared, value, digitsOf(row.currency));
      parts.push({ row, amount });
      excess = '0';
    }
  }
  return { parts: parts.toReversed(), booked: {} };
}

/** The two halves of each break whose amounts differ and can be compared, and the other rows. */
export function halvesAmong<Given extends DecidedRow>(rows: Given[]): { pairs: Given[][]; singles: Given[] } {
  const differing = rows.filter(({ kind }) => kind?.endsWith('differs'));
  const byReference = groupedBy(differing, ({ reference, isDispute }) => `${isDispute} ${reference}`);
  const pairs = [...byReference.values()].filter((halves) => halves.length === 2 && commonCurrencyOf(halves));
  const paired = new Set(pairs.flat());
  return { pairs, singles: rows.filter((row) => !paired.has(row)) };
}

/** The money at stake in some breaks, without its sign: a row's amount, or what the two halves of one differ by. */
export function atStakeIn(rows: DecidedRow[]): Totals {
  const { pairs, singles } = halvesAmong(rows);
  return addTotals([
    ...pairs.map((halves) => allocate(halves, 'write-off').booked),
    ...singles.map(({ amount, currency }) => ({ [currency]: magnitude(amount) })),
  ]);
}
