import type { Message } from '../base/message.js';
import type { CalendarDate } from '../calendar/dates.js';
import type { Amount, Totals } from '../money/amount.js';
import type { ReadSettings } from './options.js';

/** What only some sources say of a payment. */
export interface Details {
  account?: string;
  /** charge, refund, dispute, fee, payout, or else the source's own word. */
  kind?: string;
  /** What the payment cost. One that was given back is negative. */
  fee?: Amount;
  /** What the account's balance moved by, where that may differ from `amount`. */
  net?: Amount;
  /** What the payer sent or was charged, signed like `amount`, before any conversion. */
  payerAmount?: Amount;
  payerCurrency?: string;
  /** The account's balance after it. */
  balance?: Amount;
  /** Who paid, or was paid. */
  party?: string;
  partyAccount?: string;
  /** The processor's transfer to the bank that this line is part of. */
  payout?: string;
  valueDate?: CalendarDate;
  /** The bank's id of the entry, for a line that is one detail of a batch. */
  entry?: string;
  /** Names the rows that settle together, such as a payout. */
  group?: string;
  /** Every reference that it carries, by what the source calls it; the merchant's own is `merchant`. `reference` is the best. */
  references?: Record<string, string>;
}

/** One payment, as every format yields it. */
export interface StatementLine {
  /** Where the payment starts in the file, counting from 1. */
  line: number;
  /** Rises through the file, for formats in which payments may share a line. */
  number?: number;
  reference: string;
  /** Money in is positive. Where there is a fee, this is the gross. */
  amount: Amount;
  currency: string;
  date: CalendarDate | null;
  /** Where `date` is known not to be the day of its booking. */
  bookedOn?: CalendarDate;
  text: string;
  details?: Details;
  /** The same in every statement that has this very entry. Only where the bank gives ids or statement numbers. */
  identity?: string;
}

export interface RejectedLine {
  line: number;
  number?: number;
  reason: Message;
  content: string;
}

/** What a stretch of the file held. Each batch comes after the one before it in the file. */
export interface Batch {
  lines: StatementLine[];
  rejected: RejectedLine[];
}

/** One statement of one account. */
export interface Section {
  account: string;
  id: string;
  currency?: string;
  opening?: Amount;
  closing?: Amount;
  /** Its place in the account's series, where the bank numbers them. */
  number?: number;
  /** The days that it says it is for. */
  period?: StatedPeriod;
  /** The dates of its first and its last entry. */
  booked?: { from: CalendarDate; to: CalendarDate };
  /** It is a report or a notification, whose entries the day's statement has too. */
  isInterim?: boolean;
}

export interface StatedPeriod {
  from?: CalendarDate;
  to?: CalendarDate;
  /** `from` is the date of an opening balance, which banks put either on the first day or on the day of the last statement. */
  mayStartLater?: boolean;
}

/** Of one file. Further faults are counted against it, but not described. */
export const MOST_FAULTS = 20;

/** A place where a file disagrees with its own balances, counts or totals. */
export interface Fault {
  line: number;
  finding: Message;
  /** The figures would agree with the other sign. */
  isMirrored?: boolean;
}

export interface Ignored {
  rows: number;
  totals: Totals;
}

/** What a whole file comes to. */
export interface Findings {
  /** Booked entries. A batch entry is one, although each of its details is a line. */
  entries: number;
  /** Entries that are pending or were declined, and so are left out. */
  notBooked: number;
  /** The lines that `ignoreKinds` left out. */
  ignored: Ignored;
  /** The sum of the lines' amounts. */
  totals: Totals;
  /** The same after fees. */
  net: Totals;
  /** Whether opening + entries = closing; null where the file does not state both. */
  balanced: boolean | null;
  faults: Fault[];
  sections: Section[];
}

/** How a file was read, and on what grounds. */
export interface Reading {
  /** The settings under which this file, and any like it, is read this way with nothing left to find out. */
  settings: Partial<ReadSettings>;
  /** Sentences on what the file's own figures show to be right. */
  proved: string[];
  /** Sentences on what was taken from names and habits alone. */
  assumed: string[];
}

export interface Statement {
  format: 'csv' | 'xlsx' | 'camt052' | 'camt053' | 'camt054' | 'mt940' | 'bai2' | 'ofx' | 'fetched';
  /** Complete once `batches` has ended. */
  reading: () => Reading;
  hasReferences: boolean;
  /** Of a table: its separator and its columns' names, which are the same in every file of one layout. */
  header?: string;
  /** Throws a `Refusal` where the file proves unreadable, which may be at its very end. */
  batches: AsyncGenerator<Batch, void>;
  /** Complete once `batches` has ended. */
  findings: () => Findings;
}
