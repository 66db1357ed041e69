import { formatAmount } from '../money/amount.js';
import { surveyFile } from './file.js';
import type { ReadOptions } from './options.js';
import { readStatement } from './read.js';
import type { Findings, RejectedLine, StatementLine } from './statement.js';

const FIRST_LINES = 5;
const MOST_SECTIONS_SHOWN = 100;

export interface Inspection extends Omit<Findings, 'totals' | 'sections' | 'faults'> {
  format: string;
  /** What a reconciliation matches: more than `entries` where a batch entry has details. */
  lines: number;
  rejected: number;
  hasReferences: boolean;
  accounts: Findings['sections'];
  layout: Record<string, string>;
  firstLines: StatementLine[];
  faults: string[];
  rejectedLines: (Omit<RejectedLine, 'reason'> & { reason: string })[];
}

/** Reads a whole file exactly as a reconciliation would, and stores nothing. */
export async function inspectFile(path: string, options: ReadOptions): Promise<Inspection> {
  const statement = await readStatement(await surveyFile({ path, name: path }), options);
  const firstLines: StatementLine[] = [];
  const rejectedLines: RejectedLine[] = [];
  let lines = 0;
  for await (const batch of statement.batches) {
    lines += batch.lines.length;
    firstLines.push(...batch.lines.slice(0, FIRST_LINES - firstLines.length));
    rejectedLines.push(...batch.rejected);
  }
  const { totals: _, sections, ...findings } = statement.findings();
  return {
    format: statement.format,
    ...findings,
    faults: findings.faults.map(({ line, finding }) => `line ${line}: ${finding.render()}`),
    lines,
    hasReferences: statement.hasReferences,
    rejected: rejectedLines.length,
    accounts: sections.slice(0, MOST_SECTIONS_SHOWN),
    layout: {},
    firstLines: firstLines.map(({ identity: __, number: ___, ...line }) => ({
      ...line,
      amount: formatAmount(line.amount, line.currency),
    })),
    rejectedLines: rejectedLines.map((line) => ({ ...line, reason: line.reason.render() })),
  };
}
