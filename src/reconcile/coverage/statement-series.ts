// Whether each statement of an account follows on from the one just before it, by balance and by number. It is pure.
import { addDays, type CalendarDate, datesFrom, earliest, latest } from '../../calendar/dates.js';
import type { Cover } from '../../db/schema/deliveries.js';

export interface FiledCover extends Cover {
  file: string;
}

/** Two statements that come one after the other. */
export interface Link {
  before: FiledCover;
  after: FiledCover;
  /** What shows that one between them is lost. Without it, they follow on. */
  brokenBy?: 'balance' | 'number';
}

/** Some banks give every statement of a month the same first day. One that opens elsewhere comes after the others. */
function withTrueStarts(statements: FiledCover[]): FiledCover[] {
  const inOrder = statements.toSorted(
    (one, other) => one.from.localeCompare(other.from) || one.to.localeCompare(other.to),
  );
  let firsts: FiledCover[] = [];
  let end = '';
  return inOrder.map((statement, index) => {
    const previous = inOrder[index - 1];
    if (previous?.from !== statement.from) firsts = [];
    else if (previous.to < statement.to) end = previous.to;
    if (firsts.length === 0 || statement.to === firsts[0]?.to) firsts.push(statement);
    return firsts.some(({ opening }) => opening === statement.opening)
      ? statement
      : { ...statement, from: addDays(end, 1) };
  });
}

/** Statements whose days overlap, in date order. Their order among themselves is not known. */
function clustersOf(statements: FiledCover[]): FiledCover[][] {
  const clusters: FiledCover[][] = [];
  let end = '';
  for (const statement of statements.toSorted((one, other) => one.from.localeCompare(other.from))) {
    if (statement.from > end) clusters.push([]);
    clusters.at(-1)?.push(statement);
    if (statement.to > end) end = statement.to;
  }
  return clusters;
}

/** The statements that no other of them follows, or precedes. If they end where they began, that could be any. */
function endsOf<One extends FiledCover>(cluster: One[], end: 'opening' | 'closing'): One[] {
  const surplus = new Map<string | undefined, number>();
  // Files that overlap have the same statement twice.
  for (const one of new Map(cluster.map((one) => [`${one.id} ${one.opening} ${one.closing}`, one])).values()) {
    surplus.set(one.opening, (surplus.get(one.opening) ?? 0) + (end === 'opening' ? 1 : -1));
    surplus.set(one.closing, (surplus.get(one.closing) ?? 0) + (end === 'closing' ? 1 : -1));
  }
  const ends = cluster.filter((one) => (surplus.get(one[end]) ?? 0) > 0);
  return ends.length ? ends : cluster;
}

/** Of some statements of one account and currency, the one that begins first, or ends last. */
export function outermost<One extends FiledCover>(statements: One[], end: 'opening' | 'closing'): One | undefined {
  const dates = statements.map(({ to }) => to);
  const date = end === 'opening' ? earliest(dates) : latest(dates);
  const ends = endsOf(
    statements.filter(({ to }) => to === date),
    end,
  );
  return ends.at(end === 'opening' ? 0 : -1);
}

/** Within one day, a statement that begins and ends at balances that no other has stands after a lost one. */
function breaksWithin(cluster: FiledCover[], first: FiledCover): Link[] {
  if (cluster.some(({ from, to }) => from !== to)) return [];
  const joined = new Set([first.opening, first.closing]);
  for (let size = 0; size < joined.size;) {
    size = joined.size;
    for (const { opening, closing } of cluster)
      if (joined.has(opening) || joined.has(closing)) joined.add(opening).add(closing);
  }
  const apart = cluster.filter(({ opening }) => !joined.has(opening));
  const [before = first] = endsOf(
    cluster.filter(({ opening }) => joined.has(opening)),
    'closing',
  );
  return endsOf(apart, 'opening')
    .slice(0, 1)
    .map((after) => ({ before, after, brokenBy: 'balance' }));
}

function linksByBalance(statements: FiledCover[]): Link[] {
  const clusters = clustersOf(withTrueStarts(statements.filter(({ opening, closing }) => opening && closing)));
  return clusters.flatMap((cluster, index): Link[] => {
    const previous = clusters[index - 1] ?? [];
    const lasts = endsOf(previous, 'closing').sort((one, other) => other.to.localeCompare(one.to));
    const firsts = endsOf(cluster, 'opening');
    const follower = firsts.find(({ opening }) => lasts.some(({ closing }) => closing === opening));
    const after = follower ?? firsts[0];
    if (!after) return [];
    const before = lasts.find(({ closing }) => closing === after.opening) ?? lasts[0];
    const link: Link[] = before ? [{ before, after, brokenBy: follower ? undefined : 'balance' }] : [];
    return [...link, ...breaksWithin(cluster, after)];
  });
}

/** A lower number begins a new series, as at the new year. Some banks also use up a number on each day off. */
function breaksByNumber(statements: FiledCover[], isDue: (date: CalendarDate) => boolean): Link[] {
  const numbered = statements
    .filter(({ number }) => number !== undefined)
    .sort((one, other) => one.to.localeCompare(other.to) || Number(one.number) - Number(other.number));
  const steps = numbered.slice(1).map((after, index) => {
    const before = numbered[index] ?? after;
    return { before, after, step: Number(after.number) - Number(before.number) };
  });
  const jumps = steps.filter(({ before, after, step }) => {
    const between = step > 1 ? datesFrom(addDays(before.to, 1), addDays(after.from, -1)) : [];
    return step > 1 && (step !== between.length + 1 || between.some(isDue));
  });
  // Numbers that never rise by one are shared with other accounts or messages, and prove nothing.
  const isOwnSeries = jumps.length < 2 || steps.some(({ step }) => step === 1);
  return isOwnSeries ? jumps.map(({ before, after }) => ({ before, after, brokenBy: 'number' })) : [];
}

/** For the statements of one account. Each currency has its own balance. */
export function linksOf(statements: FiledCover[], isDue: (date: CalendarDate) => boolean): Link[] {
  return [...new Set(statements.map(({ currency }) => currency))].flatMap((currency) => {
    const series = statements.filter((one) => one.currency === currency);
    return [...linksByBalance(series), ...breaksByNumber(series, isDue)];
  });
}
