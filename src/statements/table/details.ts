import { areEqual, negate, sum } from '../../money/amount.js';
import { contentOf, identityOf } from '../ledger.js';
import type { Details, StatementLine } from '../statement.js';
import { plain } from './column-names.js';
import type { Formats } from './formats.js';
import type { CsvRecord } from './records.js';
import { cellAt, type Sheet } from './sheet.js';

const KINDS: Record<string, string> = { payment: 'charge', sale: 'charge', chargeback: 'dispute', stripefee: 'fee' };
const OWN_KINDS = ['charge', 'refund', 'dispute', 'fee', 'payout'];
const NOT_BOOKED = /^(?:pending|declined|failed|reverted|denied|authori[sz]ed|vorgemerkt|umsatz vorgemerkt)$/i;
/** Best first. A refund or a dispute has the payment intent and the charge of the payment that it undoes. */
const STRIPE_REFERENCES = [
  'payment_intent_id',
  'charge_id',
  'source_id',
  'order_id',
  'invoice_id',
  'invoice_number',
  'balance_transaction_id',
];

export function isStripeReport({ names }: Pick<Sheet, 'names'>): boolean {
  return names.map(plain).includes('balancetransactionid');
}

export function isNotBooked(record: CsvRecord, { columns }: Sheet): boolean {
  return columns.status !== undefined && NOT_BOOKED.test(cellAt(record, columns.status));
}

/** Adds what else the sheet says of a payment, or gives the reason why that cannot be right. Most sheets say nothing. */
export function detailsReader(
  sheet: Sheet,
  { decimal }: Formats,
  hasOwnReference: boolean,
): ((record: CsvRecord, line: StatementLine) => string | undefined) | undefined {
  const { fee, net, kind, group, account, id } = sheet.columns;
  if ([fee, net, kind, group, account, id].every((column) => column === undefined)) return undefined;
  const isStripe = isStripeReport(sheet);
  const references = (isStripe ? STRIPE_REFERENCES : []).map((name): [string, number] => [
    name,
    sheet.names.map(plain).indexOf(plain(name)),
  ]);

  return (record, line) => {
    const text = (column: number | undefined): string | undefined => cellAt(record, column) || undefined;
    const amount = (column: number | undefined): string | undefined =>
      text(column) && decimal.read(cellAt(record, column), record.line);
    const word = text(kind);
    const details: Details = {
      account: text(account),
      kind: word && (KINDS[plain(word)] ?? OWN_KINDS.find((one) => one === plain(word)) ?? word),
      fee: amount(fee),
      net: amount(net),
      group: text(group),
    };
    if (text(net) && details.net === undefined) return 'the net is not an amount';
    if (
      isStripe &&
      details.net &&
      details.fee &&
      net !== sheet.columns.amount &&
      !areEqual(sum([line.amount, negate(details.fee)]), details.net)
    ) {
      return 'the net is not the gross less the fee';
    }
    if (isStripe)
      details.references = Object.fromEntries(
        references.flatMap(([name, column]) => (text(column) ? [[name, cellAt(record, column)]] : [])),
      );
    if (isStripe && !hasOwnReference) line.reference = Object.values(details.references ?? {})[0] ?? '';
    if (text(id)) line.identity = identityOf(details.account, text(id), contentOf(line));
    line.details = details;
    return undefined;
  };
}
