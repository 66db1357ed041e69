// Turns an entry of any bank format into a `StatementLine`.
import { type Amount, isZero, negate } from '../../money/amount.js';
import { CURRENCY_CODE } from '../../money/currency.js';
import type { PaymentDetails } from '../details.js';
import { UNDECODED } from '../file.js';
import type { StatementLine } from '../statement.js';

const MAX_TEXT_LENGTH = 10_000;
const MAX_REFERENCE_LENGTH = 1000;
const MAX_NAME_LENGTH = 200;
const MAX_KIND_LENGTH = 100;
const NO_REFERENCE = /^(?:|NONREF|NOT ?PROVIDED|NOREF|EREF|KREF\+?|MARF|PREF|0+|-)$/i;

export interface Money {
  amount: Amount;
  currency: string;
}

/** A booked payment, as the reader of a bank format finds it. `amount` is what the account's balance moved by. */
export interface Entry
  extends
    Money,
    Pick<StatementLine, 'line' | 'date' | 'bookedOn' | 'text'>,
    Pick<PaymentDetails, 'valueDate' | 'entry' | 'kind' | 'fee' | 'party' | 'partyAccount'> {
  /** The amount that the payer sent, before any conversion. Its sign does not matter. */
  instructed?: Money;
  /** By name, the best first. The bank's own id for the entry goes under `bank`. */
  references: Record<string, string | undefined>;
}

/** Puts a text on one line and limits its length. XML may hold a carriage return that was written as an entity. */
function clean(value: string, maxLength: number): string {
  return value
    .replace(/[\s\0]+/g, ' ')
    .trim()
    .slice(0, maxLength)
    .toWellFormed();
}

function cleanName(value: string | undefined): string | undefined {
  const name = value && clean(value, MAX_NAME_LENGTH);
  return name && !/^NOT ?PROVIDED$/i.test(name) ? name : undefined;
}

function payersSide({ amount, instructed }: Entry): Pick<PaymentDetails, 'payerAmount' | 'payerCurrency'> {
  if (!instructed || isZero(instructed.amount) || !CURRENCY_CODE.test(instructed.currency)) return {};
  const isSignedAlike = instructed.amount.startsWith('-') === amount.startsWith('-');
  return {
    payerAmount: isSignedAlike ? instructed.amount : negate(instructed.amount),
    payerCurrency: instructed.currency,
  };
}

/** Tidies an entry's texts. It drops garbled references, and the placeholders that banks write for "no reference". */
export function lineOf(entry: Entry, account: string): StatementLine {
  const { line, amount, currency, date, text, valueDate, kind, fee } = entry;
  const references = Object.fromEntries(
    Object.entries(entry.references)
      .map(([name, value = '']): [string, string] => [name, clean(value, MAX_REFERENCE_LENGTH)])
      .filter(([, value]) => !NO_REFERENCE.test(value) && !value.includes(UNDECODED)),
  );
  return {
    line,
    reference: Object.values(references)[0] ?? '',
    amount,
    currency,
    date,
    bookedOn: entry.bookedOn,
    text: clean(text, MAX_TEXT_LENGTH),
    details: {
      account,
      kind: kind && clean(kind, MAX_KIND_LENGTH),
      valueDate,
      entry: entry.entry,
      fee,
      // A bank has either taken its fee out of the amount or books it apart, so it is never to be deducted again.
      net: fee && amount,
      ...payersSide(entry),
      party: cleanName(entry.party),
      partyAccount: cleanName(entry.partyAccount),
      references,
    },
  };
}
