// ISO 20022 camt.053, versions 02 and later.
import { isCalendarDate } from '../../calendar/dates.js';
import { data, message } from '../../base/message.js';
import { type Amount, areEqual, isZero, negate, Sum, sum } from '../../money/amount.js';
import { readAmount } from '../table/spelled-amounts.js';
import type { Entry, Ledger, Money } from '../ledger.js';
import { readXml, type XmlReader } from '../xml.js';

const LONGEST_VALUE = 10_000;
const MOST_PATHS = 2000;
const KINDS: Record<string, string> = {
  CHRG: 'fee',
  FEES: 'fee',
  COMM: 'fee',
  RRTN: 'refund',
  RIMB: 'refund',
  UPDD: 'dispute',
};

/** The texts below an element, by their path from it. An amount's currency is at its path plus `@`. */
interface Element {
  name: string;
  line: number;
  path: string[];
  values: Map<string, string>;
}

const COLLECTED: Record<string, string[]> = { '': ['Stmt'], Stmt: ['Bal', 'Ntry'], Ntry: ['TxDtls'] };

function first({ values }: Element, ...paths: string[]): string | undefined {
  for (const path of paths) if (values.has(path)) return values.get(path);
  return undefined;
}

function dateOf(element: Element, path: string): string | undefined {
  const date = first(element, `${path}/Dt`, `${path}/DtTm`)?.slice(0, 10);
  return date && isCalendarDate(date) ? date : undefined;
}

class CamtReader implements XmlReader {
  private readonly stack: Element[] = [];
  private balances = new Map<string, Money>();
  private isOpen = false;
  private counts = { credits: 0, debits: 0, credited: new Sum(), debited: new Sum() };
  /** Of the entry being read: its only detail so far, or the sum of those that have become lines. */
  private details: { count: number; only?: Element; listed: Sum } = { count: 0, listed: new Sum() };

  constructor(private readonly ledger: Ledger) {}

  open(name: string, attributes: Record<string, string>, line: number): void {
    const parent = this.stack.at(-1);
    if (COLLECTED[parent?.name ?? '']?.includes(name)) {
      if (name === 'Ntry' && parent) this.openStatement(parent);
      this.stack.push({ name, line, path: [], values: new Map() });
    } else if (parent) {
      const path = parent.path.length ? `${parent.path.at(-1)}/${name}` : name;
      parent.path.push(path);
      if (attributes['Ccy'] && parent.values.size < MOST_PATHS) parent.values.set(`${path}@`, attributes['Ccy']);
    }
  }

  close(name: string, text: string): void {
    const element = this.stack.at(-1);
    const path = element?.path.pop();
    if (!element) return;
    if (path !== undefined) {
      const [value, earlier] = [text.trim(), element.values.get(path)];
      if (value && element.values.size < MOST_PATHS)
        element.values.set(path, earlier ? `${earlier} ${value}`.slice(0, LONGEST_VALUE) : value);
      return;
    }
    this.stack.pop();
    const parent = this.stack.at(-1);
    if (name === 'Bal') this.closeBalance(element);
    else if (name === 'TxDtls' && parent) this.closeDetail(element, parent);
    else if (name === 'Ntry') this.closeEntry(element);
    else this.closeStatement(element);
  }

  /** A reversal's indicator already says which way the money moved. */
  private moneyOf(element: Element, path: string, indicator = first(element, 'CdtDbtInd')): Money | undefined {
    const amount = readAmount(first(element, path) ?? '', '.');
    if (amount === undefined || (indicator !== 'CRDT' && indicator !== 'DBIT')) return undefined;
    const currency =
      first(element, `${path}@`) ??
      (this.stack[0] && first(this.stack[0], 'Acct/Ccy')) ??
      this.ledger.defaultCurrency ??
      '';
    return {
      amount: indicator === 'DBIT' && !amount.startsWith('-') ? negate(amount) : amount,
      currency: currency.toUpperCase(),
    };
  }

  private closeBalance(balance: Element): void {
    const [type, money] = [first(balance, 'Tp/CdOrPrtry/Cd', 'Tp/CdOrPrtry/Prtry') ?? '', this.moneyOf(balance, 'Amt')];
    if (!money) throw this.ledger.refusal(balance.line, 'a balance has no readable amount; fetch the file again');
    // A page in the middle of a long statement has interim balances at both ends.
    const key =
      type === 'ITBD' && (this.balances.has('OPBD') || this.balances.has('PRCD') || this.balances.has('ITBD'))
        ? 'ITBD closing'
        : type;
    if (this.balances.size < MOST_PATHS) this.balances.set(key, money);
  }

  private openStatement(statement: Element): void {
    if (this.isOpen) return;
    this.isOpen = true;
    const hasTwo = this.balances.has('CLBD') || this.balances.has('ITBD closing');
    this.ledger.open(statement.line, {
      account: first(statement, 'Acct/Id/IBAN', 'Acct/Id/Othr/Id') ?? '',
      id: [first(statement, 'Id'), first(statement, 'StmtPgntn/PgNb')].filter(Boolean).join('/'),
      opening:
        this.balances.get('OPBD') ?? this.balances.get('PRCD') ?? (hasTwo ? this.balances.get('ITBD') : undefined),
    });
  }

  private isBooked(entry: Element): boolean {
    return (first(entry, 'Sts', 'Sts/Cd', 'Sts/Prtry') ?? 'BOOK') === 'BOOK';
  }

  private lineOf(money: Money, entry: Element, detail: Element | undefined, isWhole: boolean): Entry {
    const of = (...paths: string[]): string | undefined => detail && first(detail, ...paths);
    const code = (path: string): string | undefined => of(path) ?? first(entry, path);
    const family = ['Cd', 'Fmly/Cd', 'Fmly/SubFmlyCd'].flatMap((part) => code(`BkTxCd/Domn/${part}`) ?? []);
    const charges = ['Chrgs/TtlChrgsAndTaxAmt', 'Chrgs/Amt', 'Chrgs/Rcrd/Amt'];
    return {
      ...money,
      line: (isWhole ? entry : (detail ?? entry)).line,
      date: dateOf(entry, 'BookgDt') ?? dateOf(entry, 'ValDt') ?? null,
      valueDate: dateOf(entry, 'ValDt'),
      kind: KINDS[family.at(-1) ?? ''] ?? (family.join('/') || code('BkTxCd/Prtry/Cd')),
      fee: readAmount(of(...charges) ?? (isWhole ? first(entry, ...charges) : undefined) ?? '', '.'),
      text: [
        of('RmtInf/Ustrd'),
        of('RmtInf/Strd/AddtlRmtInf'),
        of('AddtlTxInf'),
        isWhole && first(entry, 'AddtlNtryInf'),
      ]
        .filter(Boolean)
        .join(' '),
      references: {
        endToEnd: of('Refs/EndToEndId'),
        creditor: of('RmtInf/Strd/CdtrRefInf/Ref'),
        instruction: of('Refs/InstrId'),
        batch: isWhole ? (first(entry, 'NtryDtls/Btch/PmtInfId') ?? of('Refs/PmtInfId')) : undefined,
        cheque: of('Refs/ChqNb'),
        bank: (isWhole ? undefined : of('Refs/AcctSvcrRef')) ?? first(entry, 'AcctSvcrRef') ?? of('Refs/AcctSvcrRef'),
        entry: isWhole ? first(entry, 'NtryRef') : undefined,
      },
    };
  }

  private listDetail(detail: Element, entry: Element): void {
    const whole = this.moneyOf(entry, 'Amt');
    const indicator = first(detail, 'CdtDbtInd') ?? first(entry, 'CdtDbtInd');
    const amounts = ['Amt', 'AmtDtls/TxAmt/Amt', 'AmtDtls/CntrValAmt/Amt', 'AmtDtls/InstdAmt/Amt'].map((path) =>
      this.moneyOf(detail, path, indicator),
    );
    const money = amounts.find((one) => one && one.currency === whole?.currency);
    if (!money || !this.isBooked(entry)) return;
    this.ledger.add(this.lineOf(money, entry, detail, false));
    this.details.listed.add(money.amount);
  }

  /** A batch may have very many details, so they become lines as they come. */
  private closeDetail(detail: Element, entry: Element): void {
    const { only } = this.details;
    this.details.only = ++this.details.count === 1 ? detail : undefined;
    if (only) this.listDetail(only, entry);
    if (this.details.count > 1) this.listDetail(detail, entry);
  }

  private closeEntry(entry: Element): void {
    const { count, only, listed } = this.details;
    this.details = { count: 0, listed: new Sum() };
    const money = this.moneyOf(entry, 'Amt');
    if (!money)
      return this.ledger.reject(
        entry.line,
        message`the entry has no readable amount and direction (${data(first(entry, 'Amt') ?? '')})`,
        first(entry, 'AcctSvcrRef') ?? '',
      );
    this.ledger.countEntry(this.isBooked(entry));
    const isDebit = first(entry, 'CdtDbtInd') === 'DBIT';
    this.counts[isDebit ? 'debits' : 'credits'] += 1;
    this.counts[isDebit ? 'debited' : 'credited'].add(money.amount);
    if (!this.isBooked(entry)) return;
    // Whatever the details do not account for, such as a charge, stays visible as a line of its own.
    const rest = sum([money.amount, negate(listed.toString())]);
    if (count < 2 || !isZero(rest)) this.ledger.add(this.lineOf({ ...money, amount: rest }, entry, only, true));
  }

  private checkSummary(statement: Element): void {
    const { credits, debits, credited, debited } = this.counts;
    const [inwards, outwards] = [credited.toString(), negate(debited.toString())];
    const unsigned = (amount: Amount): Amount => amount.replace('-', '');
    const expected: [string, string, Amount][] = [
      ['TtlNtries/NbOfNtries', 'number of entries', String(credits + debits)],
      ['TtlCdtNtries/NbOfNtries', 'number of credits', String(credits)],
      ['TtlDbtNtries/NbOfNtries', 'number of debits', String(debits)],
      ['TtlCdtNtries/Sum', 'sum of credits', inwards],
      ['TtlDbtNtries/Sum', 'sum of debits', outwards],
      ['TtlNtries/TtlNetNtryAmt', 'net of entries', sum([inwards, negate(outwards)])],
      ['TtlNtries/TtlNetNtry/Amt', 'net of entries', sum([inwards, negate(outwards)])],
    ];
    for (const [path, what, found] of expected) {
      const stated = readAmount(first(statement, `TxsSummry/${path}`) ?? '', '.');
      if (stated !== undefined && !areEqual(unsigned(stated), unsigned(found))) {
        this.ledger.fault(
          statement.line,
          message`the summary gives ${data(stated)} as the ${what}, but the entries give ${data(found)}`,
        );
      }
    }
  }

  private closeStatement(statement: Element): void {
    this.openStatement(statement);
    // The summary of a statement in pages covers them all.
    if (
      !first(statement, 'StmtPgntn/PgNb') ||
      (first(statement, 'StmtPgntn/PgNb') === '1' && first(statement, 'StmtPgntn/LastPgInd') === 'true')
    )
      this.checkSummary(statement);
    this.ledger.close(this.balances.get('CLBD') ?? this.balances.get('ITBD closing'));
    this.isOpen = false;
    this.balances = new Map();
    this.counts = { credits: 0, debits: 0, credited: new Sum(), debited: new Sum() };
  }
}

export function readCamt053(text: AsyncIterable<string>, ledger: Ledger): AsyncGenerator<void, void> {
  return readXml(text, ledger.name, new CamtReader(ledger));
}
