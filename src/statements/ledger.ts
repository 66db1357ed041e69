import { Refusal } from '../base/errors.js';
import { data, type Message, message, setting } from '../base/message.js';
import { CurrencySums, formatAmount, isZero, Sum } from '../money/amount.js';
import { CURRENCY_CODE } from '../money/currency.js';
import { bareAccount, noSuchAccount } from './accounts.js';
import { BalanceChain, type Link } from './balance-chain.js';
import { type Entry, lineOf, type Money } from './entry.js';
import type { BankFormat } from './formats/bank-formats.js';
import { Grounds } from './grounds.js';
import { contentOf, identityOf } from './identity.js';
import { IgnoredKinds } from './ignored-kinds.js';
import { OpenStatement, type Versions } from './open-statement.js';
import type { ReadOptions } from './options.js';
import { MOST_LINES_COMPARED, Repeats } from './repeats.js';
import {
  type Batch,
  type Findings,
  MOST_FAULTS,
  type Section,
  type StatedPeriod,
  type StatementLine,
} from './statement.js';

const MOST_SECTIONS = 100_000;

export interface LedgerFile {
  /** As messages give it. */
  name: string;
  /** Its name within a zip. */
  member?: string;
  format: BankFormat;
  /** Whether another file has this line too. `isKnown` if it is already known to repeat one. */
  isRepeat?: (line: StatementLine, isKnown: boolean) => boolean;
}

export interface StatementHeader extends Pick<Section, 'number' | 'period'> {
  account: string;
  /** The statement's number or name, or empty. */
  id: string;
  date?: string;
  opening?: Money;
  /** It replaces whatever else has this account and id. */
  isCorrection?: boolean;
}

/** What the bank formats have in common: statements of accounts, whose entries must lead from one balance to the next. */
export class Ledger {
  readonly grounds = new Grounds();
  private file: LedgerFile = { name: '', format: 'camt053' };
  private batch: Batch = { lines: [], rejected: [] };
  private readonly net = new CurrencySums();
  private readonly found: Omit<Findings, 'net' | 'totals' | 'ignored'> = {
    entries: 0,
    notBooked: 0,
    balanced: null,
    faults: [],
    sections: [],
  };
  private readonly accounts = new Set<string>();
  private readonly chain = new BalanceChain();
  private readonly repeats = new Repeats();
  private readonly versions = new Map<string, Versions>();
  /** For each account and id, whether that statement is a correction. */
  private readonly corrections = new Map<string, boolean>();
  private readonly ignored: IgnoredKinds;
  private number = 0;
  private opened = 0;
  private current?: OpenStatement;
  /** True within a statement of an account that was not asked for. */
  private isSkipping = false;

  constructor(private readonly options: Pick<ReadOptions, 'account' | 'currency' | 'ignoreKinds'>) {
    this.ignored = new IgnoredKinds(options.ignoreKinds);
  }

  get name(): string {
    return this.file.name;
  }

  get defaultCurrency(): string | undefined {
    return this.options.currency;
  }

  /** `begin` gives the reader that fills this ledger, pausing after each piece of the file. A zip's files share a ledger. */
  async *read(file: LedgerFile, begin: () => AsyncGenerator<void, void>): AsyncGenerator<Batch, void> {
    const openedBefore = this.opened;
    this.file = file;
    const steps = begin();
    try {
      while (!(await steps.next()).done) yield this.take();
    } finally {
      await steps.return();
    }
    if (this.opened === openedBefore)
      throw new Refusal('bad-file', `${file.name} holds no statement; fetch it again`, { file: file.name });
    yield this.take();
  }

  /** Makes the checks that need every file to have been read. `name` is that of the file or the zip. */
  end(name: string): void {
    if (this.accounts.size > 0 && this.found.sections.length === 0) throw noSuchAccount(name, this.accounts);
    const { compared, gaps } = this.chain.check();
    if (compared > 0) this.grounds.check('Each statement opens where the one before it closed.', gaps.length === 0);
    for (const { before, after } of gaps) {
      const elsewhere = before.place.member === after.place.member ? '' : `, in ${before.place.member},`;
      this.faultAt(
        after.place,
        message`the statement opens at ${data(after.opening ?? '')}, but the one before it${elsewhere} closed at ${data(before.closing ?? '')}`,
      );
    }
  }

  findings(): Findings {
    return { ...this.found, ignored: this.ignored.found, totals: this.net.totals(), net: this.net.totals() };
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
    if (!this.isSkipping) this.faultAt({ member: this.file.member, line }, finding);
  }

  /** Records a check of the file against its own figures: `claim` is proved unless one finds a `fault`. */
  check(line: number, claim: string, fault: Message | undefined): void {
    if (this.isSkipping) return;
    this.grounds.check(claim, !fault);
    if (fault) this.fault(line, fault);
  }

  /** Records by how much a balance is `off` from the one before it plus the entries between them. */
  checkBalance(line: number, off: Money): void {
    const amount = data(formatAmount(off.amount, off.currency));
    this.recordBalance(
      line,
      isZero(off.amount)
        ? undefined
        : message`the closing balance is off from opening + entries by ${amount} ${off.currency}`,
    );
  }

  open(line: number, header: StatementHeader): void {
    const { account: written, id, date = '', opening, isCorrection = false, number, period } = header;
    if (this.found.sections.length >= MOST_SECTIONS)
      throw this.refusal(line, `over ${MOST_SECTIONS} statements; split the file`);
    const account = bareAccount(written);
    this.opened += 1;
    this.accounts.add(account);
    this.isSkipping = this.options.account !== undefined && bareAccount(this.options.account) !== account;
    if (this.isSkipping) return;
    const section = {
      account,
      id,
      currency: opening?.currency,
      opening: opening && formatAmount(opening.amount, opening.currency),
    };
    this.refuseCorrected(line, section, isCorrection);
    const origin = { place: { member: this.file.member, line }, date };
    const about = { number, period, isInterim: !this.hasLastingIds || undefined };
    this.current = new OpenStatement({ ...section, ...about }, origin, id ? this.versionsOf(line, section) : undefined);
  }

  /** Adds a line of a booked entry. Call `countEntry` after the entry's last line. */
  add(entry: Entry): void {
    if (this.isSkipping) return;
    const { line, amount, currency } = entry;
    const statement = this.current;
    if (!statement) throw this.refusal(line, 'an entry stands outside any statement; fetch the file again');
    if (!CURRENCY_CODE.test(currency))
      throw this.refusal(
        line,
        message`${data(currency)} is not a currency code; fetch the file again, or set ${setting('currency')} if it names none`,
      );
    const { account } = statement.section;
    const read = lineOf(entry, account);
    const place = read.details?.references?.['bank'] ?? this.nextPlaceIn(statement);
    if (place) read.identity = identityOf(account, place, contentOf(read));
    const isInEarlierVersion = this.isInEarlierVersion(read, statement);
    const isRepeated = this.file.isRepeat?.(read, isInEarlierVersion) === true || isInEarlierVersion;
    statement.add(entry, isRepeated);
    if (isRepeated || this.ignored.leavesOut(read)) return;
    read.number = ++this.number;
    this.batch.lines.push(read);
    this.net.add(currency, amount);
  }

  countEntry(): void {
    if (this.current && !this.current.isLastLineRepeated) this.found.entries += 1;
  }

  countNotBooked(): void {
    if (this.counts(['not booked'])) this.found.notBooked += 1;
  }

  reject(line: number, reason: Message, content: string): void {
    if (this.counts(['unreadable', reason.render(), content]))
      this.batch.rejected.push({ line, number: ++this.number, reason, content: content.slice(0, 1000) });
  }

  /** For a format that names a statement's days only after it has begun. */
  statePeriod(period: StatedPeriod): void {
    const section = this.current?.section;
    if (section) section.period = { ...section.period, ...period };
  }

  /** An `isInterim` balance need not follow from the entries, as an intraday report may list only the latest. */
  close(closing?: Money, { isInterim = false } = {}): void {
    const statement = this.current;
    if (statement && isInterim && closing && !isZero(statement.differenceTo(closing.amount))) {
      statement.section.opening = undefined;
      this.record(statement, undefined);
    } else if (statement) this.record(statement, closing);
    this.current = undefined;
    this.isSkipping = false;
  }

  private take(): Batch {
    const { batch } = this;
    this.batch = { lines: [], rejected: [] };
    return batch;
  }

  private faultAt({ member, line }: Link['place'], finding: Message): void {
    if (this.found.faults.length < MOST_FAULTS)
      this.found.faults.push({ line, finding: member ? message`in ${member}, ${finding}` : finding });
  }

  private recordBalance(line: number, fault: Message | undefined): void {
    if (this.isSkipping) return;
    this.found.balanced = !fault && this.found.balanced !== false;
    this.check(line, 'The entries lead from each opening balance to its closing balance.', fault);
  }

  /** Lines that were already handed on cannot be taken back, so a correction cannot stand beside what it corrects. */
  private refuseCorrected(line: number, { account, id }: Section, isCorrection: boolean): void {
    const otherIsCorrection = this.corrections.get(`${account} ${id}`);
    if (otherIsCorrection !== undefined && (isCorrection || otherIsCorrection))
      throw this.refusal(
        line,
        message`account ${data(account)} has both a statement and its correction for ${data(id)}; ask the bank for the corrected statement alone`,
      );
    this.corrections.set(`${account} ${id}`, isCorrection);
  }

  private versionsOf(line: number, section: Section): Versions {
    const key = JSON.stringify(this.hasLastingIds ? section : { ...section, id: '' });
    if (!this.repeats.begin(key))
      throw this.refusal(
        line,
        message`statement ${data(section.id)} is there twice, and over ${MOST_LINES_COMPARED} lines are too many to compare; split the file`,
      );
    const versions = this.versions.get(key) ?? { total: new Sum(), closings: new Set() };
    this.versions.set(key, versions);
    return versions;
  }

  /** Each intraday report or notification has a new id, even if it repeats the entries of the one before it. */
  private get hasLastingIds(): boolean {
    return this.file.format !== 'camt052' && this.file.format !== 'camt054';
  }

  /** What names a line that has no id of its own. */
  private nextPlaceIn({ section: { id, opening }, lines }: OpenStatement): unknown[] | undefined {
    return id && this.hasLastingIds ? [id, opening, lines + 1] : undefined;
  }

  /** Whether a row that is no line is the wanted account's, and was not in an earlier version of its statement. */
  private counts(content: unknown[]): boolean {
    return !this.isSkipping && !(this.current?.versions && this.repeats.isRepeat(content));
  }

  /** Joined downloads may have a statement twice, and an update may repeat the entries of the one before it. */
  private isInEarlierVersion(line: StatementLine, statement: OpenStatement): boolean {
    const bankId = line.details?.references?.['bank'];
    if (!statement.versions || !this.repeats.isRepeat([bankId, contentOf(line), line.text, line.details?.party]))
      return false;
    if (bankId === undefined) statement.lookAlike ??= line.line;
    return bankId !== undefined || statement.section.opening !== undefined;
  }

  private record(statement: OpenStatement, balance: Money | undefined): void {
    const { section, origin, lookAlike } = statement;
    const currency = section.currency ?? balance?.currency;
    const closing = balance && formatAmount(balance.amount, balance.currency);
    if (section.opening !== undefined && balance) this.checkStatement(statement, balance);
    else {
      this.grounds.assume('No entry is missing from a statement that lacks an opening or a closing balance.');
      if (lookAlike !== undefined)
        this.fault(
          lookAlike,
          message`the entry looks like one in an earlier statement, and no id or balance tells whether it is the same`,
        );
    }
    if (statement.repeatedLines > 0) this.grounds.assume('An entry that two statements have is one, and counts once.');
    if (statement.contradictsEarlierVersion(closing))
      this.fault(
        origin.place.line,
        message`statement ${data(section.id)} is there twice, with different closing balances`,
      );
    const link = statement.close(closing);
    if (statement.isWhollyRepeated) return;
    this.found.sections.push({ ...section, currency, closing });
    this.chain.add(`${this.file.format} ${section.account} ${currency}`, link);
  }

  private checkStatement(statement: OpenStatement, closing: Money): void {
    const { line } = statement.origin.place;
    const other = statement.foreignCurrency(closing);
    if (!other) return this.checkBalance(line, { ...closing, amount: statement.differenceTo(closing.amount) });
    this.recordBalance(
      line,
      message`the statement opens in ${statement.section.currency ?? ''}, but has an entry or a closing balance in ${other}`,
    );
  }
}
