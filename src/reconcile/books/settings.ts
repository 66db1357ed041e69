// The settings that concern the books: contracts, limits and ledger accounts.
import { z } from 'zod';
import { aFunction } from '../../base/validate.js';
import type { Amount } from '../../money/amount.js';
import { currencyCode } from '../../statements/options.js';

const unsigned = z.string("must be text such as '500.00'").regex(/^\d+(?:\.\d+)?$/, "must be such as '500.00'");
const signed = z.string("must be text such as '1000.00'").regex(/^-?\d+(?:\.\d+)?$/, "must be such as '1000.00'");

/** The books before the first day, for the balance proof. */
export const openingBalance = z.record(currencyCode, signed).optional();

/** A line that states a fee. */
export interface ChargedLine {
  reference: string;
  /** The gross. Money in is positive. */
  amount: Amount;
  currency: string;
  fee: Amount;
  /** The business day. */
  date: string;
  kind?: string;
  text?: string;
  account?: string;
  party?: string;
  payerAmount?: Amount;
  payerCurrency?: string;
}

/** Gives the most that a line may cost, or nothing if the contract does not say. */
export type FeeFunction = (line: ChargedLine) => Amount | null | undefined;

export const agreedFee = signed.nullish();

export const feeContract = z
  .union(
    [
      z.strictObject({ percent: unsigned.default('0'), fixed: z.record(currencyCode, unsigned).default({}) }),
      aFunction<FeeFunction>(),
    ],
    "must be such as { percent: '1.5', fixed: { EUR: '0.25' } }, or a function",
  )
  .optional();

/** A write-off or a booked difference above the limit of its currency needs a second person, and so does a close. */
export const approval = z.strictObject({ above: z.record(currencyCode, unsigned).default({}) }).optional();

/** Two spaces would end the name in hledger's format, and a bracket or a mark at its start means something there. */
const account = z
  .string("must be text such as '1200'")
  .max(200)
  .regex(/^[\p{L}\p{N}](?: ?[^\s;\p{Cc}])*$/u, "must be an account's number or name, such as '1200' or 'assets:bank'");

export const ledger = z
  .strictObject({
    ours: account.default('assets:receivable'),
    theirs: account.default('assets:clearing'),
    fee: account.default('expenses:fees'),
    fx: account.default('expenses:exchange'),
    discount: account.default('expenses:discounts'),
    rounding: account.default('expenses:rounding'),
    writeOff: account.default('expenses:write-offs'),
  })
  .prefault({});

export type Ledger = z.output<typeof ledger>;
