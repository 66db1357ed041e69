// Which column plays which role, as far as settings and names tell.
import { data, listOf, type Message, message, setting } from '../../base/message.js';
import type { ColumnRole, ReadOptions } from '../options.js';
import { splitColumnName, USUAL_NAMES, VAGUE_AMOUNT_NAMES } from './column-names.js';
import { plain } from './words.js';
import { NoTable } from './refusals.js';

export const ROLES = Object.keys(USUAL_NAMES) as ColumnRole[];
/** These may share a column with another role, as when the amount to match is the net. */
const SHARING_ROLES: ColumnRole[] = ['net', 'id', 'group', 'payout', 'party'];
const MOST_COLUMNS_NAMED = 30;

/** Places, counting from 0. */
export type Columns = Partial<Record<ColumnRole, number>>;
export type GivenColumns = ReadOptions['columns'];

/** A header's names in the forms in which they are compared. */
export class Names {
  readonly plain: string[];
  readonly bases: string[][];
  /** By the whole name, and then by the name without its currency. */
  private readonly placesByName: Map<string, number[]>[];

  constructor(readonly written: string[]) {
    this.plain = written.map(plain);
    this.bases = written.map((name) => splitColumnName(name).bases);
    this.placesByName = [this.plain.map((name) => [name]), this.bases].map((spellings) => {
      const places = new Map<string, number[]>();
      for (const [place, names] of spellings.entries())
        for (const name of new Set(names))
          if (name)
            places
              .set(name, places.get(name) ?? [])
              .get(name)
              ?.push(place);
      return places;
    });
  }

  where(test: (place: number) => boolean): number[] {
    return [...this.written.keys()].filter(test);
  }

  /** The columns that a setting may mean. Punctuation counts only where it tells two names apart. */
  given(wanted: string | number): number[] {
    if (typeof wanted === 'number') return wanted <= this.written.length ? [wanted - 1] : [];
    const exact = this.where((place) => this.written[place] === wanted);
    return exact.length ? exact : this.where((place) => this.plain[place] === plain(wanted));
  }

  /** The columns that have the best usual name of a role. */
  usual(role: ColumnRole, taken: number[] = []): number[] {
    for (const places of this.placesByName)
      for (const usual of USUAL_NAMES[role]) {
        const found = places.get(usual)?.filter((place) => !taken.includes(place));
        if (found?.length) return found;
      }
    return [];
  }

  /** For a message. The line may prove to be a payment, so the names count as data. */
  get listed(): Message {
    return listOf(this.written.slice(0, MOST_COLUMNS_NAMED).map((name) => data(name)));
  }

  /** A column as a setting can name it: by position, if its name is missing or not its own. */
  settingFor(place: number): string | number {
    const name = this.written[place] ?? '';
    return plain(name) && !/^\d+$|^false$/.test(name) && this.given(name).length === 1 ? name : place + 1;
  }

  /** A column as a message names it. */
  describe(place: number): Message {
    const name = this.settingFor(place);
    return typeof name === 'number' ? message`column ${name}` : message`column ${data(name)}`;
  }
}

export function givenColumns(names: Names, named: GivenColumns): Columns {
  const places = ROLES.map((role) => [role, named[role] ? names.given(named[role])[0] : undefined] as const);
  return Object.fromEntries(places.filter(([, place]) => place !== undefined));
}

/** Has the amount as well as debit and credit where the header has all three, for the rows to decide between. */
export function columnsOf(names: Names, named: GivenColumns): Columns {
  const columns = givenColumns(names, named);
  const taken = Object.values(columns);
  for (const role of ROLES.filter((one) => named[one] === undefined)) {
    const [place] = names.usual(role, SHARING_ROLES.includes(role) ? [] : taken);
    if (place !== undefined) columns[role] = place;
  }
  const hasBothSides = columns.debit !== undefined && columns.credit !== undefined;
  const isVague = VAGUE_AMOUNT_NAMES.includes(names.plain[columns.amount ?? -1] ?? '');
  if (!named.amount && (named.debit || named.credit || (hasBothSides && isVague))) delete columns.amount;
  // One side alone is more likely half of a pair whose other name is unknown, and would lose every other payment.
  if (named.amount || !(hasBothSides || named.debit || named.credit)) {
    delete columns.debit;
    delete columns.credit;
  }
  if (columns.amount === undefined) delete columns.direction;
  return columns;
}

export function moneyColumns({ amount, debit, credit }: Columns): number[] {
  return [amount, debit, credit].filter((place) => place !== undefined);
}

/** Refuses a setting that names no column, or two. */
export function checkGivenColumns(names: Names, named: GivenColumns, where: { file: string; line: number }): void {
  for (const role of ROLES) {
    const wanted = named[role];
    const found = wanted ? names.given(wanted) : [0];
    if (found.length === 1) continue;
    const finding = found.length
      ? message`which ${found.length} columns are called; give its position instead, ${found.map((place) => place + 1).join(' or ')}`
      : typeof wanted === 'number'
        ? `but there are ${names.written.length} columns`
        : message`but the columns are ${names.listed}`;
    throw new NoTable(
      'bad-file',
      message`${where.file} line ${where.line}: ${setting(`columns.${role}`)} names "${String(wanted)}", ${finding}`,
      where,
    );
  }
}
