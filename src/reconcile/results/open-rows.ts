// Open rows as people see them.
import { type SQL, sql } from 'drizzle-orm';
import type { CalendarDate } from '../../calendar/dates.js';
import { type Amount, formatAmount } from '../../money/amount.js';
import { itemsOf } from '../open-items.js';
import { LINE } from '../rows.js';

/** A row of a table by its id, or a line of a file. */
export type Member = string | { file: string; line: number };

export interface OpenRow {
  id: string;
  row: Member;
  date: CalendarDate;
  amount: Amount;
  currency: string;
  text?: string;
  /** What the source calls the line, such as `fee`. */
  kind?: string;
  account?: string;
  /** Who paid, or was paid. */
  party?: string;
  fee?: Amount;
  /** What the payer sent, before any conversion. */
  payerAmount?: Amount;
  payerCurrency?: string;
}

/** For an unpacked row joined with its source `s`. */
export const MEMBER = sql`coalesce(to_json(key), json_build_object('file', s.name, 'line', ${LINE}))`;

export const OPEN_ROW = sql`json_strip_nulls(json_build_object('id', tag, 'row', ${MEMBER}, 'date', o.date, 'amount', amount::text,
  'currency', currency, 'text', nullif(text, ''), 'kind', line_kind, 'account', account, 'party', party, 'fee', fee::text,
  'payerAmount', payer_amount::text, 'payerCurrency', payer_currency))`;

/** A date, or `now`, which counts every decision. A date counts only those that had taken effect by its end. */
export type AsOf = CalendarDate;

export function openAsOf(runId: number | null, asOf: AsOf): SQL {
  const wasOpen =
    asOf === 'now'
      ? sql`closed_on is null`
      : sql`coalesce(opened_on <= ${asOf}, true) and coalesce(closed_on > ${asOf}, true)`;
  return sql`(select * from ${itemsOf(runId)} as items where ${wasOpen})`;
}

export function formatted<Row extends OpenRow | null>(row: Row): Row {
  return row && { ...row, amount: formatAmount(row.amount, row.currency) };
}
