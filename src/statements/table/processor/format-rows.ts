// The `RowReader` for a processor's report. It validates what the format's `read` returns, applies the user's `columns`
// setting, and makes the lines.
import type { Refusal } from '../../../base/errors.js';
import { data, message, setting } from '../../../base/message.js';
import { areEqual, isZero, negate, sum, withSignOf } from '../../../money/amount.js';
import type { PaymentDetails } from '../../details.js';
import { contentOf, identityOf } from '../../identity.js';
import type { ReadOptions } from '../../options.js';
import { refusalAt } from '../../refusals.js';
import type { StatementLine } from '../../statement.js';
import { emptyCheckResult, recordCheck, type CheckResult } from '../checks/check-result.js';
import type { PaymentSums } from '../checks/payment-sums.js';
import { netFault } from '../layout/fees.js';
import {
  type Figure,
  NOT_BOOKED,
  type RowMeaning,
  type RowReader,
  type RowShape,
  StatedTotal,
  Unreadable,
} from '../row-reader.js';
import type { CsvRecord } from '../sheet/records.js';
import type { Sheet } from '../sheet/sheet.js';
import { currencyCellReader, referenceFault, statusReader, widthFault } from '../values/cell-checks.js';
import { ColumnSums } from './column-sums.js';
import type { FormatPayment, FormatResult } from './format.js';
import { FormatCells } from './format-cells.js';
import type { RecognisedHeader } from './recognise-header.js';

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
/** For these roles, a column in the user's `columns` setting replaces the format's value. */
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

/** A payment's details, without the empty ones. */
function detailsOf(payment: FormatPayment): PaymentDetails {
  const { amount, payerAmount, payerCurrency, references: all } = payment;
  const details: PaymentDetails = { fee: payment.fee ?? payment.includedFee };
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

/** A user's format may make up its own texts, and those of a `StatementLine` hold no carriage return. */
const withLineFeeds = (text: string): string => text.replace(/\r\n?/g, '\n');

export class FormatRows implements RowReader {
  readonly shape: RowShape;
  readonly hasReferences = true;
  readonly netChecks = emptyCheckResult();
  readonly cells: FormatCells;
  private readonly isBooked: ReturnType<typeof statusReader>;
  private readonly currencyIn = currencyCellReader();
  /** By currency, the kinds of line seen so far, for the format's `check`. */
  private readonly kinds = new Map<string, Set<string>>();
  private readonly columnSums = new ColumnSums();
  /** For a payment that names none: the currency of the last stated total, or else the setting. */
  private currency: string | undefined;

  constructor(
    private readonly sheet: Sheet,
    private readonly recognised: RecognisedHeader,
    private readonly options: ReadOptions,
  ) {
    this.cells = new FormatCells(sheet, recognised, options);
    this.shape = this.cells.shape;
    this.isBooked = statusReader(sheet, options.statuses);
    this.currency = options.currency;
  }

  read(record: CsvRecord): RowMeaning | RowMeaning[] {
    const money = widthFault(record, this.sheet, this.cells.fewestFields) ?? this.cells.moneyIn(record);
    if (money instanceof Unreadable) return money;
    const results = this.cells.resultsOf(record, money, true);
    if (results instanceof Unreadable) return results;
    const meanings = results.map((result) => this.meaningOf(record, result));
    if (!meanings.some((meaning) => meaning instanceof Unreadable)) this.columnSums.add(money);
    return meanings.length === 1 && meanings[0] ? meanings[0] : meanings;
  }

  figuresOf(record: CsvRecord): Figure[] {
    const payment = this.paymentIn(record);
    if (!payment) return [];
    const amount =
      this.cells.overrides.amount === undefined
        ? payment.amount
        : this.cells.amountAt(record, this.cells.overrides.amount);
    return typeof amount === 'string' ? [{ amount, isOneSided: false }] : [];
  }

  currencyOf(record: CsvRecord): string | undefined {
    return this.paymentIn(record)?.currency?.toUpperCase() || undefined;
  }

  sumsColumns(record: CsvRecord): boolean {
    const money = this.cells.moneyIn(record);
    return !(money instanceof Unreadable) && this.columnSums.areStatedBy(money);
  }

  end(): void {}

  /** Runs the format's own `check` for each currency. `line` is where a fault is reported. */
  wholeFileChecks(sums: PaymentSums, line: number): CheckResult {
    const result = emptyCheckResult();
    const { layout } = this.recognised;
    if (!layout.check || this.cells.overrides.currency !== undefined) return result;
    for (const [currency, kinds] of this.kinds) {
      const finding = layout.check({ net: sums.subtotals(currency).net, kinds });
      recordCheck(result, finding === undefined, () => ({ line, finding: message`in ${currency}, ${finding ?? ''}` }));
    }
    return result;
  }

  private paymentIn(record: CsvRecord): FormatPayment | undefined {
    const money = this.cells.moneyIn(record);
    const results = money instanceof Unreadable ? money : this.cells.resultsOf(record, money, false);
    return results instanceof Unreadable ? undefined : results.find((result) => 'amount' in result);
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
      if (this.options.columns[role] !== undefined) payment[role] = this.cells.overrideCell(record, role);
    if (this.options.columns.balance === false) payment.balance = undefined;
    if (payment.status !== undefined && !this.isBooked(payment.status, record.line)) return NOT_BOOKED;
    this.checkNet(record, payment);
    return this.applyOverrides(record, payment) ?? this.lineOf(record, payment);
  }

  private badResult({ line }: CsvRecord, what: string): Refusal {
    return refusalAt(
      this.sheet,
      line,
      `the format "${this.recognised.format.name}" gave ${what}; its \`read\` must give amounts as text, such as '-12.50'`,
    );
  }

  /** Checks that amount − fee = net, or fills in the net if the report has none. */
  private checkNet(record: CsvRecord, payment: FormatPayment): void {
    const { amount, fee, net } = payment;
    if (fee !== undefined && net !== undefined && !(isZero(fee) && areEqual(amount, net))) {
      const passes = areEqual(sum([amount, negate(fee)]), net);
      recordCheck(this.netChecks, passes, () => netFault(record.line, amount, fee, net));
    }
    if (fee !== undefined) payment.net ??= sum([amount, negate(fee)]);
  }

  /** Puts the user's columns for the date and the amount in place of the format's. Call it after `checkNet`. */
  private applyOverrides(record: CsvRecord, payment: FormatPayment): Unreadable | undefined {
    const date = this.cells.overrideCell(record, 'date');
    if (date !== undefined) payment.date = date ? this.cells.notation.dates.read(date, record.line) : undefined;
    if (date && !payment.date) return new Unreadable(message`${data(date)} is not a date`);
    if (this.cells.overrides.amount === undefined) return undefined;
    const chosen = this.cells.amountAt(record, this.cells.overrides.amount) ?? new Unreadable('the amount is empty');
    if (chosen instanceof Unreadable) return chosen;
    payment.net ??= payment.amount;
    payment.amount = chosen;
    // The fee and the balances are not in the currency of the user's choosing.
    if (this.cells.overrides.currency !== undefined) payment.fee = payment.net = payment.balance = undefined;
    return undefined;
  }

  private lineOf({ line }: CsvRecord, payment: FormatPayment): StatementLine | Unreadable {
    const { amount, id } = payment;
    const currency = this.currencyIn(payment.currency || (this.currency ?? ''));
    if (currency instanceof Unreadable) return currency;
    if (!currency && this.recognised.indexes.has('currency')) return new Unreadable('the currency is empty');
    if (!currency) throw refusalAt(this.sheet, line, message`it names no currency; set ${setting('currency')}`);
    const details = detailsOf(payment);
    const reference = withLineFeeds(payment.reference ?? Object.values(details.references ?? {})[0] ?? '');
    const [date, text] = [payment.date ?? null, withLineFeeds(payment.text ?? '')];
    const read: StatementLine = { line, reference, amount, currency, date, text, details };
    if (id) read.identity = identityOf(details.account, id, contentOf(read));
    const kinds = this.kinds.get(currency) ?? new Set<string>();
    this.kinds.set(currency, kinds.size < 100 ? kinds.add(details.kind ?? '') : kinds);
    return referenceFault(read.reference) ?? read;
  }
}
