// SWIFT MT940, with the envelopes, preambles and extra tags that banks put around it.
import { daysBetween } from '../../calendar/dates.js';
import { data, message } from '../../base/message.js';
import { type Amount, negate } from '../../money/amount.js';
import { readAmount } from '../table/spelled-amounts.js';
import type { Entry, Ledger, Money } from '../ledger.js';
import { compactDate, linesOf, LONGEST_RECORD, tooLong } from '../lines.js';

const TAG = /^(?:.{0,200}\{4:)?\p{Cc}?:(20|21|25P?|28C?|6[02][FM]|61|64|65|86|NS):(.*)$/su;
const BALANCE = /^([CD])\d{6}([A-Z]{3}) ?(\d+(?:[,.]\d*)?)$/;
// Value date, entry date, mark, funds code, amount, transaction type, and the references.
const ENTRY = /^(\d{6})(\d{4}| {4})?(R[CD]|[CD])[A-Z]?(\d+(?:[,.]\d*)?) ?([A-Z].{3})?(.*)$/;
const KINDS: Record<string, string> = { CHG: 'fee', COM: 'fee', RTI: 'refund' };
const SEPA_KEYWORD = /(?=(?:EREF|KREF|MREF|CRED|DEBT|COAM|OAMT|SVWZ|ABWA|ABWE|IBAN|BIC)\+|MTLG:)/;

interface Field {
  tag: string;
  line: number;
  /** With its line breaks. */
  value: string;
}

/** The entry date has no year, and may lie in the one before or after the value date's. */
function entryDate(monthAndDay: string, valueDate: string): string | undefined {
  const dates = [0, -1, 1].flatMap(
    (years) => compactDate(`${Number(valueDate.slice(0, 4)) + years}${monthAndDay}`) ?? [],
  );
  return dates.sort((one, other) => Math.abs(daysBetween(valueDate, one)) - Math.abs(daysBetween(valueDate, other)))[0];
}

/** Field 86 is cut into lines, and in Germany into subfields, wherever the room runs out, even inside a reference. */
function readInformation(value: string): { text: string; endToEnd?: string } {
  const joined = value.replaceAll('\n', '');
  if (/^\d{3}\?\d\d/.test(joined)) {
    const subfields = joined.split('?').slice(1);
    const purpose = subfields
      .filter((one) => /^(?:2\d|6[0-3])/.test(one))
      .map((one) => one.slice(2))
      .join('')
      .split(SEPA_KEYWORD);
    const others = subfields.filter((one) => /^(?:00|3[23])/.test(one)).map((one) => one.slice(2));
    return {
      text: [...purpose, ...others].join(' '),
      endToEnd: purpose.find((one) => one.startsWith('EREF+'))?.slice(5),
    };
  }
  const endToEnd = /\/EREF\/(.*?)\/?(?=\/[A-Z]{3,4}\/|$)/.exec(joined)?.[1] ?? /\bEREF[+:] ?(\S+)/.exec(value)?.[1];
  return {
    text: value
      .split('\n')
      .map((line) => (line.length >= 65 || line.length === 61 ? line : `${line} `))
      .join(''),
    endToEnd,
  };
}

class Mt940Reader {
  private header = { account: '', number: '' };
  private state: 'between' | 'begun' | 'open' = 'between';
  private currency = '';
  private entry: Entry | undefined;
  /** Accounts whose last page said that another follows. */
  private readonly continued = new Set<string>();

  constructor(private readonly ledger: Ledger) {}

  read({ tag, line, value }: Field): void {
    const [firstLine = ''] = value.split('\n', 1);
    if (tag === '86' || tag === 'NS') return this.describe(value);
    if (this.entry) this.ledger.add(this.entry);
    this.entry = undefined;
    if (tag === '20') {
      if (this.state === 'open') throw this.ledger.cutOff(`closing balance (:62F:) before line ${line}`);
      this.state = 'begun';
    } else if (tag.startsWith('25')) this.header.account = firstLine.trim();
    else if (tag.startsWith('28')) this.header.number = firstLine.trim();
    else if (tag.startsWith('60')) this.open(line, firstLine);
    else if (tag === '61') this.readEntry(line, value);
    else if (tag.startsWith('62')) this.close(line, firstLine, tag === '62M');
  }

  end(): void {
    if (this.state !== 'between' || this.continued.size) throw this.ledger.cutOff('closing balance (:62F:)');
  }

  private balance(line: number, value: string): Money {
    const [, mark, currency = '', digits = ''] = BALANCE.exec(value.trim().replace(/-?\}.*|-$/, '')) ?? [];
    const amount = this.amountOf(digits);
    if (amount === undefined)
      throw this.ledger.refusal(
        line,
        message`${data(value)} is not a balance, so the file may be cut off; fetch it again`,
      );
    return { amount: mark === 'D' ? negate(amount) : amount, currency };
  }

  private amountOf(digits: string): Amount | undefined {
    return readAmount(digits.replace(',', '.'), '.');
  }

  private open(line: number, value: string): void {
    if (this.state === 'open') throw this.ledger.cutOff(`closing balance (:62F:) before line ${line}`);
    const opening = this.balance(line, value);
    [this.state, this.currency] = ['open', opening.currency];
    // Many banks number every statement 0 or 1, so its date is part of its name.
    this.ledger.open(line, { account: this.header.account, id: `${this.header.number} ${value.slice(1, 7)}`, opening });
  }

  private close(line: number, value: string, isContinued: boolean): void {
    if (this.state !== 'open') throw this.ledger.cutOff(`opening balance (:60F:) before line ${line}`);
    this.ledger.close(this.balance(line, value));
    this.continued[isContinued ? 'add' : 'delete'](this.header.account);
    this.state = 'between';
  }

  private readEntry(line: number, value: string): void {
    if (this.state !== 'open') throw this.ledger.cutOff(`opening balance (:60F:) before line ${line}`);
    const [head = '', ...supplement] = value.split('\n');
    const [, day = '', entered = '', mark, digits = '', type = '', rest = ''] = ENTRY.exec(head.trim()) ?? [];
    const [amount, valueDate] = [this.amountOf(digits), compactDate(day)];
    if (amount === undefined || !valueDate) return this.ledger.reject(line, message`this is not an entry (:61:)`, head);
    const [customer, bank] = rest.split('//');
    this.ledger.countEntry();
    this.entry = {
      line,
      // A reversed credit takes money out.
      amount: mark === 'D' || mark === 'RC' ? negate(amount) : amount,
      currency: this.currency,
      date: entryDate(entered, valueDate) ?? valueDate,
      valueDate,
      kind: KINDS[type.slice(1)] ?? (type.trim() || undefined),
      text: supplement.join(' '),
      references: { endToEnd: undefined, customer, bank },
    };
  }

  private describe(value: string): void {
    if (!this.entry || this.entry.text.length > LONGEST_RECORD) return;
    const { text, endToEnd } = readInformation(value);
    this.entry.text += ` ${text}`;
    this.entry.references['endToEnd'] ??= endToEnd;
  }
}

export async function* readMt940(text: AsyncIterable<string>, ledger: Ledger): AsyncGenerator<void, void> {
  const reader = new Mt940Reader(ledger);
  let field: Field | undefined;
  for await (const lines of linesOf(text, ledger.name)) {
    for (const { line, text: content } of lines) {
      const [, tag, value = ''] = TAG.exec(content) ?? [];
      if (tag) {
        if (field) reader.read(field);
        field = { tag, line, value };
      } else if (field && (field.value += `\n${content}`).length > LONGEST_RECORD)
        throw tooLong(ledger.name, field.line);
    }
    yield;
  }
  if (field) reader.read(field);
  reader.end();
}
