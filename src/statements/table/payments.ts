import { Refusal } from '../../base/errors.js';
import { data, type Message, message, setting } from '../../base/message.js';
import { type Amount, isZero, negate } from '../../money/amount.js';
import { CURRENCY_CODE } from '../../money/currency.js';
import type { ReadOptions } from '../options.js';
import type { StatementLine } from '../statement.js';
import { CREDIT_WORDS, DEBIT_WORDS, plain } from './column-names.js';
import { detailsReader } from './details.js';
import type { Formats } from './formats.js';
import { amountColumns, splitColumnName } from './header.js';
import { cellsOf, type CsvRecord, quoteRefusal } from './records.js';
import { cellAt, type Sheet } from './sheet.js';
import { currencyInAmount, currencyOfMark, hasExponent, readAmount } from './spelled-amounts.js';

const LONGEST_REFERENCE = 1000;
const ROUNDED_REFERENCE = /^\d(?:[.,]\d+)?E\+\d\d$/;

/** Why a record is no payment. Returned rather than thrown, as the next record is read all the same. */
export class Unreadable {
  readonly reason: Message;

  constructor(reason: string | Message) {
    this.reason = message`${reason}`;
  }
}

/** Gives the records of one sheet their meaning. */
export class PaymentReader {
  private readonly amountColumns: number[];
  private readonly defaultCurrency: string | undefined;
  private readonly fewestFields: number;
  private readonly addDetails: ReturnType<typeof detailsReader>;
  private readonly textFollowsAmount: boolean;
  private readonly codes = new Map<string, string>();

  constructor(
    private readonly sheet: Sheet,
    private readonly formats: Formats,
    options: ReadOptions,
  ) {
    const { reference = 0, amount = 0, currency = 0, direction = 0 } = sheet.columns;
    this.amountColumns = amountColumns(sheet.columns);
    const inHeader = this.amountColumns.map((column) => splitColumnName(sheet.names[column] ?? '').currency);
    this.defaultCurrency = inHeader.find(Boolean) ?? options.currency;
    this.textFollowsAmount = sheet.separator === ',' && !sheet.isGrid && sheet.columns.text === amount + 1;
    this.addDetails = detailsReader(sheet, formats, Boolean(options.columns.reference));
    this.fewestFields = sheet.isGrid ? 0 : Math.max(reference, amount, currency, direction) + 1;
  }

  payment(record: CsvRecord): StatementLine | Unreadable {
    const { columns, names, width } = this.sheet;
    const fields = record.cells.length;
    if (fields > width) return new Unreadable(`too many fields: ${fields}, where the header has ${names.length}`);
    if (fields < this.fewestFields)
      return new Unreadable(`too few fields: ${fields}, where the header has ${names.length}`);

    const amount = this.amount(record);
    if (amount instanceof Unreadable) return amount;
    const currency = this.currency(record, amount);
    if (currency instanceof Unreadable) return currency;
    if (currency === undefined) {
      if (columns.currency !== undefined) return new Unreadable('the currency is empty');
      throw new Refusal(
        'bad-file',
        message`${this.sheet.name} line ${record.line} names no currency; set ${setting('currency')} or ${setting('columns.currency')}`,
        { file: this.sheet.name, line: record.line },
      );
    }

    const text = cellAt(record, columns.text);
    if (this.textFollowsAmount && /^\d{3}\.\d+$/.test(text) && /^-?\d{1,3}$/.test(amount)) {
      return new Unreadable('a comma in the amount has split it over two fields; put the amount in quotes');
    }
    const reference = cellAt(record, columns.reference);
    if (reference.length > LONGEST_REFERENCE)
      return new Unreadable(`the reference is over ${LONGEST_REFERENCE} characters`);
    if (ROUNDED_REFERENCE.test(reference)) {
      return new Unreadable(message`a spreadsheet rounded the reference to ${data(reference)}`);
    }
    const dateCell = cellAt(record, columns.date);
    const date = dateCell ? this.formats.dates.read(dateCell, record.line) : null;
    if (date === undefined) return new Unreadable(message`${data(dateCell)} is not a date`);
    const payment = { line: record.line, reference, amount, currency, date, text };
    const fault = this.addDetails?.(record, payment);
    return fault ? new Unreadable(fault) : payment;
  }

  /** Two stray quotes make valid CSV of everything between them, which shows as whole payments inside one field. */
  checkNothingSwallowed(record: CsvRecord): void {
    const { name, names, separator } = this.sheet;
    for (const cell of record.cells) {
      if (!cell.includes('\n')) continue;
      const inner = cell.split('\n').slice(1);
      const looksLikePayment = (cells: string[]): boolean =>
        cells.length === names.length &&
        this.amountColumns.some((column) => readAmount(cells[column] ?? '', this.formats.decimal.choice ?? '.'));
      if (inner.some((line) => looksLikePayment(cellsOf(line, separator)))) throw quoteRefusal(name, record.line);
    }
  }

  /** The debit and the credit of a record, each signed as money in; or its one amount. */
  signedAmounts(record: CsvRecord): Amount[] | Unreadable {
    const amounts: Amount[] = [];
    for (const column of this.amountColumns) {
      const cell = cellAt(record, column);
      if (cell === '' || cell === '-') continue;
      const amount = this.formats.decimal.read(cell, record.line);
      if (amount === undefined) {
        return new Unreadable(
          hasExponent(cell)
            ? message`a spreadsheet rounded the amount to ${data(cell)}`
            : message`${data(cell)} is not an amount`,
        );
      }
      amounts.push(column === this.sheet.columns.debit && !this.formats.debitsAreNegative ? negate(amount) : amount);
    }
    return amounts.length ? amounts : new Unreadable('the amount is empty');
  }

  /** A cell that is the very `amount` need not be searched for a currency. */
  currency(record: CsvRecord, amount?: Amount): string | undefined | Unreadable {
    const cell = cellAt(record, this.sheet.columns.currency);
    let stated = this.codes.get(cell);
    if (stated === undefined) {
      stated = currencyOfMark(cell) ?? cell.toUpperCase();
      if (stated !== '' && !CURRENCY_CODE.test(stated))
        return new Unreadable(message`${data(cell)} is not a currency code`);
      this.codes.set(cell, stated);
    }
    for (const column of this.amountColumns) {
      const written = cellAt(record, column);
      const marked = written === amount ? undefined : currencyInAmount(written);
      if (marked && stated && marked !== stated)
        return new Unreadable(`the amount is in ${marked}, the currency ${stated}`);
      if (marked) return marked;
    }
    return stated || this.defaultCurrency;
  }

  private amount(record: CsvRecord): Amount | Unreadable {
    const amounts = this.signedAmounts(record);
    if (amounts instanceof Unreadable) return amounts;
    const filled = amounts.length === 1 ? amounts : amounts.filter((one) => !isZero(one));
    const amount = filled[0] ?? '0';
    if (filled.length > 1) return new Unreadable('both the debit and the credit are filled in');
    if (this.sheet.columns.direction === undefined) return amount;

    const direction = cellAt(record, this.sheet.columns.direction);
    if (DEBIT_WORDS.has(plain(direction))) return amount.startsWith('-') ? amount : negate(amount);
    return CREDIT_WORDS.has(plain(direction))
      ? amount
      : new Unreadable(message`${data(direction)} is neither debit nor credit`);
  }
}
