// The interface through which a processor's report is read, by Daybreak's own formats and by users' alike.
import type { CalendarDate } from '../../calendar/dates.js';
import type { Amount } from '../../money/amount.js';
import type { Details } from '../statement.js';

/** Money that moved. */
export interface FormatPayment extends Details {
  /** Money in is positive. Before the fee, in the currency of the account. */
  amount: Amount;
  /** The default is that of the last `total`, or else the `currency` setting. */
  currency?: string;
  date?: CalendarDate;
  /** The default is the first of `references`. */
  reference?: string;
  text?: string;
  /** A fee that is already in `amount`, and so is only shown. */
  includedFee?: Amount;
  /** Decides whether it is booked, by the usual words and the user's `statuses`. */
  status?: string;
  /** The same in every report that has this very row, so that reports which overlap count it once. */
  id?: string;
}

export type FormatResult =
  | FormatPayment
  /** Moved no money, and is counted as left out. */
  | { notBooked: true }
  /** What the net of the file's payments must add up to. */
  | { total: Amount; currency: string }
  /** Is set aside, for this reason, which must not repeat the row. */
  | { unreadable: string };

/** Each column's name, or its several names, best first. Letter case, accents and punctuation do not count. */
type ColumnNames<Key extends string> = Record<Key, string | string[]>;

/** A text is empty, and an amount or a date undefined, where the file lacks the column or the cell is empty. */
export type FormatRow<Text extends string, Money extends string, Day extends string> = Record<Text, string> &
  Record<Money, Amount | undefined> &
  Record<Day, CalendarDate | undefined>;

export interface FormatLayout<
  Text extends string = string,
  Money extends string = string,
  Day extends string = string,
> {
  texts: ColumnNames<Text>;
  amounts: ColumnNames<Money>;
  /** Every row that is a payment has the first of these. */
  dates: ColumnNames<Day>;
  /** A header is this layout's if it has all these columns and, for each inner list, one of them. */
  recognisedBy: NoInfer<Text | Money | Day | (Text | Money | Day)[]>[];
  /** For a processor that always writes dates in one order. */
  dateFormat?: 'DMY' | 'MDY' | 'YMD';
  read(
    this: void,
    row: NoInfer<FormatRow<Text, Money, Day>>,
    has: (column: NoInfer<Text | Money | Day>) => boolean,
  ): FormatResult | FormatResult[];
  /** Says what is wrong with a whole file, given one currency's net and the kinds of line that it has. */
  check?(this: void, whole: { net: Amount; kinds: ReadonlySet<string> }): string | undefined;
}

export interface Format {
  name: string;
  layouts: FormatLayout[];
}

/** One arrangement of a processor's columns. It types `read` by the columns that it declares. */
export function defineLayout<Text extends string, Money extends string, Day extends string>(
  layout: FormatLayout<Text, Money, Day>,
): FormatLayout {
  return layout;
}

/** A processor's reports, to give as `format`. */
export function defineFormat(name: string, ...layouts: FormatLayout[]): Format {
  // A fingerprint of the settings must change with the code, so that a corrected format reads its files again.
  const toJSON = (): unknown => [name, layouts.map((one) => [one, String(one.read), String(one.check)])];
  return Object.assign({ name, layouts }, { toJSON });
}
