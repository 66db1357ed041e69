import { addTotals, CurrencySums } from '../money/amount.js';
import type { Ignored, StatementLine } from './statement.js';

/** Leaves out the lines of the kinds that a job does not match, and keeps count of them. */
export class IgnoredKinds {
  private rows = 0;
  private readonly sums = new CurrencySums();

  constructor(private readonly kinds: string[]) {}

  leavesOut({ amount, currency, details }: StatementLine): boolean {
    if (!this.kinds.includes(details?.kind ?? '')) return false;
    this.rows += 1;
    this.sums.add(currency, amount);
    return true;
  }

  get found(): Ignored {
    return { rows: this.rows, totals: this.sums.totals() };
  }
}

export function addIgnored(parts: Ignored[]): Ignored {
  return {
    rows: parts.reduce((count, { rows }) => count + rows, 0),
    totals: addTotals(parts.map(({ totals }) => totals)),
  };
}
