// What the reader of a table needs to be told about each row, by a processor's format or by the columns' roles.
import { type Message, message } from '../../base/message.js';
import type { Amount } from '../../money/amount.js';
import type { StatementLine } from '../statement.js';
import type { CsvRecord } from './records.js';
import type { Verdict } from './verdict.js';

/** Why a record is no payment. Returned rather than thrown, as the next record is read all the same. */
export class Unreadable {
  readonly reason: Message;

  constructor(reason: string | Message) {
    this.reason = message`${reason}`;
  }
}

/** What the net of the whole file must come to. */
export class StatedTotal {
  constructor(
    readonly amount: Amount,
    readonly currency: string,
  ) {}
}

export const NOT_BOOKED = Symbol('not booked');

export type RowMeaning = StatementLine | Unreadable | StatedTotal | typeof NOT_BOOKED;

/** An amount in a row that may be a total or a balance. */
export interface Figure {
  /** Signed as money in. */
  amount: Amount;
  /** Its column, or a word beside it, says debit or credit. */
  isOneSided: boolean;
}

/** The columns by which a payment is told from a footer, a detail or a total. */
export interface RowShape {
  money: number[];
  /** Of the fee and the net. */
  charges?: number[];
  date?: number;
  reference?: number;
  text?: number;
  balance?: number;
  /** Whether a row with a date can be a balance or a total, as in banks' exports but in no processor's. */
  hasDatedSummaries: boolean;
}

export interface RowReader {
  shape: RowShape;
  hasReferences: boolean;
  /** Of gross − fee = net. */
  netChecks: Verdict;
  read(record: CsvRecord): RowMeaning | RowMeaning[];
  /** Reads a row's money without learning from it or refusing it. */
  figuresOf(record: CsvRecord): Figure[];
  currencyOf(record: CsvRecord): string | undefined;
  /** Whether each of a row's figures is the sum of its column, where those sums differ from the payments' own. */
  sumsColumns?(record: CsvRecord): boolean;
  /** Call after the last record. Throws if the rows left open a question that the balances do not answer. */
  end(isCovered: (line: number) => boolean): void;
}
