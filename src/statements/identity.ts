// What makes a line the same in two files that overlap.
import { hash } from 'node:crypto';
import { formatAmount } from '../money/amount.js';
import type { StatementLine } from './statement.js';

/** A 64-bit number, as text. */
export function identityOf(...parts: unknown[]): string {
  return String(hash('sha256', JSON.stringify(parts), 'buffer').readBigInt64BE());
}

/** So that 5.0 and 5.00 are the same content. */
export function contentOf({ amount, currency, date, reference }: StatementLine): unknown[] {
  return [formatAmount(amount, currency), currency, date, reference];
}
