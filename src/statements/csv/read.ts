import { CurrencySums } from '../../money/amount.js';
import type { SurveyedFile } from '../file.js';
import type { ReadOptions } from '../options.js';
import type { Batch, Statement } from '../statement.js';
import { type Formats, formatsOf } from './formats.js';
import { PaymentReader, Unreadable } from './payments.js';
import type { CsvRecord } from './records.js';
import { openSheet, type Sheet } from './sheet.js';
import { checkTotal, isLabelledTotal, isRunningFigure } from './summary-rows.js';

const LONGEST_KEPT_CONTENT = 1000;
// One total for each currency, and notes below them.
const MOST_CLOSING_ROWS = 300;

function isFiller({ cells }: CsvRecord, { names }: Sheet): boolean {
  const isBlank = cells.every((cell) => cell.trim() === '' || cell === '\x1a');
  return isBlank || names.every((name, column) => cells[column]?.trim() === name);
}

async function* readBatches(
  sheet: Sheet,
  formats: Formats,
  reader: PaymentReader,
  net: CurrencySums,
): AsyncGenerator<Batch, void> {
  let batch: Batch = { lines: [], rejected: [] };
  let rejected = 0;
  // A row labelled as the total is one only if no payment follows it, so it waits here with whatever follows.
  let closingRows: CsvRecord[] = [];

  function read(record: CsvRecord): ReturnType<PaymentReader['payment']> {
    return isRunningFigure(record, sheet)
      ? new Unreadable('a subtotal or balance, not a payment')
      : reader.payment(record);
  }

  function take(record: CsvRecord): void {
    const payment = read(record);
    if (payment instanceof Unreadable) {
      const content = record.cells.join(sheet.separator).slice(0, LONGEST_KEPT_CONTENT);
      batch.rejected.push({ line: record.line, reason: payment.reason, content });
      rejected += 1;
    } else {
      batch.lines.push(payment);
      net.add(payment.currency, payment.amount);
    }
  }

  for await (const records of sheet.records()) {
    await formats.decimal.settle(records, sheet.records);
    await formats.dates.settle(records, sheet.records);
    for (const record of records) {
      if (isFiller(record, sheet)) continue;
      if (record.spansLines) reader.checkNothingSwallowed(record);
      const mayClose = isLabelledTotal(record, sheet) || (closingRows.length > 0 && read(record) instanceof Unreadable);
      if (mayClose && closingRows.length < MOST_CLOSING_ROWS) {
        closingRows.push(record);
        continue;
      }
      if (closingRows.length) closingRows.forEach(take);
      closingRows = [];
      take(record);
    }
    yield batch;
    batch = { lines: [], rejected: [] };
  }

  const check = { sheet, reader, net: net.totals(), rejected };
  for (const record of closingRows) {
    if (isLabelledTotal(record, sheet)) checkTotal(record, check);
    else take(record);
  }
  yield batch;
}

export async function readCsv(file: SurveyedFile, options: ReadOptions): Promise<Statement> {
  const sheet = await openSheet(file, options);
  const formats = await formatsOf(sheet, options);
  const net = new CurrencySums();
  return {
    format: 'csv',
    hasReferences: sheet.columns.reference !== undefined,
    batches: readBatches(sheet, formats, new PaymentReader(sheet, formats, options), net),
    net: () => net.totals(),
    layout: () => ({
      separator: sheet.separator,
      ...(formats.decimal.choice && { decimal: formats.decimal.choice }),
      ...(formats.dates.choice && { dateFormat: formats.dates.choice }),
      ...Object.fromEntries(
        Object.entries(sheet.columns).map(([role, at]) => [`columns.${role}`, sheet.names[at] ?? '']),
      ),
    }),
  };
}
