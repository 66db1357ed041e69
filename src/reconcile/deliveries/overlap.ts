// What it means when two deliveries of one source are for some of the same days. It is pure.
import { type CalendarDate, datesFrom, earliest, latest } from '../../calendar/dates.js';
import type { Cover } from '../../db/schema/deliveries.js';
import type { Shared } from '../../db/schema/reconcile.js';
import { isBankFormat } from '../../statements/formats/bank-formats.js';
import type { DateRange } from '../coverage/gaps.js';
import type { DeliveredDay, Delivery, WholeReading } from './stored.js';

export type ReadDelivery = Delivery & { reading: WholeReading };

export type OverlapVerdict =
  /** Both count. Lines with the bank's ids are then counted once by those. */
  | { is: 'separate' }
  /** They are exports of one list. Each shared day counts once, from whichever has more of it. */
  | { is: 'one-list'; spare: DeliveredDay[] }
  | { is: 'unclear'; finding: string };

const SEPARATE = { is: 'separate' } as const;

/** From the first day that a delivery covers to the last. */
export function spanOf({ reading }: Delivery): DateRange | undefined {
  const ends = (reading?.facts.covers ?? []).flatMap(({ from, to }) => [from, to]);
  return ends.length ? { from: earliest(ends), to: latest(ends) } : undefined;
}

function accountsOf({ reading }: ReadDelivery): string[] {
  return [...new Set(reading.facts.covers.map(({ account }) => account))].sort();
}

/** The same text for two deliveries that cover the same accounts and dates. */
export function extentOf(delivery: ReadDelivery): string {
  return JSON.stringify([accountsOf(delivery), spanOf(delivery), delivery.reading.facts.isInterim]);
}

function mayShareAnAccount(one: ReadDelivery, other: ReadDelivery): boolean {
  const [ones, others] = [accountsOf(one), accountsOf(other)];
  return [...ones, ...others].includes('') || ones.some((account) => others.includes(account));
}

function daysWithLines({ reading }: ReadDelivery): Map<CalendarDate, DeliveredDay> {
  return new Map(reading.days.filter(({ rows }) => rows > 0).map((day) => [day.date, day]));
}

function sharedBy(one: DeliveredDay | undefined, other: DeliveredDay | undefined): Shared {
  return one?.shares?.[other?.digest ?? ''] ?? other?.shares?.[one?.digest ?? ''] ?? {};
}

/** Two deliveries, laid side by side. */
class Pair {
  private readonly earlierDays: Map<CalendarDate, DeliveredDay>;
  private readonly laterDays: Map<CalendarDate, DeliveredDay>;
  /** The earlier's and the later's lines of each date on which both have any. */
  readonly days: [DeliveredDay, DeliveredDay][];

  constructor(
    readonly earlier: ReadDelivery,
    readonly later: ReadDelivery,
  ) {
    [this.earlierDays, this.laterDays] = [daysWithLines(earlier), daysWithLines(later)];
    this.days = [...this.laterDays.values()].flatMap((day): [DeliveredDay, DeliveredDay][] => {
      const earlierDay = this.earlierDays.get(day.date);
      return earlierDay ? [[earlierDay, day]] : [];
    });
  }

  shared(measure: keyof Shared): number {
    return this.days.reduce((sum, days) => sum + (sharedBy(...days)[measure] ?? 0), 0);
  }

  /** Of the earlier and of the later, on the dates on which both have lines. */
  get rows(): [number, number] {
    return this.days.reduce<[number, number]>(
      ([ones, others], [one, other]) => [ones + one.rows, others + other.rows],
      [0, 0],
    );
  }

  /** Whether some statement of the earlier and one of the later, for one account, pass a test. */
  hasStatements(test: (one: Cover, other: Cover) => boolean): boolean {
    return this.earlier.reading.facts.covers.some((one) =>
      this.later.reading.facts.covers.some((other) => one.account === other.account && test(one, other)),
    );
  }

  /** On each day that both cover, they have the same lines. An export may have only part of its own first and last day. */
  get agree(): boolean {
    const [one, other] = [spanOf(this.earlier), spanOf(this.later)];
    if (!one || !other) return false;
    return datesFrom(latest([one.from, other.from]), earliest([one.to, other.to])).every((date) => {
      const days = [this.earlierDays.get(date), this.laterDays.get(date)] as const;
      const [ones = 0, others = 0] = days.map((day) => day?.rows);
      const { from, to } = ones < others ? one : other;
      const isWhole = ones === others || date === from || date === to;
      return (sharedBy(...days).lines ?? 0) === Math.min(ones, others) && isWhole;
    });
  }

  get asOneList(): OverlapVerdict {
    return { is: 'one-list', spare: this.days.map(([one, other]) => (one.rows < other.rows ? one : other)) };
  }
}

/** One opens at the balance at which the other closed, so lines of theirs that look alike are different ones. */
function oneFollowsTheOther(pair: Pair): boolean {
  const follows = (first: Cover, second: Cover): boolean =>
    first.closing !== undefined && first.closing === second.opening && first.to <= second.from;
  return (
    pair.days.length <= 1 &&
    pair.hasStatements((one, other) => follows(one, other) || follows(other, one)) &&
    !pair.hasStatements((one, other) => one.opening === other.opening)
  );
}

function shareABalance(one: Cover, other: Cover): boolean {
  return (['opening', 'closing'] as const).some((end) => one[end] !== undefined && one[end] === other[end]);
}

function areVersions(one: Cover, other: Cover): boolean {
  return Boolean(one.id) && one.id === other.id && one.to === other.to;
}

/** A new export under the old one's name that adds nothing may be a correction that has dropped a line. */
function ofNamesakes(pair: Pair): OverlapVerdict {
  const { earlier, later } = pair;
  const goesOn = (spanOf(later)?.to ?? '') > (spanOf(earlier)?.to ?? '');
  const hasAll = pair.shared('lines') === earlier.reading.days.reduce((sum, { rows }) => sum + rows, 0);
  const finding = 'cover some of the same days and not others, so the new one may or may not be a correction';
  return (goesOn || hasAll) && pair.agree ? pair.asOneList : { is: 'unclear', finding };
}

/** References differ from one format to another, so only the amounts can show a table to repeat a bank's statement. */
function areInTwoFormats(pair: Pair): boolean {
  const [one, other] = [pair.earlier.reading.facts, pair.later.reading.facts];
  const banks = [one, other].filter(({ format }) => isBankFormat(format)).length;
  if (one.format === other.format || one.isInterim || banks === 0 || pair.days.length === 0) return false;
  return banks === 2 || 2 * pair.shared('amounts') > Math.min(...pair.rows);
}

function ofRepeatedLines(pair: Pair): OverlapVerdict {
  const [one, other] = [pair.earlier.reading.facts, pair.later.reading.facts];
  const [lines, [earlierRows, laterRows]] = [pair.shared('lines'), pair.rows];
  const fewer = Math.min(earlierRows, laterRows);
  // A single line that a much longer file also has is an ordinary duplicate.
  const isMostly = lines > 0 && 2 * lines >= fewer && (lines > 1 || Math.max(earlierRows, laterRows) <= 2);
  const repeat = {
    is: 'unclear',
    finding: `repeat ${lines} of each other's lines, which would be counted twice`,
  } as const;
  const isOneAccountsList = extentOf(pair.earlier) !== extentOf(pair.later) || pair.hasStatements(shareABalance);

  const haveIds = one.hasIdentities && other.hasIdentities;
  if (haveIds) {
    const isRestated = (was: Cover, is: Cover): boolean =>
      areVersions(was, is) && Boolean(was.opening) && was.opening === is.opening && was.closing !== is.closing;
    if (pair.hasStatements(isRestated) && lines < earlierRows)
      return { is: 'unclear', finding: 'are two versions of one statement' };
    if (pair.hasStatements(areVersions) && isMostly && lines < fewer) return repeat;
    // Some banks number their entries anew in each download.
    const mayBeRenumbered = isBankFormat(one.format) && !one.isInterim && isOneAccountsList;
    if (!mayBeRenumbered || lines <= pair.shared('ids')) return SEPARATE;
  }
  const areExports = one.isDatedByLines && other.isDatedByLines;
  if (areExports && lines > (isOneAccountsList ? 0 : 1) && pair.agree) return pair.asOneList;
  if (isMostly || (areExports && lines > 0 && lines === fewer)) return repeat;
  const isReworded = pair.hasStatements(shareABalance) && fewer > 0 && 2 * pair.shared('amounts') > fewer;
  const finding = 'have a balance and most amounts in common, so one seems to be another export of the other';
  return isReworded ? { is: 'unclear', finding } : SEPARATE;
}

export function overlapOf(earlier: ReadDelivery, later: ReadDelivery): OverlapVerdict {
  const [one, other] = [earlier.reading.facts, later.reading.facts];
  if (one.isInterim !== other.isInterim || !mayShareAnAccount(earlier, later)) return SEPARATE;
  const pair = new Pair(earlier, later);
  if (oneFollowsTheOther(pair)) return SEPARATE;
  if (one.isDatedByLines && other.isDatedByLines && earlier.name === later.name) return ofNamesakes(pair);
  if (areInTwoFormats(pair))
    return { is: 'unclear', finding: 'have the same account and day in two formats, so money could count twice' };
  return ofRepeatedLines(pair);
}
