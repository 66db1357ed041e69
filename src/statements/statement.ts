import type { CalendarDate } from '../calendar/dates.js';
import type { Amount, Totals } from '../money/amount.js';

/** One payment, as every format yields it. */
export interface StatementLine {
  /** Where the payment starts in the file, counting from 1. */
  line: number;
  reference: string;
  amount: Amount;
  currency: string;
  date: CalendarDate | null;
  text: string;
}

export interface RejectedLine {
  line: number;
  reason: string;
  content: string;
}

/** What a stretch of the file held. Each batch comes after the one before it in the file. */
export interface Batch {
  lines: StatementLine[];
  rejected: RejectedLine[];
}

export interface Statement {
  format: 'csv';
  /** How the file is being read: its separator, columns and so on. Complete once `batches` has ended. */
  layout: () => Record<string, string>;
  hasReferences: boolean;
  /** Throws a `Refusal` where the file proves unsound, which may be at its very end. */
  batches: AsyncGenerator<Batch, void>;
  /** The sum of the lines read so far. */
  net: () => Totals;
}
