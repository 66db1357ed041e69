// What one line says about our rows: which it names, whom it comes from, and which add up to it. It is pure.
import { type Amount, inOneUnit, isZero, negate, sum } from '../../../money/amount.js';
import { isNearly, type Payer, payerKnownBy, rulesOut } from './customers.js';
import { type Item, type Money, OurRows } from './our-rows.js';
import { type Mention, References } from './references.js';

/** Of the rows under one reference, or of one customer. With more, sets of them are not searched. */
export const MOST_ROWS_SEARCHED = 12;
const MOST_IN_A_SET = 6;
const MOST_FITS = 5;
const MOST_NAMES_COMPARED = 50;

export interface Named extends Omit<Mention, 'references'> {
  /** The line may mean any of these. */
  rows: Item[];
}

/** `unknown` also where either side names nobody. */
export type PayerFinding = 'name' | 'account' | 'other' | 'unknown';

/** The numbers in a line's text that are its year or the one before, its amount, or pieces of an IBAN. */
function otherNumbersOf({ date, amount, text = '' }: Item): Set<string> {
  const year = Number(date.slice(0, 4));
  const ibans = text.match(/\b[A-Z]{2}\d\d(?: [A-Z\d]{4}){3,7}/gi) ?? [];
  return new Set([
    String(year),
    String(year - 1),
    ...(/\d+/.exec(amount) ?? []),
    ...ibans.flatMap((iban) => iban.match(/\d+/g) ?? []),
  ]);
}

export class LineEvidence {
  readonly payer: Payer;
  readonly named: Named[];
  private typos?: Named[];
  private forms?: Map<Item, Named['form']>;

  constructor(
    readonly ours: OurRows,
    readonly line: Item,
    customersOfAccount: string[] = [],
  ) {
    this.payer = payerKnownBy(line.party ? ours.customers.named(line.party) : [], customersOfAccount);
    this.named = this.withRows(this.mentionsOf(ours.references));
  }

  mentionsOf(references: References): Mention[] {
    return references.mentionsIn(this.line.text ?? '', otherNumbersOf(this.line));
  }

  /** How it names a row, at best. */
  formOf(row: Item): Named['form'] | undefined {
    this.forms ??= new Map(this.named.flatMap(({ form, rows }) => rows.map((one) => [one, form] as const)).reverse());
    return this.forms.get(row);
  }

  /** The open rows that it could settle, and would mention if two digits were swapped. */
  mistyped(form?: Named['form']): Item[] {
    this.typos ??= this.withRows(this.ours.references.mistypedIn(this.line.text ?? ''));
    const rows = new Set(this.typos.flatMap((one) => (!form || one.form === form ? one.rows : [])));
    return [...rows].filter((row) => !row.isMatched && this.couldSettle(row));
  }

  /** Each time that it names an open row beyond doubt: in full, or by its number if that is the payer's own. */
  get surelyNamed(): Item[][] {
    const openOnes = ({ form, rows }: Named): Item[] =>
      rows.filter((row) => !row.isMatched && (form === 'full' || this.isFromCustomerOf(row)));
    const ofForm = (wanted: Named['form']): Item[][] =>
      this.named
        .filter(({ form }) => form === wanted)
        .map(openOnes)
        .filter((rows) => rows.length > 0);
    const full = ofForm('full');
    return full.length ? full : ofForm('bare');
  }

  /** The customers whom it may come from. */
  get customers(): string[] {
    const { party } = this.line;
    const known = [...new Set([...this.payer.byName, ...this.payer.byAccount])];
    if (known.length > 0 || !party) return known;
    const alike = this.moneys.flatMap((money) => this.ours.withAmount(money, MOST_NAMES_COMPARED));
    return [...new Set(alike.flatMap((row) => row.party ?? []))].filter((customer) => isNearly(party, customer));
  }

  /** As it was settled, and as it was paid. */
  get moneys(): Money[] {
    return [this.line, ...(this.line.paid ? [this.line.paid] : [])];
  }

  payerOf({ party }: Item): PayerFinding {
    if (!party) return 'unknown';
    if (this.payer.byName.includes(party)) return 'name';
    if (this.payer.byAccount.includes(party)) return 'account';
    if (rulesOut(this.payer, party)) return 'other';
    return this.line.party && isNearly(this.line.party, party) ? 'name' : 'unknown';
  }

  isFromCustomerOf(row: Item): boolean {
    return ['name', 'account'].includes(this.payerOf(row));
  }

  /** Whether nothing speaks against the two, leaving their amounts aside. */
  couldSettle(row: Item): boolean {
    const { account, apart, isDispute } = this.line;
    return (
      !row.isClaimed &&
      row.isDispute === isDispute &&
      this.moneys.some(({ currency }) => currency === row.currency) &&
      (!account || !row.account || account === row.account) &&
      !row.apart?.some((decision) => apart?.includes(decision)) &&
      this.payerOf(row) !== 'other'
    );
  }

  /** What the line lacks of some rows' sum, which is negative if it is more. Undefined if they cannot be compared. */
  shortOf(rows: Item[]): Amount | undefined {
    const money = this.moneys.find(({ currency }) => rows.every((row) => row.currency === currency));
    const total = sum(rows.map(({ amount }) => amount));
    const lacking = money && sum([total, negate(money.amount)]);
    return lacking && (total.startsWith('-') ? negate(lacking) : lacking);
  }

  isSumOf(rows: Item[]): boolean {
    return isZero(this.shortOf(rows) ?? '1');
  }

  /** The first few sets among some rows that add up to the line, and that have a row of each list in `required`. */
  setsAmong(rows: Item[], required: Item[][]): Item[][] {
    const hasRequired = (set: Item[]): boolean => required.every((some) => some.some((row) => set.includes(row)));
    const fits: Item[][] = [];
    for (const { amount, currency } of this.moneys) {
      const own = rows.filter((row) => row.currency === currency && !isZero(row.amount));
      const [target = 0n, ...units] = inOneUnit([amount, ...own.map((row) => row.amount)]);
      const extend = (set: Item[], total: bigint, next: number): void => {
        if (set.length > 0 && total === target && hasRequired(set)) fits.push([...set]);
        for (
          let at = next;
          at < own.length && set.length < Math.max(MOST_IN_A_SET, required.length) && fits.length < MOST_FITS;
          at += 1
        ) {
          set.push(own[at] as Item);
          extend(set, total + (units[at] ?? 0n), at + 1);
          set.pop();
        }
      };
      extend([], 0n, 0);
    }
    return fits;
  }

  private withRows(mentions: Mention[]): Named[] {
    const rowsWith = (reference: string): Item[] => this.ours.withReference(reference, MOST_ROWS_SEARCHED + 1);
    return mentions.map(({ references, ...how }) => ({ ...how, rows: references.flatMap(rowsWith) }));
  }
}
