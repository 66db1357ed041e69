// What it means when two deliveries of one source are for some of the same days. It is pure.
import { type CalendarDate, datesFrom } from '../../calendar/dates.js';
import type { Cover } from '../../db/schema/deliveries.js';
import { isBankFormat } from '../../statements/formats/bank-formats.js';
import type { DateRange } from '../coverage/gaps.js';
import type { Delivery, WholeReading } from './stored.js';

export type ReadDelivery = Delivery & { reading: WholeReading };

export type OverlapVerdict =
  /** Both count. Lines with the bank's ids are then counted once by those. */
  | { is: 'separate' }
  /** They are exports of one list. Each shared day counts once, from whichever has more of it. */
  | { is: 'one-list'; spareSourceIds: number[] }
  | { is: 'unclear'; finding: string };

/** From the first day that a delivery covers to the last. */
export function spanOf({ reading }: Delivery): DateRange | undefined {
  const ends = (reading?.facts.covers ?? []).flatMap(({ from, to }) => [from, to]).sort();
  const [from, to] = [ends[0], ends.at(-1)];
  return from && to ? { from, to } : undefined;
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

function rowsOn({ reading }: ReadDelivery, date: CalendarDate): number {
  return reading.days.find((day) => day.date === date)?.rows ?? 0;
}

/** On each day that both cover, they have the same lines. An export may have only part of its own first and last day. */
function agree(earlier: ReadDelivery, later: ReadDelivery, shared: Record<string, number>): boolean {
  const [one, other] = [spanOf(earlier), spanOf(later)];
  if (!one || !other) return false;
  const both = datesFrom(one.from > other.from ? one.from : other.from, one.to < other.to ? one.to : other.to);
  return both.every((date) => {
    const [ones, others] = [rowsOn(earlier, date), rowsOn(later, date)];
    const { from, to } = ones < others ? one : other;
    return (shared[date] ?? 0) === Math.min(ones, others) && (ones === others || date === from || date === to);
  });
}

function spareSourceIds(earlier: ReadDelivery, later: ReadDelivery, dates: CalendarDate[]): number[] {
  return dates.flatMap((date) => {
    const { reading } = rowsOn(earlier, date) < rowsOn(later, date) ? earlier : later;
    return reading.days.find((day) => day.date === date)?.sourceId ?? [];
  });
}

/** The pairs of their statements that have one account and one name, and so are versions of each other. */
function versionsIn(earlier: ReadDelivery, later: ReadDelivery): [Cover, Cover][] {
  const nameOf = ({ account, id, to }: Cover): string => `${account} ${id} ${to}`;
  const named = new Map(earlier.reading.facts.covers.map((cover) => [nameOf(cover), cover]));
  return later.reading.facts.covers.flatMap((cover): [Cover, Cover][] => {
    const version = cover.id && named.get(nameOf(cover));
    return version ? [[version, cover]] : [];
  });
}

/** `shared` is the number of lines that both have, for each date on which both have any. */
export function overlapOf(earlier: ReadDelivery, later: ReadDelivery, shared: Record<string, number>): OverlapVerdict {
  const [one, other] = [earlier.reading.facts, later.reading.facts];
  if (one.isInterim !== other.isInterim || !mayShareAnAccount(earlier, later)) return { is: 'separate' };

  const dates = Object.keys(shared);
  const count = (of: (date: CalendarDate) => number): number => dates.reduce((sum, date) => sum + of(date), 0);
  const lines = count((date) => shared[date] ?? 0);
  const [earlierRows, laterRows] = [count((date) => rowsOn(earlier, date)), count((date) => rowsOn(later, date))];
  const fewer = Math.min(earlierRows, laterRows);
  // A single line that a much longer file also has is an ordinary duplicate.
  const isMostly = lines > 0 && 2 * lines >= fewer && (lines > 1 || Math.max(earlierRows, laterRows) <= 2);
  const repeat = {
    is: 'unclear',
    finding: `repeat ${lines} of each other's lines, which would be counted twice`,
  } as const;

  const areExports = one.isDatedByLines && other.isDatedByLines;
  if (areExports && earlier.name === later.name) {
    // One that adds nothing may be a correction that has dropped a line.
    const goesOn = (spanOf(later)?.to ?? '') > (spanOf(earlier)?.to ?? '');
    const hasAll = lines === earlier.reading.days.reduce((sum, { rows }) => sum + rows, 0);
    if ((goesOn || hasAll) && agree(earlier, later, shared))
      return { is: 'one-list', spareSourceIds: spareSourceIds(earlier, later, dates) };
    return {
      is: 'unclear',
      finding: 'cover some of the same days and not others, so the new one may or may not be a correction',
    };
  }
  if (isBankFormat(one.format) && isBankFormat(other.format) && one.format !== other.format && !one.isInterim)
    return { is: 'unclear', finding: 'have the same account and day in two formats, so money could count twice' };
  if (one.hasIdentities && other.hasIdentities) {
    const versions = versionsIn(earlier, later);
    const restates = versions.some(
      ([was, is]) => was.opening && was.opening === is.opening && was.closing !== is.closing,
    );
    if (restates && lines < earlierRows) return { is: 'unclear', finding: 'are two versions of one statement' };
    return versions.length > 0 && isMostly && lines < fewer ? repeat : { is: 'separate' };
  }
  if (areExports && lines > 1 && agree(earlier, later, shared))
    return { is: 'one-list', spareSourceIds: spareSourceIds(earlier, later, dates) };
  return isMostly || (areExports && lines > 0 && lines === fewer) ? repeat : { is: 'separate' };
}
