// Decides which lines get the rows that several of them want. It is pure.
import { groupedBy } from '../../base/grouped-by.js';
import { type Amount, compare, magnitude, negate, sum } from '../../money/amount.js';
import type { Item } from './evidence/our-rows.js';
import { whyOfParts } from './evidence/why.js';
import type { ClosedSet } from './move-rows.js';
import { type Fit, RANK } from './rules/outcome.js';

export type Line = Pick<Item, 'id' | 'amount' | 'isMatched'>;

export interface Proposal extends Fit {
  lines: Line[];
  why: string;
}

const totalOf = (lines: Line[]): Amount => sum(lines.map(({ amount }) => amount));

/** For each row that several lines name as their only one, and add up to. */
export function inInstalments(instalments: Map<Item, Line[]>): Proposal[] {
  return [...instalments]
    .filter(([row, lines]) => compare(totalOf(lines), row.amount) === 0)
    .map(([row, lines]) => ({
      rows: [row],
      lines,
      rank: RANK.instalments,
      why: whyOfParts(lines.length, row, row.amount),
      isGuessed: true,
    }));
}

/**
 * Each row goes to the best line that wants it, and of equal lines to the oldest; parts of one row go together. Without
 * a reference there is no telling which of two lines is a row's own, so then it goes to neither.
 */
export function choose(proposals: Proposal[]): { chosen: Proposal[]; passedOver: Proposal[] } {
  const wanted = groupedBy(
    proposals.flatMap(({ rows }) => rows),
    (row) => row,
  );
  const [takers, leftOf, takenLines] = [new Map<Item, Proposal>(), new Map<Item, Amount>(), new Set<string>()];
  const passedOver: Proposal[] = [];
  for (const proposal of proposals.sort((one, other) => one.rank - other.rank)) {
    const { rows, rank, lines } = proposal;
    const [row] = rows;
    if (!row || lines.some(({ id }) => takenLines.has(id))) continue;
    const earlier = rows.map((one) => takers.get(one)).find(Boolean);
    const isContested = rank === RANK.unnamed && rows.some((one) => Number(wanted.get(one)?.length) > 1);
    const left =
      rank === RANK.part && sum([leftOf.get(row) ?? magnitude(row.amount), negate(magnitude(totalOf(lines)))]);
    const joins = earlier?.rank === RANK.part && left && compare(left, '0') >= 0;
    if (isContested || (earlier && !joins)) {
      passedOver.push(proposal);
      continue;
    }
    for (const { id } of lines) takenLines.add(id);
    if (left) leftOf.set(row, left);
    if (earlier) {
      earlier.lines.push(...lines);
      earlier.isGuessed ||= proposal.isGuessed;
    } else for (const one of rows) takers.set(one, proposal);
  }
  return { chosen: [...new Set(takers.values())], passedOver };
}

export function allocationOf({ rows, lines, rank, why, isGuessed }: Proposal): ClosedSet {
  const [row] = rows;
  const ofLines = lines.map(({ id }) => ({ id }));
  if (!row || rank !== RANK.part) return { parts: [...rows.map(({ id }) => ({ id })), ...ofLines], why, isGuessed };
  const amount = totalOf(lines);
  const ofAll = lines.length > 1 ? whyOfParts(lines.length, row, amount) : why;
  return { parts: [{ id: row.id, amount }, ...ofLines], why: `${ofAll}; a part payment`, isGuessed };
}
