// Checks that each payment leads from one running balance to the next, in whichever order the file lists them.
import { data, message } from '../../base/message.js';
import type { CalendarDate } from '../../calendar/dates.js';
import { type Amount, formatAmount, fromUnits } from '../../money/amount.js';
import { combined, emptyVerdict, record, type Verdict } from './verdict.js';

const SCALE = 18;
const MOST_CHAINS = 1000;
const MOST_LOOSE_ENDS = 10_000;

export interface Step {
  line: number;
  account?: string;
  currency: string;
  date: CalendarDate | null;
  moved: Amount;
  /** After the payment. Some banks give it only for a day's last. */
  balance?: Amount;
}

function best(verdicts: Verdict[]): Verdict {
  return verdicts.reduce((one, other) => (other.held - other.broken > one.held - one.broken ? other : one));
}

const POWERS_OF_TEN = Array.from({ length: SCALE + 1 }, (_, power) => 10n ** BigInt(power));

function unitsOf(amount: Amount): bigint {
  const dot = amount.indexOf('.');
  const fraction = dot < 0 ? '' : amount.slice(dot + 1, dot + 1 + SCALE);
  return BigInt(dot < 0 ? amount : amount.slice(0, dot) + fraction) * (POWERS_OF_TEN[SCALE - fraction.length] ?? 1n);
}

/** The balances of one account in one currency. */
class Chain {
  private readonly oldestFirst = emptyVerdict();
  private readonly newestFirst = emptyVerdict();
  /** The last balance, what its own payment moved, and what the payments listed since have moved. */
  private last: { balance: bigint; moved: bigint; movedSince: bigint } | undefined;
  private dates: { first?: string; last?: string; earliest?: string; latest?: string } = {};
  /**
   * Some banks list a day's payments in another order than they booked them. Each payment leaves one balance and
   * reaches another, so in a whole chain these cancel out, but for the first and the last.
   */
  private looseEnds: Map<bigint, { count: number; date: string | null }> | undefined = new Map();

  add(step: Step): void {
    const { line, currency, date } = step;
    const [moved, last] = [unitsOf(step.moved), this.last];
    if (date) this.noteDate(date);
    if (step.balance === undefined) {
      if (last) last.movedSince += moved;
      this.looseEnds = undefined;
      return;
    }
    const balance = unitsOf(step.balance);
    const check = (verdict: Verdict, change: bigint, payments: bigint): void =>
      record(verdict, change === payments, () => {
        const shown = (units: bigint): string => formatAmount(fromUnits(units, SCALE), currency);
        const finding = message`the running balance moves by ${data(shown(change))} ${currency}, but the payments by ${data(shown(payments))}`;
        return { line, finding, isMirrored: change === -payments };
      });
    // A step in which nothing moves would hold for any column that stays the same.
    if (last && (balance !== last.balance || moved !== 0n || last.moved !== 0n || last.movedSince !== 0n)) {
      check(this.oldestFirst, balance - last.balance, last.movedSince + moved);
      check(this.newestFirst, last.balance - balance, last.moved + last.movedSince);
    }
    this.last = { balance, moved, movedSince: 0n };
    this.tie(balance - moved, -1, date);
    this.tie(balance, 1, date);
  }

  verdict(): Verdict {
    const { first = '', last = '' } = this.dates;
    const orders = [first <= last && this.oldestFirst, first >= last && this.newestFirst];
    const inOrder = best(orders.filter((order) => order !== false));
    return inOrder.broken && this.isWhole() ? { ...emptyVerdict(), held: inOrder.held + inOrder.broken } : inOrder;
  }

  private noteDate(date: string): void {
    const { dates } = this;
    dates.first ??= date;
    dates.last = date;
    if (!dates.earliest || date < dates.earliest) dates.earliest = date;
    if (!dates.latest || date > dates.latest) dates.latest = date;
  }

  private tie(balance: bigint, change: number, date: string | null): void {
    const ends = this.looseEnds;
    if (!ends) return;
    const count = (ends.get(balance)?.count ?? 0) + change;
    if (count === 0) ends.delete(balance);
    else ends.set(balance, { count, date });
    if (ends.size > MOST_LOOSE_ENDS) this.looseEnds = undefined;
  }

  private isWhole(): boolean {
    const [start, end, ...others] = [...(this.looseEnds?.values() ?? [])].sort((one, other) => one.count - other.count);
    if (!this.looseEnds || others.length) return false;
    if (!start || !end) return true;
    // Equal payments also form a chain with every sign turned round, but that one runs against the dates.
    const runsBackwards = start.date === this.dates.latest && end.date === this.dates.earliest;
    return end.count === 1 && !(runsBackwards && start.date !== end.date);
  }
}

export class RunningBalances {
  private readonly byCurrency = new Map<string, Chain>();
  /** A column called Account may be the file's own or the other party's, so the balances are followed both ways. */
  private readonly byAccount = new Map<string, Chain>();

  add(step: Step): void {
    chainIn(this.byCurrency, step.currency)?.add(step);
    if (step.account) chainIn(this.byAccount, `${step.currency} ${step.account}`)?.add(step);
  }

  verdict(): Verdict {
    const [whole, split] = [this.byCurrency, this.byAccount].map((chains) =>
      combined([...chains.values()].map((chain) => chain.verdict())),
    ) as [Verdict, Verdict];
    // Split finely enough, a broken chain has no link left to break.
    return split.held > 0 ? best([whole, split]) : whole;
  }
}

function chainIn(chains: Map<string, Chain>, key: string): Chain | undefined {
  if (!chains.has(key) && chains.size < MOST_CHAINS) chains.set(key, new Chain());
  return chains.get(key);
}
