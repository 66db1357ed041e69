import { type Amount, areEqual, CurrencySums, isZero, negate, Sum, sum } from '../money/amount.js';
import type { Link } from './balance-chain.js';
import type { Entry, Money } from './entry.js';
import type { Section } from './statement.js';

/** The statements with one account, id and opening balance: copies of one statement, or updates of it. */
export interface Versions {
  /** Of all their entries, each counted once. */
  total: Sum;
  closings: Set<Amount | undefined>;
}

/** The running figures of the statement that is being read. */
export class OpenStatement {
  lines = 0;
  /** Those that another statement has too. */
  repeatedLines = 0;
  isLastLineRepeated = false;
  /** The first line that has no id of the bank's and looks like one in an earlier version. */
  lookAlike?: number;
  private readonly sums = new CurrencySums();
  private readonly added = new Sum();

  constructor(
    readonly section: Section,
    readonly origin: Pick<Link, 'place' | 'date'>,
    /** Those read so far. A statement without an id has none. */
    readonly versions: Versions | undefined,
  ) {}

  get isWhollyRepeated(): boolean {
    return this.repeatedLines > 0 && this.repeatedLines === this.lines;
  }

  add(entry: Entry, isRepeated: boolean): void {
    const { amount, currency, bookedOn: date = entry.date } = entry;
    const booked = date && (this.section.booked ??= { from: date, to: date });
    if (booked && date < booked.from) booked.from = date;
    if (booked && date > booked.to) booked.to = date;
    this.sums.add(currency, amount);
    this.lines += 1;
    this.isLastLineRepeated = isRepeated;
    if (isRepeated) this.repeatedLines += 1;
    else this.added.add(amount);
  }

  /** One that an entry or the closing balance has, and the opening balance has not. */
  foreignCurrency(closing: Money): string | undefined {
    return [...Object.keys(this.sums.totals()), closing.currency].find((one) => one !== this.section.currency);
  }

  /** Closing − opening − entries, which is zero for a statement that balances. */
  differenceTo(closing: Amount): Amount {
    return this.isIncrement(closing) ? '0' : this.ownDifferenceTo(closing);
  }

  /** Whether it only repeats an earlier version's entries, and yet ends elsewhere. */
  contradictsEarlierVersion(closing: Amount | undefined): boolean {
    const { closings } = this.versions ?? {};
    return this.isWhollyRepeated && closing !== undefined && !!closings?.size && !closings.has(closing);
  }

  /** Ends the statement, and gives its step in the account's balance. */
  close(closing: Amount | undefined): Link {
    const overlaps = this.repeatedLines > 0 || (closing !== undefined && this.isIncrement(closing));
    const added = String(this.added);
    this.versions?.total.add(added);
    this.versions?.closings.add(closing);
    return { ...this.origin, opening: this.section.opening, closing, added: overlaps ? added : undefined };
  }

  private ownDifferenceTo(closing: Amount): Amount {
    const { opening = '0', currency = '' } = this.section;
    return sum([closing, negate(opening), negate(this.sums.totals()[currency] ?? '0')]);
  }

  /** Whether it keeps the day's opening balance and lists only the entries that are new since the last update. */
  private isIncrement(closing: Amount): boolean {
    const { opening } = this.section;
    if (opening === undefined || !this.versions || isZero(this.ownDifferenceTo(closing))) return false;
    return areEqual(sum([opening, String(this.versions.total), String(this.added)]), closing);
  }
}
