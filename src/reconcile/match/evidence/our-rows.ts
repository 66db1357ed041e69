// Our rows, indexed for the rules that take one line at a time. It is pure.
import { groupedBy } from '../../../base/grouped-by.js';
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

const moneyKey = ({ amount, currency }: Pick<Item, 'amount' | 'currency'>): string =>
  `${currency} ${formatAmount(amount, currency)}`;

export class OurRows {
  readonly references: References;
  readonly customers: Customers;
  private readonly byReference: Map<string, Item[]>;
  private readonly byCustomer: Map<string, Item[]>;
  private readonly byAmount: Map<string, Item[]>;
  private readonly byCustomerAndAmount = new Map<string, Map<string, Item[]>>();

  /** Takes the rows oldest first, and any customers who have none open. */
  constructor(rows: Item[], otherCustomers: string[] = []) {
    const unmatched = rows.filter(({ isMatched }) => !isMatched);
    this.byReference = groupedBy(
      [...unmatched, ...rows.filter(({ isMatched }) => isMatched)],
      ({ reference }) => reference,
    );
    this.byCustomer = groupedBy(
      unmatched.filter(({ party }) => party),
      ({ party = '' }) => party,
    );
    this.byAmount = groupedBy(unmatched, moneyKey);
    this.references = new References([...this.byReference.keys()]);
    this.customers = new Customers(new Set([...this.byCustomer.keys(), ...otherCustomers]));
  }

  /** The open ones first. */
  withReference(reference: string): Item[] {
    return this.byReference.get(reference) ?? [];
  }

  /** These three give only open rows, oldest first. */
  of(customer: string): Item[] {
    return this.byCustomer.get(customer) ?? [];
  }

  withAmount(money: Pick<Item, 'amount' | 'currency'>): Item[] {
    return this.byAmount.get(moneyKey(money)) ?? [];
  }

  ofWithAmount(customer: string, money: Pick<Item, 'amount' | 'currency'>): Item[] {
    const own = this.byCustomerAndAmount.get(customer) ?? groupedBy(this.of(customer), moneyKey);
    this.byCustomerAndAmount.set(customer, own);
    return own.get(moneyKey(money)) ?? [];
  }
}
