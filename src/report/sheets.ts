import writeXlsxFile, { type Cell, type Row } from 'write-excel-file/node';
import { toCsv } from '../base/csv-output.js';
import { BREAK_SHEET } from './break-sheet.js';
import { type Report, ROLL_FORWARD_COLUMNS } from './facts.js';
import { periodOf, verdictOn } from './verdict.js';

/** A spreadsheet would round an amount with more. */
const SIGNIFICANT_DIGITS = 15;
const LONGEST_CELL = 32_000;
const NUMERIC_COLUMN = /_amount$|^difference$|^age_days$/;

export function reportAsCsv({ breaks }: Report): string {
  return toCsv([BREAK_SHEET.columns, ...breaks.map(BREAK_SHEET.row)]);
}

/** Typed as text, so that a reference such as `=1+1` is never a formula. */
function text(value: string): Cell {
  return value ? { type: String, value: value.replace(/\p{Cc}/gu, ' ').slice(0, LONGEST_CELL) } : null;
}

function number(amount: string): Cell {
  if (!amount || amount.replace(/\D/g, '').length > SIGNIFICANT_DIGITS) return text(amount);
  return {
    type: Number,
    value: Number(amount),
    format: `#,##0${(/\.\d+/.exec(amount)?.[0] ?? '').replace(/\d/g, '0')}`,
  };
}

function sheet(
  name: string,
  headings: string[],
  rows: Row[],
): { sheet: string; data: Row[]; columns: { width: number }[]; stickyRowsCount: number } {
  const data = [headings.map((value): Cell => ({ type: String, value, fontWeight: 'bold' })), ...rows];
  return { sheet: name, data, columns: headings.map(() => ({ width: 20 })), stickyRowsCount: 1 };
}

export function reportAsXlsx(report: Report): Promise<Buffer> {
  const { headline, remarks } = verdictOn(report);
  const figures = Object.keys(ROLL_FORWARD_COLUMNS) as (keyof typeof ROLL_FORWARD_COLUMNS)[];
  const cellOf = BREAK_SHEET.columns.map((column) => (NUMERIC_COLUMN.test(column) ? number : text));
  return writeXlsxFile([
    sheet(
      'Verdict',
      [`${report.job}, ${periodOf(report)}`],
      [headline, ...remarks].map((line) => [text(line)]),
    ),
    sheet(
      'Roll-forward',
      ['Currency', 'Side', ...Object.values(ROLL_FORWARD_COLUMNS)],
      report.rollForward.map((line) => [
        text(line.currency),
        text(line.side),
        ...figures.map((figure) => number(line[figure].amount)),
      ]),
    ),
    sheet(
      'Breaks',
      BREAK_SHEET.columns,
      report.breaks.map((item) => BREAK_SHEET.row(item).map((value, column) => (cellOf[column] ?? text)(value))),
    ),
    sheet(
      'Files',
      ['Day', 'Side', 'File', 'SHA-256'],
      report.files.map(({ date, side, name, sha256 }) => [date, side, name, sha256].map(text)),
    ),
  ]).toBuffer();
}
