// Tells the rows that sum a table up from its payments, and hands their figures to the checks.
import { message, setting } from '../../base/message.js';
import { type Amount, areEqual, isZero, magnitude, negate, sum } from '../../money/amount.js';
import type { ReadOptions } from '../options.js';
import type { StatementLine } from '../statement.js';
import { notAnAmount } from './cell-checks.js';
import { cellAt, contentOfCell, looksLikeDate } from './cells.js';
import { balanceLabelIn, type Label, labelIn } from './labels.js';
import type { CsvRecord } from './records.js';
import { type Figure, type RowReader, Unreadable } from './rows.js';
import { refusalAt, type Sheet } from './sheet.js';
import { balancesAbove, StatedBalances } from './stated-balances.js';
import type { Sums } from './sums.js';
import { type TotalRow, TotalRows } from './total-rows.js';
import { vocabulary } from './words.js';

const PLACEHOLDER = /^(?:0+|-+)$/;
const MOST_UNCHECKED = 1000;

export interface SummaryContext {
  sheet: Sheet;
  rows: RowReader;
  sums: Sums;
  options: Pick<ReadOptions, 'labels' | 'unlabelledTotals' | 'balanceSign'>;
  amountIn: (cell: string) => Amount | undefined;
}

/** What a row is, if it is not to be read as a payment. */
export type Summary = 'summary' | Unreadable | undefined;

export class SummaryRows {
  readonly totals: TotalRows;
  readonly balances: StatedBalances;
  /** The balance of a row that opens the table, from which its running balance sets out. */
  opening: Amount | undefined;
  private readonly ownLabel: ((cell: string) => 'balance' | 'total' | undefined) | undefined;
  private readonly has: { date: boolean; reference: boolean };
  private hasPaymentWithoutReference = false;
  /** The row that equals the sum of those above it. It counts against the file for good, or only if it is the last. */
  private suspect: { line: number; isOnlyIfLast: boolean } | undefined;
  /** Rows labelled Total that are not the sum. They are payments if another follows, and otherwise totals that are off. */
  private undecided: { record: CsvRecord; total: TotalRow }[] = [];
  private first: StatementLine | undefined;
  private isFirstLabelledTotal = false;
  private latest: [before?: StatementLine, last?: StatementLine] = [];
  private readonly ambiguousBalances: CsvRecord[] = [];

  constructor(private readonly context: SummaryContext) {
    const { sheet, rows, sums, options, amountIn } = context;
    this.totals = new TotalRows(sums);
    this.balances = new StatedBalances(sums);
    this.ownLabel = options.labels && vocabulary({ balance: [], total: [] }, options.labels);
    this.has = {
      date: sheet.sample.some((record) => cellAt(record, rows.shape.date)),
      reference: sheet.sample.some((record) => cellAt(record, rows.shape.reference)),
    };
    for (const stated of balancesAbove(sheet.above, amountIn))
      this.balances.add({ ...stated, balance: this.held(stated.balance) }, true);
  }

  /** A balance as what the account holds, where the file gives what is owed. */
  held(balance: Amount): Amount {
    return this.context.options.balanceSign === 'minus' ? negate(balance) : balance;
  }

  take(record: CsvRecord): Summary {
    const { shape } = this.context.rows;
    const date = cellAt(record, shape.date);
    if (!shape.hasDatedSummaries && date && date.charCodeAt(0) <= 57) return undefined;
    const reference = cellAt(record, shape.reference);
    const label = this.labelOf(record, reference);
    if (label) return this.takeLabelled(record, label, looksLikeDate(date));
    const lacks = { date: this.has.date && !date, reference: this.has.reference && !reference };
    return lacks.date || lacks.reference ? this.takeUnlabelled(record, lacks.date, !reference) : undefined;
  }

  /** Call before each payment. Gives the rows above it that have now proved to be payments too. */
  release(): CsvRecord[] | undefined {
    if (this.undecided.length === 0) return undefined;
    this.isFirstLabelledTotal ||= this.first === undefined;
    return this.undecided.splice(0).map(({ record }) => record);
  }

  notePayment(line: StatementLine): void {
    if (this.suspect?.isOnlyIfLast && this.suspect.line !== line.line) this.suspect = undefined;
    this.first ??= line;
    this.hasPaymentWithoutReference ||= !line.reference;
    this.latest[0] = this.latest[1];
    this.latest[1] = line;
  }

  /** Call after the file's last record. */
  end(): void {
    for (const { total } of this.undecided) this.totals.add(total);
    this.totals.end();
  }

  /** The rows whose label a payment could have too, and whose figure did not bear it out. Call after the checks. */
  get unconfirmed(): CsvRecord[] {
    const balances = this.ambiguousBalances.filter(({ line }) => !this.balances.checked.has(line));
    const totals = this.has.date ? this.undecided.map(({ record }) => record) : [];
    return [...balances, ...totals];
  }

  /** Throws if a row that was read as a payment may as well sum the others up. */
  refuseSuspects(): void {
    const { sheet, options } = this.context;
    const { first } = this;
    if (first && this.isFirstLabelledTotal && this.context.sums.count > 2 && this.equalsTheRest(first))
      throw refusalAt(sheet, first.line, 'this is the total of the lines below it; move it to the end, or remove it');
    if (options.unlabelledTotals !== undefined) return;
    if (this.suspect) {
      throw refusalAt(
        sheet,
        this.suspect.line,
        message`this row equals the sum of those above it, and lacks the date or reference that they have; set ${setting('unlabelledTotals')} to true if it is their total, or to false if it is a payment`,
      );
    }
    const [before, last] = this.latest;
    if (!first || !before || !last || !this.mayOpenAndClose(first, before, last)) return;
    throw refusalAt(
      sheet,
      last.line,
      message`this row equals that of line ${first.line} plus those between, as a closing balance does; put the two rows' descriptions in ${setting('labels.balance')} or, if they are payments, set ${setting('unlabelledTotals')} to false`,
    );
  }

  private equalsTheRest({ amount, currency }: StatementLine): boolean {
    return !isZero(amount) && areEqual(sum([amount, amount]), this.context.sums.subtotals(currency).amount);
  }

  /** Opening and closing rows in a language that we do not know. Money that only comes in adds up so by chance. */
  private mayOpenAndClose(first: StatementLine, before: StatementLine, last: StatementLine): boolean {
    const { sums } = this.context;
    const isReferenced = (line: StatementLine): boolean => line.reference !== '' && !PLACEHOLDER.test(line.reference);
    if (sums.count < 3 || isReferenced(last) || last.details?.balance || !this.equalsTheRest(last)) return false;
    const isRepeat = [first, before].some(({ amount }) => areEqual(magnitude(amount), magnitude(last.amount)));
    const { in: inwards, out } = sums.subtotals(last.currency);
    return !isRepeat && (sums.count > 4 || (!isZero(inwards) && !isZero(out)));
  }

  /** A row with a reference of its own is a payment, even to a company called Total, unless it says "Closing balance". */
  private labelOf(record: CsvRecord, reference: string): Label | undefined {
    const { text } = this.context.rows.shape;
    if (this.ownLabel) {
      const kind = record.cells.map((cell) => cell && this.ownLabel?.(contentOfCell(cell))).find(Boolean);
      if (kind) return { kind, isAmbiguous: false, isOneSided: kind === 'total' };
    }
    if (reference && (reference.charCodeAt(0) > 48 || !PLACEHOLDER.test(reference))) {
      return labelIn(reference) ?? balanceLabelIn(cellAt(record, text));
    }
    let isFirstWord = true;
    for (const [column, written] of record.cells.entries()) {
      const cell = contentOfCell(written);
      if (cell === '' || cell.charCodeAt(0) <= 57) continue;
      const label = labelIn(cell);
      if (label && (!label.isAmbiguous || isFirstWord || column === text)) return label;
      isFirstWord = false;
    }
    return undefined;
  }

  /** A summary's figure may also stand in a column of its own choosing, or after its label's colon. */
  private figuresOf(record: CsvRecord, label: Label): Figure[] {
    const { rows, amountIn } = this.context;
    const inPlace = rows.figuresOf(record);
    const elsewhere = (): Figure[] =>
      record.cells
        .map((cell) => contentOfCell(cell).replace(/^\D[^:]*: ?/, ''))
        .flatMap((cell) => (/[.,]\d{1,3}\b/.test(cell) && amountIn(cell)) || [])
        .slice(0, 1)
        .map((amount) => ({ amount, isOneSided: false }));
    return (inPlace.length ? inPlace : elsewhere()).map((one) => ({
      ...one,
      isOneSided: one.isOneSided || label.isOneSided,
    }));
  }

  private takeLabelled(record: CsvRecord, label: Label, isDated: boolean): Summary {
    const { rows, sums, amountIn } = this.context;
    const { line } = record;
    const [figures, balance] = [this.figuresOf(record, label), amountIn(cellAt(record, rows.shape.balance))];
    const currency = label.currency ?? rows.currencyOf(record);
    const money = rows.figuresOf(record);
    const amount = sum(figures.map((figure) => figure.amount));
    const mayBePayment = label.isAmbiguous && (isDated || !this.has.date) && money.length === 1 && !isZero(amount);
    if (mayBePayment && balance !== undefined && !areEqual(balance, amount)) return undefined;
    if (label.kind === 'note') return mayBePayment && /\./.test(amount) ? undefined : 'summary';
    if (figures.length === 0 && balance === undefined) {
      const written = rows.shape.money.map((column) => cellAt(record, column)).find(Boolean);
      return written ? notAnAmount(written) : 'summary';
    }
    if (label.kind !== 'total') {
      const held = this.held(balance ?? amount);
      this.balances.add({ line, kind: label.kind, balance: held, currency });
      if (label.kind === 'opening' && sums.count === 0) this.opening = held;
      if (mayBePayment && this.ambiguousBalances.length < MOST_UNCHECKED) this.ambiguousBalances.push(record);
      return 'summary';
    }
    const total = { line, figures, currency };
    if (amount === String(sums.count) && !this.totals.sumsUp(total)) return 'summary';
    if (money.length === 0 && balance !== undefined) return 'summary';
    if (mayBePayment && !(sums.count > 0 && this.totals.sumsUp(total))) {
      if (this.undecided.length >= MOST_UNCHECKED)
        return new Unreadable('too many rows in a row are labelled as totals');
      this.undecided.push({ record, total });
      return 'summary';
    }
    this.totals.add(total);
    return 'summary';
  }

  private takeUnlabelled(record: CsvRecord, lacksDate: boolean, hasNoReference: boolean): Summary {
    const { rows, sums, options } = this.context;
    if (options.unlabelledTotals === false || (!lacksDate && cellAt(record, rows.shape.balance))) return undefined;
    const figures = rows.figuresOf(record);
    if (figures.every(({ amount }) => isZero(amount))) return undefined;
    const total = { line: record.line, figures, currency: rows.currencyOf(record) };
    const isSum = sums.count > 0 && this.totals.sumsUp(total);
    // A payment that is not yet booked may lack its booking date, but has another.
    const isUndated = lacksDate && !record.cells.map(contentOfCell).some(looksLikeDate);
    const isBare = hasNoReference && (isUndated || !this.has.date);
    if (options.unlabelledTotals && (isSum || isBare)) {
      this.totals.add(total);
      return 'summary';
    }
    if (isSum && (!this.suspect || this.suspect.isOnlyIfLast)) {
      const isCommonplace = sums.count < 2 || (!lacksDate && this.hasPaymentWithoutReference);
      this.suspect = { line: record.line, isOnlyIfLast: isCommonplace };
    }
    if (!isBare || !isUndated || !rows.shape.hasDatedSummaries) return undefined;
    return new Unreadable(
      message`it has neither a date nor a reference, so it may be a total or a part of another line; if such rows are payments, set ${setting('unlabelledTotals')} to false`,
    );
  }
}
