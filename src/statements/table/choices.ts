// The ways in which a table could be read, where names and settings leave a choice.
import { type Amount, isZero, magnitude, negate, sum } from '../../money/amount.js';
import type { ReadOptions } from '../options.js';
import { cellAt, looksLikeDate, valuesIn } from './cells.js';
import { type Columns, moneyColumns } from './columns.js';
import { areExclusive, hasNegatives, type Layout } from './layout.js';
import type { CsvRecord } from './records.js';
import type { Sheet } from './sheet.js';
import { type DecimalMark, readAmount } from './spelled-amounts.js';
import { wordColumns } from './unassigned-columns.js';
import {
  CREDIT_WORDS,
  DEBIT_WORDS,
  NOT_BOOKED_WORDS,
  OUTGOING_KINDS,
  USUAL_DIRECTIONS,
  USUAL_STATUSES,
  vocabulary,
  wordOf,
} from './words.js';

const ROWS_LOOKED_AT = 100;
const MOST_FIGURE_COLUMNS = 20;
/** Each unknown word doubles the choices. */
const MOST_UNKNOWN_WORDS = 4;

/** One answer to one question, as a change to the layout. */
export interface Choice extends Partial<Layout> {
  /** It goes against what a name or a word says, so it is taken only if the figures hold in no other way. */
  isLastResort?: boolean;
}

export function withChoice(layout: Layout, { isLastResort: _, ...choice }: Choice): Layout {
  const columns = Object.entries({ ...layout.columns, ...choice.columns }).filter(([, place]) => place !== undefined);
  return { ...layout, ...choice, columns: Object.fromEntries(columns) };
}

/** Splitting some words into debits and credits must not contradict a word that is known. */
function respectsKnownWords([debit, credit]: [string[], string[]]): boolean {
  return !debit.some((word) => CREDIT_WORDS.has(wordOf(word))) && !credit.some((word) => DEBIT_WORDS.has(wordOf(word)));
}

/** Every way to split some words in two. */
function splits(words: string[]): [string[], string[]][] {
  return Array.from({ length: 2 ** words.length }, (_, bits) => [
    words.filter((__, at) => !(bits & (1 << at))),
    words.filter((__, at) => bits & (1 << at)),
  ]);
}

export class Choices {
  /** The columns that hold figures, with each row's, in a form that can be compared as text. */
  private readonly figures = new Map<number, (string | undefined)[]>();
  private readonly rows: CsvRecord[];
  private readonly wordColumns: number[];
  private readonly balanceColumns: Map<number, number[]>;

  constructor(
    private readonly sheet: Sheet,
    private readonly proposed: Layout,
    private readonly options: ReadOptions,
    mark: DecimalMark,
  ) {
    this.rows = sheet.sample.slice(0, ROWS_LOOKED_AT);
    const { amount, debit, credit, balance, fee, net, tax, payerAmount, ...others } = proposed.columns;
    for (const place of sheet.names.written.keys()) {
      if (Object.values(others).includes(place) || place === proposed.datedBy) continue;
      const cells = this.rows.map((record) => cellAt(record, place));
      const amounts = cells.map((cell) => (looksLikeDate(cell) ? undefined : readAmount(cell, mark)));
      const count = amounts.filter((one) => one && !isZero(one)).length;
      const words = cells.filter((cell, row) => cell.length > 1 && !amounts[row]).length;
      if (count > words && this.figures.size < MOST_FIGURE_COLUMNS) this.figures.set(place, amounts);
    }
    this.wordColumns = wordColumns(sheet, proposed).filter((place) => !this.figures.has(place));
    this.balanceColumns = this.findBalances();
  }

  /** Whether any column could be a running balance or a net. */
  get hasEvidenceInColumns(): boolean {
    const { balance, fee } = this.proposed.columns;
    return balance !== undefined || this.balanceColumns.size > 0 || (fee !== undefined && this.figures.size > 2);
  }

  /** Which columns hold the money. If no name says so, those by which another column rises and falls. */
  money(): Choice[] {
    const { columns, rivals } = this.proposed;
    const choice = (chosen: Columns): Choice => ({
      columns: { amount: undefined, debit: undefined, credit: undefined, ...chosen },
      rivals: [],
    });
    const { amount, debit, credit } = columns;
    const named = moneyColumns(columns);
    const singles = named.length ? rivals : [...new Set([...this.balanceColumns.values()].flat())];
    const others = named.length ? rivals : this.unused(this.proposed);
    const pairs = singles.flatMap((one) =>
      others
        .filter((other) => other !== one && areExclusive(this.rows, one, other))
        .flatMap((other) => [`${one} ${other}`, `${other} ${one}`]),
    );
    return [
      ...(named.length ? [choice({ amount, debit, credit })] : []),
      ...singles.map((place) => choice({ amount: place })),
      // On a day of nothing but debits, the column of credits is empty.
      ...(named.length ? [] : singles.filter((place) => !hasNegatives(this.rows, place))).map((debit) =>
        choice({ debit }),
      ),
      ...[...new Set(pairs)]
        .map((pair) => pair.split(' ').map(Number))
        .map(([out, into]) => choice({ debit: out, credit: into })),
    ];
  }

  /** The other questions, by name, given the columns of the money. */
  questionsOf(layout: Layout): Record<string, Choice[]> {
    return {
      balance: this.balance(layout),
      direction: this.direction(layout),
      debitSign: this.sign(layout, 'debit'),
      creditSign: this.sign(layout, 'credit'),
      fee: this.fee(layout),
      status: this.status(layout),
      details: this.details(layout),
    };
  }

  private unused({ columns }: Layout): number[] {
    const { tax, payerAmount, ...inUse } = columns;
    return [...this.figures.keys()].filter((place) => !Object.values(inUse).includes(place));
  }

  /** Each column that moves, from row to row, by what other columns hold, with those columns. Signs do not count yet. */
  private findBalances(): Map<number, number[]> {
    const size = (amount: string | undefined): string =>
      magnitude(amount ?? '0').replace(/\.0*$|(\.\d*[1-9])0+$/, '$1');
    const sizes = new Map([...this.figures].map(([place, amounts]) => [place, amounts.map(size)]));
    const found = new Map<number, number[]>();
    for (const [place, balances] of this.figures) {
      const filled = [...balances.keys()].filter((row) => balances[row]);
      const steps = filled.slice(1).map((row, index) => {
        const rows = [filled[index] ?? 0, row] as const;
        return { rows, change: size(sum([balances[row] ?? '0', negate(balances[rows[0]] ?? '0')])) };
      });
      const changesBy = (amounts: string[]): string[] =>
        steps.flatMap(({ rows, change }) =>
          change !== '0' && rows.some((row) => amounts[row] === change) ? [change] : [],
        );
      const movers = [...sizes].filter(([other, amounts]) => other !== place && changesBy(amounts).length > 0);
      const explained = new Set(movers.flatMap(([, amounts]) => changesBy(amounts)));
      // A column that counts the rows rises by a quantity of one, so a balance must move by different amounts.
      const isNamed = place === this.proposed.columns.balance;
      if (explained.size >= (isNamed ? 1 : 2))
        found.set(
          place,
          movers.map(([other]) => other),
        );
    }
    return found;
  }

  private balance(layout: Layout): Choice[] {
    if (layout.columns.balance !== undefined || layout.ruledOut.includes('balance')) return [{}];
    const places = [...this.balanceColumns.keys()].filter((place) => this.unused(layout).includes(place));
    return [{}, ...places.map((balance) => ({ columns: { balance } }))];
  }

  /** Rows without a balance, between rows that have one, are a day's earlier payments or else details of a payment. */
  private details({ columns, balanceOnEveryRow }: Layout): Choice[] {
    const pattern = this.sheet.sample
      .filter((record) => moneyColumns(columns).some((place) => /[1-9]/.test(cellAt(record, place))))
      .map((record) => (cellAt(record, columns.balance) ? 'b' : '-'));
    const hasGaps = /b-+b/.test(pattern.join(''));
    return hasGaps && balanceOnEveryRow === undefined ? [{}, { balanceOnEveryRow: true, isLastResort: true }] : [{}];
  }

  private wordsIn(layout: Layout, place: number): string[] {
    const hasMoney = (record: CsvRecord): boolean =>
      moneyColumns(layout.columns).some((at) => /\d/.test(cellAt(record, at)));
    return valuesIn(this.sheet.sample.filter(hasMoney), place, 30);
  }

  private direction(layout: Layout): Choice[] {
    const { amount, direction } = layout.columns;
    const { directions: own } = this.options;
    const sideOf = vocabulary(USUAL_DIRECTIONS, own);
    if (direction !== undefined) {
      const unknown = this.wordsIn(layout, direction).filter((word) => !sideOf(word));
      if (unknown.length === 0 || unknown.length > MOST_UNKNOWN_WORDS) return [{}];
      return splits(unknown).map(([debit, credit]) => ({
        directions: { debit: [...(own?.debit ?? []), ...debit], credit: [...(own?.credit ?? []), ...credit] },
      }));
    }
    const none: Choice = {};
    if (amount === undefined || layout.ruledOut.includes('direction') || hasNegatives(this.sheet.sample, amount))
      return [none];
    const byColumn = this.wordColumns.flatMap((place) => {
      const words = this.wordsIn(layout, place);
      const isOut = (word: string): boolean => DEBIT_WORDS.has(wordOf(word)) || OUTGOING_KINDS.has(wordOf(word));
      const byMeaning: [string[], string[]] = [words.filter(isOut), words.filter((word) => !isOut(word))];
      // A column with one unknown word, or with another in every row, would fit any signs at all.
      const isTelling = words.length > 1 && words.length <= MOST_UNKNOWN_WORDS && words.length < this.rows.length;
      // With more words than can be split, one that is not known must at least be seen twice: the oldest row is never checked.
      const isSeenTwice = (word: string): boolean =>
        this.sheet.sample.filter((record) => cellAt(record, place) === word).length > 1;
      const isSafe = byMeaning[1].every((word) => CREDIT_WORDS.has(wordOf(word)) || isSeenTwice(word));
      return [...(isSafe ? [byMeaning] : []), ...(isTelling ? splits(words).filter(respectsKnownWords) : [])]
        .filter(([debit]) => debit.length > 0)
        .map(([debit, credit]) => ({ columns: { direction: place }, directions: { debit, credit } }));
    });
    return [none, ...byColumn];
  }

  private sign(layout: Layout, side: 'debit' | 'credit'): Choice[] {
    const { amount, direction, balance } = layout.columns;
    const setting = `${side}Sign` as const;
    const { sample } = this.sheet;
    if (layout[setting]) return [{}];
    if (amount === undefined || direction !== undefined)
      return hasNegatives(sample, amount ?? layout.columns[side])
        ? [{ [setting]: 'plus' }, { [setting]: 'minus' }]
        : [{}];
    // A positive balance that runs against the amounts may be what is owed on a card. A negative one cannot be.
    const balances = (this.figures.get(balance ?? -1) ?? []).filter((one) => one && !isZero(one));
    const isDebt = side === 'credit' && balances.length > 0 && balances.every((one) => one?.startsWith('-'));
    return isDebt ? [{}, { creditSign: 'minus', isLastResort: true }] : [{}];
  }

  private fee(layout: Layout): Choice[] {
    const { amount, fee, net } = layout.columns;
    const unused = this.unused(layout);
    if (net !== undefined && net !== amount)
      return this.options.columns.net ? [{}] : [{}, { columns: { net: undefined }, isLastResort: true }];
    if (layout.feeEffect) return [{}];
    const moneyIn = (row: number): Amount =>
      sum(moneyColumns(layout.columns).map((at) => this.figures.get(at)?.[row] ?? '0'));
    const mostly = (place: number, test: (figure: Amount, money: Amount) => boolean): boolean => {
      const filled = [...(this.figures.get(place) ?? []).entries()].filter(([, one]) => one && !isZero(one));
      return filled.filter(([row, one = '0']) => test(one, moneyIn(row))).length > filled.length / 2;
    };
    const isBelow = (one: Amount, other: Amount): boolean => sum([one, negate(other)]).startsWith('-');
    // A column that repeats the amount would cancel it as a fee, and one above the amount is what a customer paid.
    const isSmall = (place: number): boolean =>
      mostly(place, (one, money) => isBelow(magnitude(one), magnitude(money)));
    const isNoMore = (place: number): boolean => mostly(place, (one, money) => !isBelow(money, one));
    if (fee === undefined) {
      const effects = (place: number): Choice[] =>
        (['subtract', 'add'] as const).map((feeEffect) => ({ columns: { fee: place }, feeEffect, isLastResort: true }));
      return [{}, ...(layout.ruledOut.includes('fee') ? [] : unused.filter(isSmall).flatMap(effects))];
    }
    if (!this.sheet.sample.some((record) => /[1-9]/.test(cellAt(record, fee)))) return [{}];
    const nets = amount === undefined || layout.ruledOut.includes('net') ? [] : unused.filter(isNoMore);
    return [
      ...nets.map((place) => ({ columns: { net: place } })),
      ...(['subtract', 'add', 'none'] as const).map((feeEffect) => ({ feeEffect })),
    ];
  }

  private status(layout: Layout): Choice[] {
    const { status } = layout.columns;
    const { statuses: own } = this.options;
    if (status === undefined) {
      const places = layout.ruledOut.includes('status') ? [] : this.wordColumns;
      const byColumn = places.flatMap((place): Choice[] => {
        const words = this.wordsIn(layout, place);
        const booked = words.filter((word) => !NOT_BOOKED_WORDS.has(wordOf(word)));
        return booked.length < words.length ? [{ columns: { status: place }, statuses: { booked } }] : [];
      });
      return [{}, ...byColumn];
    }
    const [meaningOf, ownMeaningOf] = [vocabulary(USUAL_STATUSES, own), vocabulary({ booked: [], notBooked: [] }, own)];
    const words = this.wordsIn(layout, status).filter((word) => !ownMeaningOf(word));
    const saysBooked = words.some((word) => word && meaningOf(word) === 'booked');
    const unknown = words.filter((word) => !meaningOf(word) || (word === '' && saysBooked));
    const choice = (booked: string[], notBooked: string[]): Choice =>
      booked.length + notBooked.length === 0
        ? {}
        : {
            statuses: {
              booked: [...(own?.booked ?? []), ...booked],
              notBooked: [...(own?.notBooked ?? []), ...notBooked],
            },
          };
    const ways = unknown.length > MOST_UNKNOWN_WORDS ? [[unknown, []] as [string[], string[]]] : splits(unknown);
    const leftOut = words.filter((word) => meaningOf(word) === 'notBooked');
    return ways.flatMap(([booked, notBooked]) => [
      choice(booked, notBooked),
      ...leftOut.map((word) => ({ ...choice([...booked, word], notBooked), isLastResort: true })),
    ]);
  }
}
