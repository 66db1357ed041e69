// Which days nothing vouches for. It is pure: what it needs is gathered first.
import { addDays, type CalendarDate, datesFrom } from '../../calendar/dates.js';
import type { Side } from '../../db/schema/reconcile.js';

/** Days that were not run, or for which a source, or one of its accounts, has no statement. Both ends are included. */
export interface Gap {
  kind: 'not-run' | 'not-covered';
  source?: Side;
  account?: string;
  from: CalendarDate;
  to: CalendarDate;
}

export type DateRange = Pick<Gap, 'from' | 'to'>;

export interface SeenStatement {
  date: CalendarDate;
  currency?: string;
  opening?: string;
  closing?: string;
}

/** Days for which a person has said that no statement is due. Without an end, they last until the account's next one. */
export interface Excuse {
  from: CalendarDate;
  to?: CalendarDate;
}

export interface AccountHistory {
  statements: SeenStatement[];
  excuses: Excuse[];
  /** For an account that the config names. Any other is expected from its first statement on. */
  expectedFrom?: CalendarDate;
}

/** The stretches of days that are lacking. A day that is not due, such as a Sunday, neither makes one nor ends one. */
export function stretchesOf(
  { from, to }: DateRange,
  isDue: (date: CalendarDate) => boolean,
  isLacking: (date: CalendarDate) => boolean,
): DateRange[] {
  const stretches: DateRange[] = [];
  let current: DateRange | undefined;
  for (const date of from <= to ? datesFrom(from, to).filter(isDue) : []) {
    if (!isLacking(date)) current = undefined;
    else if (current) current.to = date;
    else stretches.push((current = { from: date, to: date }));
  }
  return stretches;
}

/** Whether, in each currency, the later day opens where the earlier one closed, so that nothing moved between them. */
function followsOn(earlier: SeenStatement[], later: SeenStatement[]): boolean {
  return earlier.every(({ currency }) => {
    const closings = earlier.filter((one) => one.currency === currency).map(({ closing }) => closing);
    return later.some((one) => one.currency === currency && one.opening && closings.includes(one.opening));
  });
}

/** The days up to `through` that an account's statements leave out. Statements after that day may still close a hole. */
export function holesIn(
  { statements, excuses, expectedFrom }: AccountHistory,
  through: CalendarDate,
  isDue: (date: CalendarDate) => boolean,
): DateRange[] {
  const byDate = new Map<CalendarDate, SeenStatement[]>();
  for (const statement of statements) {
    const ofDay = byDate.get(statement.date) ?? [];
    ofDay.push(statement);
    byDate.set(statement.date, ofDay);
  }
  const dates = [...byDate.keys()].sort();
  // Each hole lies between two days that have statements, or before the first, or after the last.
  return [undefined, ...dates].flatMap((before, index) => {
    const after = dates[index];
    const from = before ? addDays(before, 1) : expectedFrom;
    if (!from || (before && after && followsOn(byDate.get(before) ?? [], byDate.get(after) ?? []))) return [];
    const to = after && after <= through ? addDays(after, -1) : through;
    const isExcused = (date: CalendarDate): boolean =>
      excuses.some((one) => one.from <= date && (one.to ? date <= one.to : one.from >= (before ?? '')));
    return stretchesOf({ from, to }, isDue, (date) => !isExcused(date));
  });
}

/** The part of each gap that lies in a period. */
export function within(period: DateRange, gaps: Gap[]): Gap[] {
  return gaps
    .map((gap) => ({
      ...gap,
      from: gap.from > period.from ? gap.from : period.from,
      to: gap.to < period.to ? gap.to : period.to,
    }))
    .filter(({ from, to }) => from <= to);
}

export function describeGap({ kind, source, account, from, to }: Gap): string {
  const days = from === to ? from : `${from} to ${to}`;
  if (kind === 'not-run') return `${days} ${from === to ? 'has' : 'have'} not been run`;
  return account ? `Account ${account} has no statement for ${days}` : `There is no file of ${source} for ${days}`;
}
