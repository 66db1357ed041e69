import { z } from 'zod';
import { CURRENCY_CODE } from '../money/currency.js';
import { encodingLabel } from './encoding.js';

export const currencyCode = z.string().toUpperCase().regex(CURRENCY_CODE, 'must be a currency code such as EUR');

export const rejectLimit = z.int().min(0).max(100_000).default(100);

const columnName = z.union([z.string().trim().min(1), z.literal(false)]).optional();

export const readOptions = z.strictObject({
  /** Header names, for columns that do not have a usual one. `false` ignores a column that does. */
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
  /** Pins a bank format or a processor, so that a file of any other is refused. */
  format: z.string().toLowerCase().optional(),
});

export type ReadOptions = z.output<typeof readOptions>;
export type ReadSettings = z.input<typeof readOptions>;
export type ColumnRole = keyof ReadOptions['columns'];
