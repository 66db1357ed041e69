// Reads the rows of a processor's report through the processor's format.
import { Refusal } from '../../base/errors.js';
import { data, message, setting } from '../../base/message.js';
import { type Amount, areEqual, isZero, negate, sum, withSignOf } from '../../money/amount.js';
import { contentOf, identityOf } from '../identity.js';
import type { ColumnRole, ReadOptions } from '../options.js';
import type { Details, StatementLine } from '../statement.js';
import { currencyCellReader, notAnAmount, referenceFault, statusReader, widthFault } from './cell-checks.js';
import { cellAt } from './cells.js';
import { ColumnSums, type MoneyCells } from './column-sums.js';
import { type Columns, givenColumns, Names } from './columns.js';
import { netFault } from './fees.js';
import type { FormatPayment, FormatResult } from './format.js';
import type { Recognised } from './recognise-format.js';
import type { CsvRecord } from './records.js';
import {
  type Figure,
  NOT_BOOKED,
  type RowMeaning,
  type RowReader,
  type RowShape,
  StatedTotal,
  Unreadable,
} from './rows.js';
import { refusalAt } from './refusals.js';
import type { Sheet } from './sheet.js';
import { DateConvention, decimalConvention, type Spelling } from './spelling.js';
import type { Sums } from './sums.js';
import { emptyVerdict, record as recordCheck, type Verdict } from './verdict.js';

const EXACT_AMOUNT = /^-?\d+(?:\.\d+)?$/;
const PLAIN_DETAILS = [
  'account',
  'kind',
  'net',
  'valueDate',
  'group',
  'payout',
  'balance',
  'party',
  'partyAccount',
] as const;
const NO_FIGURE = /^(?:|-|\.\.\.)$/;
/** The user's `columns` replace what the format says of these. */
const TEXT_ROLES = [
  'reference',
  'text',
  'kind',
  'group',
  'payout',
  'account',
  'id',
  'status',
  'party',
  'partyAccount',
  'currency',
] as const;

/** Leaves out what is empty. */
function detailsOf(payment: FormatPayment): Details {
  const { amount, payerAmount, payerCurrency, references: all } = payment;
  const details: Details = { fee: payment.fee ?? payment.includedFee };
  for (const field of PLAIN_DETAILS) if (payment[field]) details[field] = payment[field];
  if (payerAmount && payerCurrency) {
    details.payerAmount = withSignOf(amount, payerAmount);
    details.payerCurrency = payerCurrency.toUpperCase();
  }
  // A report has several references, so one that a spreadsheet has rounded is left out and the payment kept.
  for (const [name, value] of Object.entries(all ?? {}))
    if (value && !referenceFault(value)) (details.references ??= {})[name] = value;
  return details;
}

export class FormatRows implements RowReader {
  readonly shape: RowShape;
  readonly hasReferences = true;
  readonly netChecks = emptyVerdict();
  readonly spelling: Spelling;
  private readonly own: Columns;
  private readonly columns: Record<'texts' | 'amounts' | 'dates', [key: string, place: number | undefined][]>;
  private readonly isBooked: ReturnType<typeof statusReader>;
  private readonly currencyIn = currencyCellReader();
  private readonly kinds = new Map<string, Set<string>>();
  private readonly columnSums = new ColumnSums();
  private readonly fewestFields: number;
  private currency: string | undefined;

  constructor(
    private readonly sheet: Sheet,
    private readonly recognised: Recognised,
    private readonly options: ReadOptions,
  ) {
    const { layout, places } = recognised;
    const of = (keys: object): [string, number | undefined][] => Object.keys(keys).map((key) => [key, places.get(key)]);
    this.columns = { texts: of(layout.texts), amounts: of(layout.amounts), dates: of(layout.dates) };
    const own = (this.own = givenColumns(new Names(recognised.header.cells), options.columns));
    const present = (all: (number | undefined)[]): number[] => all.filter((place) => place !== undefined);
    const money = present([...this.columns.amounts.map(([, place]) => place), own.amount]);
    const dates = present([...this.columns.dates.map(([, place]) => place), own.date]);
    const { plain: names } = sheet.names;
    const twice = present(this.columns.amounts.map(([, place]) => place)).find(
      (place) => names.lastIndexOf(names[place] ?? '') !== place,
    );
    if (twice !== undefined)
      throw refusalAt(
        sheet,
        sheet.line,
        message`two columns are called ${data(sheet.names.written[twice] ?? '')}; remove one`,
      );
    const currencyOf = (record: CsvRecord): string | undefined =>
      cellAt(record, places.get('currency')).toUpperCase() || options.currency;
    this.spelling = {
      decimal: decimalConvention(sheet, money, options.decimal, currencyOf),
      dates: new DateConvention(sheet, dates, options.dateFormat ?? layout.dateFormat),
    };
    this.shape = { money, date: dates[0], hasDatedSummaries: false };
    this.isBooked = statusReader(sheet, options.statuses);
    this.fewestFields =
      Math.max(...present(layout.recognisedBy.flatMap((keys) => keys).map((key) => places.get(key)))) + 1;
    this.currency = options.currency;
  }

  read(record: CsvRecord): RowMeaning | RowMeaning[] {
    const money = widthFault(record, this.sheet, this.fewestFields) ?? this.moneyIn(record);
    if (money instanceof Unreadable) return money;
    const results = this.resultsOf(record, money, true);
    if (results instanceof Unreadable) return results;
    const meanings = results.map((result) => this.meaningOf(record, result));
    if (!meanings.some((meaning) => meaning instanceof Unreadable)) this.columnSums.add(money);
    return meanings.length === 1 && meanings[0] ? meanings[0] : meanings;
  }

  figuresOf(record: CsvRecord): Figure[] {
    const payment = this.paymentIn(record);
    if (!payment) return [];
    const amount = this.own.amount === undefined ? payment.amount : this.amountAt(record, this.own.amount);
    return typeof amount === 'string' ? [{ amount, isOneSided: false }] : [];
  }

  currencyOf(record: CsvRecord): string | undefined {
    return this.paymentIn(record)?.currency?.toUpperCase() || undefined;
  }

  sumsColumns(record: CsvRecord): boolean {
    const money = this.moneyIn(record);
    return !(money instanceof Unreadable) && this.columnSums.areStatedBy(money);
  }

  end(): void {}

  /** What the format has to say against the whole file. */
  wholeFileChecks(sums: Sums, line: number): Verdict {
    const verdict = emptyVerdict();
    const { layout } = this.recognised;
    if (!layout.check || this.own.currency !== undefined) return verdict;
    for (const [currency, kinds] of this.kinds) {
      const finding = layout.check({ net: sums.subtotals(currency).net, kinds });
      recordCheck(verdict, finding === undefined, () => ({ line, finding: message`in ${currency}, ${finding ?? ''}` }));
    }
    return verdict;
  }

  private paymentIn(record: CsvRecord): FormatPayment | undefined {
    const money = this.moneyIn(record);
    const results = money instanceof Unreadable ? money : this.resultsOf(record, money, false);
    return results instanceof Unreadable ? undefined : results.find((result) => 'amount' in result);
  }

  private amountAt(record: CsvRecord, place: number | undefined): Amount | undefined | Unreadable {
    const cell = cellAt(record, place);
    return NO_FIGURE.test(cell) ? undefined : (this.spelling.decimal.read(cell, record.line) ?? notAnAmount(cell));
  }

  private moneyIn(record: CsvRecord): MoneyCells | Unreadable {
    const money: MoneyCells = [];
    for (const [, place] of this.columns.amounts) {
      const amount = this.amountAt(record, place);
      if (amount instanceof Unreadable) return amount;
      money.push(amount);
    }
    return money;
  }

  /** A total may have its label where the date belongs, so the dates are read only if `withDates`. */
  private resultsOf(record: CsvRecord, money: MoneyCells, withDates: boolean): FormatResult[] | Unreadable {
    const row: Record<string, string | undefined> = {};
    for (const [key, place] of this.columns.texts) row[key] = cellAt(record, place);
    for (const [column, [key]] of this.columns.amounts.entries()) row[key] = money[column];
    for (const [key, place] of withDates ? this.columns.dates : []) {
      const cell = cellAt(record, place);
      row[key] = cell ? this.spelling.dates.read(cell, record.line) : undefined;
      if (cell && !row[key]) return new Unreadable(message`${data(cell)} is not a date`);
    }
    if (money.every((amount) => amount === undefined)) return new Unreadable('the amount is empty');
    const { layout, places, format } = this.recognised;
    try {
      return [layout.read(row as Record<string, string>, (key) => places.has(key))].flat();
    } catch (cause) {
      const where = { file: this.sheet.name, line: record.line, cause };
      const thrown = data(cause instanceof Error ? cause.message : String(cause), 300);
      throw new Refusal(
        'bad-file',
        message`${where.file} line ${where.line}: the format "${format.name}" threw ${thrown}`,
        where,
      );
    }
  }

  private meaningOf(record: CsvRecord, result: FormatResult): RowMeaning {
    if (typeof result !== 'object' || result === null) throw this.badResult(record, 'nothing');
    if ('notBooked' in result) return NOT_BOOKED;
    if ('unreadable' in result) return new Unreadable(result.unreadable);
    if ('total' in result) return new StatedTotal(result.total, (this.currency = result.currency.toUpperCase()));
    const payment = { ...result };
    for (const field of ['amount', 'fee', 'includedFee', 'net', 'balance', 'payerAmount'] as const) {
      const value: unknown = payment[field];
      if (value === undefined ? field === 'amount' : typeof value !== 'string' || !EXACT_AMOUNT.test(value))
        throw this.badResult(record, `an inexact \`${field}\``);
    }
    for (const role of TEXT_ROLES)
      if (this.options.columns[role] !== undefined) payment[role] = this.ownCell(record, role);
    if (this.options.columns.balance === false) payment.balance = undefined;
    if (payment.status !== undefined && !this.isBooked(payment.status, record.line)) return NOT_BOOKED;
    return this.settleFee(record, payment) ?? this.lineOf(record, payment);
  }

  private ownCell(record: CsvRecord, role: ColumnRole): string | undefined {
    return this.own[role] === undefined ? undefined : cellAt(record, this.own[role]);
  }

  private badResult({ line }: CsvRecord, what: string): Refusal {
    return refusalAt(
      this.sheet,
      line,
      `the format "${this.recognised.format.name}" gave ${what}; its \`read\` must give amounts as text, such as '-12.50'`,
    );
  }

  /** Checks or works out the net, and only then puts the user's choice of amount and date in place of the format's. */
  private settleFee(record: CsvRecord, payment: FormatPayment): Unreadable | undefined {
    const { amount, fee, net } = payment;
    if (fee !== undefined && net !== undefined && !(isZero(fee) && areEqual(amount, net))) {
      const holds = areEqual(sum([amount, negate(fee)]), net);
      recordCheck(this.netChecks, holds, () => netFault(record.line, amount, fee, net));
    }
    if (fee !== undefined) payment.net ??= sum([amount, negate(fee)]);
    const date = this.ownCell(record, 'date');
    if (date !== undefined) payment.date = date ? this.spelling.dates.read(date, record.line) : undefined;
    if (date && !payment.date) return new Unreadable(message`${data(date)} is not a date`);
    if (this.own.amount === undefined) return undefined;
    const chosen = this.amountAt(record, this.own.amount) ?? new Unreadable('the amount is empty');
    if (chosen instanceof Unreadable) return chosen;
    payment.net ??= amount;
    payment.amount = chosen;
    // The fee and the balances are not in the currency of the user's choosing.
    if (this.own.currency !== undefined) payment.fee = payment.net = payment.balance = undefined;
    return undefined;
  }

  private lineOf({ line }: CsvRecord, payment: FormatPayment): StatementLine | Unreadable {
    const { amount, id } = payment;
    const currency = this.currencyIn(payment.currency || (this.currency ?? ''));
    if (currency instanceof Unreadable) return currency;
    if (!currency && this.recognised.places.has('currency')) return new Unreadable('the currency is empty');
    if (!currency) throw refusalAt(this.sheet, line, message`it names no currency; set ${setting('currency')}`);
    const details = detailsOf(payment);
    const reference = payment.reference ?? Object.values(details.references ?? {})[0] ?? '';
    const { date = null, text = '' } = payment;
    const read: StatementLine = { line, reference, amount, currency, date, text, details };
    if (id) read.identity = identityOf(details.account, id, contentOf(read));
    const kinds = this.kinds.get(currency) ?? new Set<string>();
    this.kinds.set(currency, kinds.size < 100 ? kinds.add(details.kind ?? '') : kinds);
    return referenceFault(read.reference) ?? read;
  }
}
