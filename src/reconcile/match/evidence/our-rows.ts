// Our rows, indexed for the rules that take one line at a time. It is pure.
import { PackedIndex, PackedList } from '../../../base/packed.js';
import type { CalendarDate } from '../../../calendar/dates.js';
import { type Amount, formatAmount } from '../../../money/amount.js';
import { Customers } from './customers.js';
import { References } from './references.js';

/** A row of either side. */
export interface Item {
  id: string;
  tag: string;
  date: CalendarDate;
  reference: string;
  amount: Amount;
  currency: string;
  /** Of a line: its reference, its other references and its text. */
  text?: string;
  paid?: { amount: Amount; currency: string };
  party?: string;
  partyAccount?: string;
  account?: string;
  apart?: number[];
  isDispute?: true;
  /** A weaker rule has matched it. */
  isMatched?: true;
  /** A stronger rule has several fits for it, or it is a duplicate, or for a cancelled payment. */
  isClaimed?: true;
  /** Of a row that is no longer open, where it is known. */
  settledOn?: CalendarDate;
}

export type Money = Pick<Item, 'amount' | 'currency'>;

const moneyKey = ({ amount, currency }: Money): string => `${currency} ${formatAmount(amount, currency)}`;

/** What a row is looked up by. It is false for a row that such a search leaves out. */
type KeyOf = (row: Item) => string | false | undefined;

const BY = {
  id: ({ id }) => id,
  openReference: ({ isMatched, reference }) => !isMatched && reference,
  matchedReference: ({ isMatched, reference }) => isMatched && reference,
  customer: ({ isMatched, party }) => !isMatched && party,
  amount: (row) => !row.isMatched && moneyKey(row),
  amountAndCustomer: (row) => !row.isMatched && row.party && `${moneyKey(row)} ${row.party}`,
} satisfies Record<string, KeyOf>;

export class OurRows {
  private readonly rows = new PackedList<Item>();
  /** A row is one object for as long as anything holds it, so that rows can be compared with `===`. */
  private readonly unpacked: (WeakRef<Item> | undefined)[] = [];
  private readonly indexes = new Map<KeyOf, PackedIndex>();
  private readonly customerNames: Set<string>;
  private recognisers?: { references: References; customers: Customers };

  /** Takes any customers who have no open row. */
  constructor(otherCustomers: string[] = []) {
    this.customerNames = new Set(otherCustomers);
  }

  /** Rows are added oldest first, and all before the first search. */
  add(rows: Item[]): this {
    for (const row of rows) {
      this.rows.push(row);
      this.unpacked.push(undefined);
      if (row.party && !row.isMatched) this.customerNames.add(row.party);
    }
    return this;
  }

  get size(): number {
    return this.rows.length;
  }

  get references(): References {
    return this.recognising().references;
  }

  get customers(): Customers {
    return this.recognising().customers;
  }

  withId(id: string): Item | undefined {
    return this.find(BY.id, id, 1)[0];
  }

  /** The open ones first. */
  withReference(reference: string, most: number): Item[] {
    const open = this.find(BY.openReference, reference, most);
    return [...open, ...this.find(BY.matchedReference, reference, most - open.length)];
  }

  /** These three give only open rows, oldest first. */
  of(customer: string, most: number): Item[] {
    return this.find(BY.customer, customer, most);
  }

  withAmount(money: Money, most: number): Item[] {
    return this.find(BY.amount, moneyKey(money), most);
  }

  ofWithAmount(customer: string, money: Money, most: number): Item[] {
    return this.find(BY.amountAndCustomer, `${moneyKey(money)} ${customer}`, most);
  }

  private recognising(): { references: References; customers: Customers } {
    return (this.recognisers ??= {
      references: new References(new Set(Array.from(this.rows, ({ reference }) => reference))),
      customers: new Customers(this.customerNames),
    });
  }

  /** An index is made when it is first needed. */
  private indexBy(keyOf: KeyOf): PackedIndex {
    const known = this.indexes.get(keyOf);
    if (known) return known;
    const index = new PackedIndex();
    for (let place = 0; place < this.rows.length; place += 1) {
      const key = keyOf(this.rows.at(place));
      if (key) index.add(key, place);
    }
    this.indexes.set(keyOf, index);
    return index;
  }

  private find(keyOf: KeyOf, key: string, most: number): Item[] {
    return this.indexBy(keyOf)
      .find(key, most)
      .map((place) => {
        const known = this.unpacked[place]?.deref();
        if (known) return known;
        const row = this.rows.at(place);
        this.unpacked[place] = new WeakRef(row);
        return row;
      });
  }
}
