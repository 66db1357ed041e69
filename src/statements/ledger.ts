import { createHash } from 'node:crypto';
import { Refusal } from '../base/errors.js';
import { data, type Message, message, setting } from '../base/message.js';
import { type Amount, areEqual, CurrencySums, formatAmount, negate, sum } from '../money/amount.js';
import { CURRENCY_CODE } from '../money/currency.js';
import { bareAccount, noSuchAccount } from './accounts.js';
import type { ReadOptions } from './options.js';
import type { Batch, Findings, Reading, Section, Statement, StatementLine } from './statement.js';

const MOST_SECTIONS = 100_000;
const MOST_FAULTS = 20;
const LONGEST_TEXT = 10_000;
const LONGEST_REFERENCE = 1000;
const NO_REFERENCE = /^(?:|NONREF|NOT ?PROVIDED|NOREF|EREF|KREF\+?|MARF|PREF|0+|-)$/i;

export interface Money {
  amount: Amount;
  currency: string;
}

export interface Entry extends Money, Pick<StatementLine, 'line' | 'date' | 'text'> {
  valueDate?: string;
  kind?: string;
  fee?: Amount;
  /** Best first. The bank's own id for the entry goes under `bank`. */
  references: Record<string, string | undefined>;
}

/** A 64-bit number, as text. */
export function identityOf(...parts: unknown[]): string {
  return String(createHash('sha256').update(JSON.stringify(parts)).digest().readBigInt64BE());
}

/** So that 5.0 and 5.00 are the same content. */
export function contentOf({ amount, currency, date, reference }: StatementLine): unknown[] {
  return [formatAmount(amount, currency), currency, date, reference];
}

/** What the bank formats have in common: statements of accounts, whose entries must lead from one balance to the next. */
export class Ledger {
  private batch: Batch = { lines: [], rejected: [] };
  private readonly net = new CurrencySums();
  private readonly found: Omit<Findings, 'net' | 'totals'> = {
    entries: 0,
    notBooked: 0,
    balanced: null,
    faults: [],
    sections: [],
  };
  private readonly accounts = new Set<string>();
  private readonly latest = new Map<string, Section>();
  private readonly seen = new Map<string, Section>();
  private number = 0;
  private current?: Section & {
    line: number;
    lines: number;
    sums: CurrencySums;
    isLeftOut: boolean;
    repeats?: Section;
  };

  constructor(
    readonly name: string,
    private readonly options: Pick<ReadOptions, 'account' | 'currency' | 'ignoreKinds'>,
  ) {}

  get defaultCurrency(): string | undefined {
    return this.options.currency;
  }

  refusal(line: number, finding: string | Message): Refusal {
    return new Refusal('bad-file', message`${this.name} line ${line}: ${finding}`, { file: this.name, line });
  }

  cutOff(missing: string): Refusal {
    return new Refusal('bad-file', `${this.name} is cut off or incomplete: it has no ${missing}; fetch it again`, {
      file: this.name,
    });
  }

  fault(line: number, finding: Message): void {
    if (!this.current?.isLeftOut && this.found.faults.length < MOST_FAULTS) this.found.faults.push({ line, finding });
  }

  open(line: number, { account, id, opening }: { account: string; id: string; opening?: Money }): void {
    if (this.found.sections.length >= MOST_SECTIONS)
      throw this.refusal(line, `over ${MOST_SECTIONS} statements; split the file`);
    const isOtherAccount =
      this.options.account !== undefined && bareAccount(this.options.account) !== bareAccount(account);
    const section = {
      account: bareAccount(account),
      id,
      currency: opening?.currency,
      opening: opening && formatAmount(opening.amount, opening.currency),
    };
    // Downloads that were joined into one file may have the same statement twice.
    const repeats = opening && id ? this.seen.get(JSON.stringify(section)) : undefined;
    this.accounts.add(section.account);
    this.current = {
      ...section,
      line,
      lines: 0,
      sums: new CurrencySums(),
      isLeftOut: isOtherAccount || repeats !== undefined,
      repeats,
    };
  }

  countEntry(isBooked = true): void {
    if (!this.current?.isLeftOut) this.found[isBooked ? 'entries' : 'notBooked'] += 1;
  }

  add({ line, amount, currency, date, text, valueDate, kind, fee, references: given }: Entry): void {
    const section = this.current;
    if (!section) throw this.refusal(line, 'an entry stands outside any statement; fetch the file again');
    if (!CURRENCY_CODE.test(currency))
      throw this.refusal(
        line,
        message`${data(currency)} is not a currency code; fetch the file again, or set ${setting('currency')} if it names none`,
      );
    section.sums.add(currency, amount);
    section.lines += 1;
    if (section.isLeftOut || this.options.ignoreKinds.includes(kind ?? '')) return;
    // Readers of XML may hand over a carriage return that was written as an entity.
    const clean = (value: string, most: number): string =>
      value
        .replace(/[\s\0]+/g, ' ')
        .trim()
        .slice(0, most)
        .toWellFormed();
    const references = Object.fromEntries(
      Object.entries(given)
        .map(([name, value = '']): [string, string] => [name, clean(value, LONGEST_REFERENCE)])
        .filter(([, value]) => !NO_REFERENCE.test(value)),
    );
    const details = { account: section.account, kind: kind && clean(kind, 100), valueDate, fee, references };
    const reference = Object.values(references)[0] ?? '';
    const read: StatementLine = {
      line,
      number: ++this.number,
      reference,
      amount,
      currency,
      date,
      text: clean(text, LONGEST_TEXT),
      details,
    };
    const place = references['bank'] ?? (section.id ? [section.id, section.opening, section.lines] : undefined);
    if (place) read.identity = identityOf(section.account, place, contentOf(read));
    this.batch.lines.push(read);
    this.net.add(currency, amount);
  }

  reject(line: number, reason: Message, content: string): void {
    if (!this.current?.isLeftOut)
      this.batch.rejected.push({ line, number: ++this.number, reason, content: content.slice(0, 1000) });
  }

  close(closing?: Money): void {
    if (!this.current) return;
    const { account, id, currency, opening, line, sums, isLeftOut, repeats } = this.current;
    const section = {
      account,
      id,
      currency: currency ?? closing?.currency,
      opening,
      closing: closing && formatAmount(closing.amount, closing.currency),
    };
    this.current = undefined;
    if (repeats && repeats.closing !== section.closing)
      this.fault(line, message`statement ${data(id)} is there twice, with different closing balances`);
    if (isLeftOut) return;
    this.found.sections.push(section);
    // With no entries, the same number and opening balance may well be another quiet day's.
    if (section.closing !== opening) this.seen.set(JSON.stringify({ account, id, currency, opening }), section);
    const before = this.latest.get(`${account} ${section.currency}`);
    this.latest.set(`${account} ${section.currency}`, section);
    if (opening === undefined || currency === undefined) return;
    if (before?.closing !== undefined && before.closing !== opening && before.opening !== section.closing) {
      this.fault(
        line,
        message`the statement opens at ${data(opening)}, but the one before it closed at ${data(before.closing)}`,
      );
    }
    if (!closing) return;
    const { [currency]: moved = '0', ...foreign } = sums.totals();
    const off = sum([closing.amount, negate(opening), negate(moved)]);
    const other = Object.keys(foreign)[0] ?? (closing.currency === currency ? undefined : closing.currency);
    const isBalanced = !other && areEqual(off, '0');
    this.found.balanced = isBalanced && this.found.balanced !== false;
    if (other)
      this.fault(line, message`the statement opens in ${currency}, but has an entry or a closing balance in ${other}`);
    else if (!isBalanced)
      this.fault(
        line,
        message`the closing balance is off from opening + entries by ${data(formatAmount(off, currency))} ${currency}`,
      );
  }

  /** `steps` reads the file into this ledger, and pauses after each piece of it. */
  statement(format: Statement['format'], steps: AsyncGenerator<void, void>): Statement {
    const batches = async function* (this: Ledger): AsyncGenerator<Batch, void> {
      while (!(await steps.next()).done) yield this.take();
      if (this.accounts.size === 0)
        throw new Refusal('bad-file', `${this.name} holds no statement; fetch it again`, { file: this.name });
      if (this.found.sections.length === 0) {
        throw noSuchAccount(this.name, this.accounts);
      }
      yield this.take();
    };
    const findings = (): Findings => ({ ...this.found, totals: this.net.totals(), net: this.net.totals() });
    const reading = (): Reading => ({ settings: { format }, proved: [], assumed: [] });
    return { format, reading, hasReferences: true, batches: batches.call(this), findings };
  }

  private take(): Batch {
    const { batch } = this;
    this.batch = { lines: [], rejected: [] };
    return batch;
  }
}
