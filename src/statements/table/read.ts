import { Refusal } from '../../base/errors.js';
import { message, setting } from '../../base/message.js';
import { areEqual, CurrencySums, negate, sum, type Totals } from '../../money/amount.js';
import { bareAccount, MOST_ACCOUNTS_NAMED, noSuchAccount } from '../accounts.js';
import type { ReadOptions } from '../options.js';
import type { Batch, Statement, StatementLine } from '../statement.js';
import { isNotBooked, isStripeReport } from './details.js';
import { type Formats, formatsOf } from './formats.js';
import { PaymentReader, Unreadable } from './payments.js';
import type { CsvRecord } from './records.js';
import { cellAt, isFiller, openSheet, type Sheet, type TableText } from './sheet.js';
import { checkTotal, isLabelledTotal, isRunningFigure } from './summary-rows.js';

const LONGEST_KEPT_CONTENT = 1000;
// One total for each currency, and notes below them.
const MOST_CLOSING_ROWS = 300;

interface Tally {
  /** Of every line, which is what a total row is checked against. */
  all: CurrencySums;
  /** What to add to that for the lines of other accounts or ignored kinds, and for fees. */
  leftOut: CurrencySums;
  fees: CurrencySums;
  entries: number;
  notBooked: number;
  isWanted: (line: StatementLine) => boolean;
}

/** Some banks put the rest of a description on a row of its own. */
function continuesText(record: CsvRecord, { columns }: Sheet): boolean {
  if (columns.date === undefined || columns.text === undefined || columns.text === 0 || cellAt(record, columns.date))
    return false;
  return record.cells.every((cell, column) => column === columns.text || cell.trim() === '');
}

async function* readBatches(
  sheet: Sheet,
  formats: Formats,
  reader: PaymentReader,
  tally: Tally,
): AsyncGenerator<Batch, void> {
  const net = tally.all;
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
      const { currency, amount, details } = payment;
      net.add(currency, amount);
      payments += 1;
      if (details && !tally.isWanted(payment)) return tally.leftOut.add(currency, negate(amount));
      if (details?.net) tally.fees.add(currency, sum([details.net, negate(amount)]));
      batch.lines.push(payment);
      tally.entries += 1;
    }
  }

  for await (const records of sheet.records()) {
    await formats.decimal.settle(records, sheet.records);
    await formats.dates.settle(records, sheet.records);
    for (const record of records) {
      if (isFiller(record, sheet)) continue;
      if (record.spansLines) reader.checkNothingSwallowed(record);
      if (isNotBooked(record, sheet)) {
        tally.notBooked += 1;
        continue;
      }
      if (payments > 0 && continuesText(record, sheet) && !isLabelledTotal(record, sheet)) {
        const last = batch.lines.at(-1);
        if (last) last.text += ` ${cellAt(record, sheet.columns.text)}`;
        continue;
      }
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
      'bad-file',
      `${sheet.name} line ${leadingTotal.line} is the total of the lines below it; move it to the end, or remove it`,
      { file: sheet.name, line: leadingTotal.line },
    );
  }
  const check = { sheet, reader, net: net.totals(), rejected };
  for (const record of closingRows) {
    if (isLabelledTotal(record, sheet)) checkTotal(record, check);
    else take(record);
  }
  yield batch;
}

export async function readTable(table: TableText, options: ReadOptions): Promise<Statement> {
  const sheet = await openSheet(table, options);
  const format = table.isGrid ? 'xlsx' : 'csv';
  const { account, ignoreKinds } = options;
  const wantedAccount = account && bareAccount(account);
  const otherAccounts = new Set<string>();
  let hasAccount = false;
  const isWanted = ({ details }: StatementLine): boolean => {
    const own = account && bareAccount(details?.account ?? '');
    const isOurs = !account || own === wantedAccount;
    hasAccount ||= isOurs;
    if (!isOurs && otherAccounts.size < MOST_ACCOUNTS_NAMED) otherAccounts.add(own ?? '');
    return isOurs && !ignoreKinds.includes(details?.kind ?? '');
  };
  async function* batches(): AsyncGenerator<Batch, void> {
    yield* readBatches(sheet, formats, new PaymentReader(sheet, formats, options), tally);
    if (otherAccounts.size && !hasAccount) throw noSuchAccount(sheet.name, otherAccounts);
  }
  if (account && sheet.columns.account === undefined)
    throw new Refusal(
      'bad-file',
      message`${sheet.name} has no account column; set ${setting('columns.account')}, or leave out ${setting('account')}`,
      { file: sheet.name },
    );
  const formats = await formatsOf(sheet, options);
  const tally = {
    all: new CurrencySums(),
    leftOut: new CurrencySums(),
    fees: new CurrencySums(),
    entries: 0,
    notBooked: 0,
    isWanted,
  };
  const added = (...parts: CurrencySums[]): Totals => {
    const sums = new CurrencySums();
    for (const [currency, amount] of parts.flatMap((part) => Object.entries(part.totals()))) sums.add(currency, amount);
    return sums.totals();
  };
  return {
    format,
    hasReferences: sheet.columns.reference !== undefined || isStripeReport(sheet),
    batches: batches(),
    findings: () => ({
      entries: tally.entries,
      notBooked: tally.notBooked,
      totals: added(tally.all, tally.leftOut),
      net: added(tally.all, tally.leftOut, tally.fees),
      balanced: null,
      faults: [],
      sections: [],
    }),
    reading: () => ({ settings: {}, proved: [], assumed: [] }),
  };
}
