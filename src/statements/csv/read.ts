import { Refusal } from '../../errors.js';
import { areEqual, CurrencySums, sum } from '../../money/amount.js';
import type { SurveyedFile } from '../file.js';
import type { ReadOptions } from '../options.js';
import type { Batch, Statement, StatementLine } from '../statement.js';
import { type Formats, formatsOf } from './formats.js';
import { PaymentReader, Unreadable } from './payments.js';
import type { CsvRecord } from './records.js';
import { isFiller, openSheet, type Sheet } from './sheet.js';
import { checkTotal, isLabelledTotal, isRunningFigure } from './summary-rows.js';

const LONGEST_KEPT_CONTENT = 1000;
// One total for each currency, and notes below them.
const MOST_CLOSING_ROWS = 300;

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

  function read(record: CsvRecord): StatementLine | Unreadable {
    return isRunningFigure(record, sheet)
      ? new Unreadable('a subtotal, balance or count, not a payment')
      : reader.payment(record);
  }

  let payments = 0;
  let leadingTotal: StatementLine | undefined;

  /** A row labelled as a total with payments below it is a payment, unless its amount gives it away. */
  function readInnerTotal(record: CsvRecord): StatementLine | Unreadable {
    const payment = read(record);
    if (payment instanceof Unreadable) return payment;
    if (payments === 0) leadingTotal = payment;
    const isSumSoFar = payments > 1 && areEqual(payment.amount, net.totals()[payment.currency] ?? '0');
    return isSumSoFar ? new Unreadable('the total of the lines above it, not a payment') : payment;
  }

  function take(record: CsvRecord, payment = read(record)): void {
    if (payment instanceof Unreadable) {
      const content = record.cells.join(sheet.separator).slice(0, LONGEST_KEPT_CONTENT);
      batch.rejected.push({ line: record.line, reason: payment.reason, content });
      rejected += 1;
    } else {
      batch.lines.push(payment);
      net.add(payment.currency, payment.amount);
      payments += 1;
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
      if (closingRows.length) {
        for (const held of closingRows) take(held, isLabelledTotal(held, sheet) ? readInnerTotal(held) : read(held));
        closingRows = [];
      }
      take(record);
    }
    yield batch;
    batch = { lines: [], rejected: [] };
  }

  if (
    leadingTotal &&
    payments > 2 &&
    areEqual(sum([leadingTotal.amount, leadingTotal.amount]), net.totals()[leadingTotal.currency] ?? '0')
  ) {
    throw new Refusal(
      `${sheet.name} line ${leadingTotal.line} is the total of the lines below it; move it to the end, or remove it`,
    );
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
