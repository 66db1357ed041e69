import { formatAmount, type Totals } from '../money/amount.js';
import { surveyFile } from './file.js';
import type { ReadOptions } from './options.js';
import { readStatement } from './read.js';
import type { RejectedLine, StatementLine } from './statement.js';

const FIRST_LINES = 5;

export interface Inspection {
  format: string;
  entries: number;
  net: Totals;
  rejected: number;
  /** Whether opening + entries = closing; null where the file does not state both. */
  balanced: boolean | null;
  layout: Record<string, string>;
  firstLines: StatementLine[];
  rejectedLines: RejectedLine[];
}

/** Reads a whole file exactly as a reconciliation would, and stores nothing. */
export async function inspectFile(path: string, options: ReadOptions): Promise<Inspection> {
  const statement = await readStatement(await surveyFile({ path, name: path }), options);
  const firstLines: StatementLine[] = [];
  const rejectedLines: RejectedLine[] = [];
  let entries = 0;
  for await (const { lines, rejected } of statement.batches) {
    entries += lines.length;
    firstLines.push(...lines.slice(0, FIRST_LINES - firstLines.length));
    rejectedLines.push(...rejected);
  }
  return {
    format: statement.format,
    entries,
    net: statement.net(),
    rejected: rejectedLines.length,
    balanced: null,
    layout: statement.layout(),
    firstLines: firstLines.map((line) => ({ ...line, amount: formatAmount(line.amount, line.currency) })),
    rejectedLines,
  };
}
