import { z } from 'zod';
import { CURRENCY_CODE } from '../money/currency.js';
import { encodingLabel } from './encoding.js';
import { BANK_FORMATS } from './formats/bank-formats.js';
import { PROCESSORS } from './formats/processors.js';
import type { Format } from './table/format.js';

export const currencyCode = z.string().toUpperCase().regex(CURRENCY_CODE, 'must be a currency code such as EUR');

export const rejectLimit = z.int().min(0).max(100_000).default(100);

const columnName = z
  .union([z.string().trim().min(1), z.int().min(1), z.literal(false)], 'must be a name, a position from 1, or false')
  .optional();
const sign = z.enum(['plus', 'minus']).optional();
const words = z.array(z.string()).optional();

const FORMAT_NAMES = [...BANK_FORMATS, 'csv', ...PROCESSORS.map(({ name }) => name)];
const format = z.union(
  [
    z
      .string()
      .toLowerCase()
      .refine((name) => FORMAT_NAMES.includes(name)),
    z.custom<Format>((value) => Array.isArray((value as Partial<Format> | null)?.layouts)),
  ],
  `must be one of ${FORMAT_NAMES.join(', ')}, or come from defineFormat`,
);

export const readOptions = z.strictObject({
  /** Header names or positions from 1, for columns that do not have a usual one. `false` ignores a column that does. */
  columns: z
    .strictObject({
      reference: columnName,
      amount: columnName,
      debit: columnName,
      credit: columnName,
      direction: columnName,
      currency: columnName,
      date: columnName,
      text: columnName,
      fee: columnName,
      net: columnName,
      kind: columnName,
      group: columnName,
      account: columnName,
      id: columnName,
      status: columnName,
      balance: columnName,
      party: columnName,
      partyAccount: columnName,
      payout: columnName,
      payerAmount: columnName,
      payerCurrency: columnName,
      tax: columnName,
    })
    .default({}),
  /** For lines that name none. */
  currency: currencyCode.optional(),
  /** Reads only this account of a file that has several. */
  account: z.string().min(1).optional(),
  /** Kinds of line that are not this job's to match, such as `['fee', 'payout']`. */
  ignoreKinds: z.array(z.string().min(1)).default([]),
  /** Of a workbook in which several could be the statement. */
  sheet: z.string().min(1).optional(),
  /** False for a bank whose balances and control totals are known to be wrong. */
  checkBalances: z.boolean().default(true),
  decimal: z.enum(['.', ',']).optional(),
  dateFormat: z.enum(['DMY', 'MDY', 'YMD']).optional(),
  separator: z
    .string()
    .regex(/^[^"\r\n]$/, 'must be one character, other than a quote')
    .optional(),
  encoding: encodingLabel.optional(),
  /** How many unreadable lines a file may have before it is refused. */
  rejectLimit,
  // A stored file is found again by a fingerprint of these, so a new setting comes last and has no default.
  /** Pins a bank format or a processor, so that a file of any other is refused. `csv` is a table read by its columns. */
  format: format.optional(),
  /** How ordinary money out is written in a column of debits. The other sign is then a reversal. */
  debitSign: sign,
  /** How ordinary money in is written, in a column of credits or the one column of amounts. */
  creditSign: sign,
  /** `minus` where the balance is what is owed, as on a card. */
  balanceSign: sign,
  /** Whether the balance moves by the amount minus the fee as it is written, plus it, or by the amount alone. */
  feeEffect: z.enum(['subtract', 'add', 'none']).optional(),
  /** The file's own words in the `direction` column. */
  directions: z.strictObject({ debit: words, credit: words }).optional(),
  /** The file's own words in the `status` column. */
  statuses: z.strictObject({ booked: words, notBooked: words }).optional(),
  /** The file's own labels of rows that are a balance or a total. */
  labels: z.strictObject({ balance: words, total: words }).optional(),
  /** Whether a row without a label, that lacks the date or reference of the others, is a total. */
  unlabelledTotals: z.boolean().optional(),
  /** Whether a row without a running balance is pending or a detail of another, and so left out. */
  balanceOnEveryRow: z.boolean().optional(),
  /** Of a file that has several tables of payments, counting from 1. */
  tableNumber: z.int().min(1).optional(),
});

/** How earlier files with one header were spelled. It decides where nothing in a file itself does. */
export interface Habit extends Pick<ReadSettings, 'decimal' | 'dateFormat'> {
  header: string;
}

export type ReadOptions = z.output<typeof readOptions> & { habits?: Habit[] };
export type ReadSettings = z.input<typeof readOptions>;
export type ColumnRole = keyof ReadOptions['columns'];
