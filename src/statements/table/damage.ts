// Signs that a table is not what was exported: cut off, swallowed by a stray quote, or joined to another.
import type { ReadOptions } from '../options.js';
import { anyAmountIn, cellAt, contentOfCell, looksLikePayment } from './cells.js';
import { headsPayments } from './header.js';
import { labelIn } from './labels.js';
import { cellsOf, type CsvRecord, quoteRefusal } from './records.js';
import type { RowShape } from './rows.js';
import { refusalAt, type Sheet } from './sheet.js';

/** Two stray quotes make valid CSV of everything between them, which shows as whole payments inside one field. */
export function checkNothingSwallowed(record: CsvRecord, sheet: Sheet, { money }: RowShape): void {
  const isPayment = (cells: string[]): boolean =>
    cells.length === sheet.names.written.length && money.some((column) => anyAmountIn(cells[column] ?? ''));
  const inner = record.cells.flatMap((cell) => cell.split('\n').slice(1));
  if (inner.some((line) => isPayment(cellsOf(line, sheet.separator)))) throw quoteRefusal(sheet.name, record.line);
}

/** The payments so far: the last one's record, and the fewest fields that any had. */
export interface EarlierPayments {
  last?: CsvRecord;
  fewestFields: number;
}

/** A footer is a sentence or a label, where the payments begin with a figure or a single word. */
function beginsAsFooter(record: CsvRecord, sheet: Sheet, { last }: EarlierPayments): boolean {
  const [first, usual] = [cellAt(record, 0), last ? cellAt(last, 0) : ''];
  if (record.cells.some((cell) => labelIn(contentOfCell(cell)))) return true;
  if (first === '') return usual !== '' || sheet.names.written.length === 0;
  return !/^[-+\d]/.test(first) && (/^\d/.test(usual) || (/[\s:]/.test(first) && !/[\s:]/.test(usual)));
}

/** For a last record without a line end. */
export function checkNotCutOff(record: CsvRecord, sheet: Sheet, earlier: EarlierPayments): void {
  const named = sheet.names.written.findLastIndex(Boolean) + 1 || sheet.names.written.length;
  const expected = Math.min(earlier.fewestFields, named);
  if (record.cells.length >= expected || beginsAsFooter(record, sheet, earlier)) return;
  throw refusalAt(
    sheet,
    record.line,
    `the file is cut off, as its last line has ${record.cells.length} of ${expected} fields and no line end; fetch it again`,
  );
}

export function beginsAnotherTable({ cells }: CsvRecord, { columns }: ReadOptions): boolean {
  return cells.length > 1 && headsPayments(cells.map(contentOfCell), columns);
}

/** Below another table's header, where the columns are not known. */
export function isPaymentOfAnyTable({ cells }: CsvRecord): boolean {
  const contents = cells.map(contentOfCell);
  const hasMoney = contents.some((cell) => /[.,]\d/.test(cell) && anyAmountIn(cell));
  return !contents.some(labelIn) && (looksLikePayment(cells) || hasMoney);
}

/** A whole payment in one cell, as when a line was saved with another separator. */
export function holdsMoneyInText(cell: string): boolean {
  return /[\t;|,] ?"?[-+(]?\p{Sc}?\d+(?:[.,]\d{1,3})*\)?"?(?:[\t;|,]|$)/u.test(cell) && !/\p{L} \d+, \d{4}/u.test(cell);
}
