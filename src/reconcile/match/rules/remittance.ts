// Finds our references in a line's text however they were retyped, and settles what they name. It is pure.
//
//   ours    RE-2026-004001  900.00
//           RE-2026-004002  100.00
//   theirs  "RechnungRE 2026 00 4001 + Nr. 4002"  1,000.00    settles both
//           "2026/004001"                           882.00    settles the first, under a tolerance of 3%, and books 18.00
//           "RE2026004001"                          500.00    leaves 400.00 of the first open
//           "KdNr 4002"                              70.00    nothing, unless it comes from that invoice's customer
import { compare } from '../../../money/amount.js';
import { LineEvidence, MOST_ROWS_SEARCHED } from '../evidence/line-evidence.js';
import type { Item } from '../evidence/our-rows.js';
import { isWithin } from '../evidence/why.js';
import type { LineOutcome } from './outcome.js';

/** The order in which lines get a row that several of them name. */
const RANK = { fromItsCustomer: 0, exact: 1, short: 2, mistyped: 3, part: 4 };

/** The sets of named rows that add up to the line. Each row that it surely names is in them. */
function exactFits(evidence: LineEvidence, required: Item[][]): Item[][] {
  // A weaker rule's match is undone only for a reference in full.
  const named = evidence.named.flatMap(({ form, rows }) => rows.filter((row) => form === 'full' || !row.isMatched));
  const rows = [...new Set(named)].filter((row) => evidence.couldSettle(row));
  const hasFull = evidence.named.some(({ form }) => form === 'full');
  if (rows.length <= MOST_ROWS_SEARCHED) return evidence.setsAmong(rows, hasFull ? required : []);
  const lists = [rows, [...new Set(required.flat())]];
  const isWhole = required.every(
    (some) => some.length <= MOST_ROWS_SEARCHED && some.every((row) => evidence.couldSettle(row)),
  );
  return isWhole ? lists.filter((list) => evidence.isSumOf(list)).slice(0, 1) : [];
}

/** Rows that the line's amount fits exactly, and that it may have been meant for although it names others. */
function rivalsOf(evidence: LineEvidence, named: Item[]): Item[] {
  const customers = new Set([...evidence.customers, ...named.flatMap(({ party }) => party ?? [])]);
  const own = [...customers].flatMap((customer) =>
    evidence.moneys.flatMap((money) => evidence.ours.ofWithAmount(customer, money).slice(0, MOST_ROWS_SEARCHED)),
  );
  return [...evidence.mistyped(), ...own].filter((row) => evidence.isSumOf([row]) && row.date <= evidence.line.date);
}

export function byRemittance(evidence: LineEvidence, tolerance = '0'): LineOutcome {
  const required = evidence.surelyNamed;
  const isShort = (rows: Item[]): boolean => compare(evidence.shortOf(rows) ?? '0', '0') > 0;
  const isNearEnough = (rows: Item[]): boolean =>
    isShort(rows) && isWithin(tolerance, evidence.shortOf(rows) ?? '0', rows);

  const [fit, ...others] = exactFits(evidence, required);
  if (fit && others.length > 0) return { is: 'tie', offers: [fit, ...others] };
  if (fit)
    return {
      is: 'match',
      rows: fit,
      rank: fit.every((row) => evidence.isFromCustomerOf(row)) ? RANK.fromItsCustomer : RANK.exact,
    };

  if (required.length === 0) {
    // A reference in full needs the amount or the payer to agree, and a bare number that is mistyped needs both.
    const inFull = evidence.mistyped('full');
    const meant = evidence.mistyped().filter((row) => {
      const [isFull, isTheirs] = [inFull.includes(row), evidence.isFromCustomerOf(row)];
      return evidence.isSumOf([row]) ? isFull || isTheirs : isFull && isTheirs && isNearEnough([row]);
    });
    if (meant.length > 1) return { is: 'tie', offers: meant.map((row) => [row]) };
    return meant.length ? { is: 'match', rows: meant, rank: RANK.mistyped } : { is: 'nothing' };
  }

  const named = [...new Set(required.flat())];
  const rivals = rivalsOf(evidence, named);
  const isClear =
    rivals.length === 0 &&
    required.every((some) => some.length === 1) &&
    named.every((row) => evidence.couldSettle(row));
  if (isClear) {
    const byNumber = evidence.named
      .flatMap(({ rows }) => rows)
      .filter((row) => !row.isMatched && evidence.isFromCustomerOf(row) && evidence.couldSettle(row));
    const near = [[...new Set([...named, ...byNumber])], named].find(isNearEnough);
    if (near) return { is: 'match', rows: near, rank: RANK.short };
    const { amount, currency } = evidence.line;
    const isPart =
      named.length === 1 &&
      isShort(named) &&
      named[0]?.currency === currency &&
      compare(amount, '0') === compare(named[0].amount, '0');
    if (isPart) return { is: 'match', rows: named, rank: RANK.part, isPart };
  }
  const offers = required.every((some) => some.length === 1) ? [named] : named.map((row) => [row]);
  return { is: 'doubt', offers: [...offers, ...rivals.map((row) => [row])] };
}
