import { Refusal } from '../../base/errors.js';
import { data, message } from '../../base/message.js';
import { areEqual, sum, type Totals } from '../../money/amount.js';
import { isKnownCurrency } from '../../money/currency.js';
import { type PaymentReader, Unreadable } from './payments.js';
import type { CsvRecord } from './records.js';
import { cellAt, type Sheet } from './sheet.js';

const TOTAL_WORD = '(?:(?:grand|net|daily|report) )?(?:totals?|sum|summe|gesamt(?:summe|betrag)?|totaal|totale|totaux)';
// What may follow the word: a currency, or a phrase such as "for 2 March" or "(12 payments)", but not a company's name.
const TOTAL_REST = String.raw`(?: (?:amount|net|settled|payments|transactions|général|general))?(?: \(?(?<currency>[a-z]{3})\)?| (?:(?:for|of|on|as|du|au|des|für|vom) |\(|\d+[ ./-]).*)? ?(?::.*)?`;
const TOTAL = new RegExp(`^${TOTAL_WORD}${TOTAL_REST}$`, 'i');
const RUNNING_FIGURE = new RegExp(
  `^(?:${[
    String.raw`(?:sub-? ?total|zwischensumme|sous-total)(?:[ :].*)?`,
    String.raw`(?:opening|closing|starting|beginning|ending|previous|new) balance(?:[ :].*)?`,
    String.raw`balance(?: ?:| [bc]/[fd]| (?:brought|carried|forward|as|at|on)\b.*)?`,
    String.raw`(?:ancien |nouveau |anfangs|end|begin|eind)?(?:solde|saldo|kontostand)(?: ?:| (?:au|am|per|al|initial|final|inicial|anterior)\b.*)?`,
    String.raw`(?:(?:number|no\.?) of \w+|rows|records|(?:row |record )?count) ?:?`,
  ].join('|')})$`,
  'i',
);

/** A label stands first in its row, so a payment to a company called Total is still a payment. */
function labelOf(record: CsvRecord, { columns }: Sheet): string {
  return cellAt(record, columns.reference) || (record.cells.find((cell) => cell.trim() !== '')?.trim() ?? '');
}

export function isLabelledTotal(record: CsvRecord, sheet: Sheet): boolean {
  const label = TOTAL.exec(labelOf(record, sheet));
  const currency = label?.groups?.['currency']?.toUpperCase();
  return label !== null && (currency === undefined || isKnownCurrency(currency));
}

/** A subtotal, a balance or a count. Counted as a payment, it would count other payments twice. */
export function isRunningFigure(record: CsvRecord, sheet: Sheet): boolean {
  const reference = cellAt(record, sheet.columns.reference);
  if (reference) return RUNNING_FIGURE.test(reference);
  return RUNNING_FIGURE.test(labelOf(record, sheet)) || RUNNING_FIGURE.test(cellAt(record, sheet.columns.text));
}

export interface TotalCheck {
  sheet: Sheet;
  reader: PaymentReader;
  net: Totals;
  rejected: number;
}

/** Refuses the file unless the row's figure is the sum of its currency, or of every line if it names none. */
export function checkTotal(record: CsvRecord, { sheet, reader, net, rejected }: TotalCheck): void {
  const place = `${sheet.name} line ${record.line}`;
  const where = { file: sheet.name, line: record.line };
  const amounts = record.cells.length > sheet.width ? new Unreadable('too many fields') : reader.signedAmounts(record);
  if (amounts instanceof Unreadable) {
    throw new Refusal(
      'bad-file',
      message`${place}: the total cannot be checked (${amounts.reason}); correct or remove that row`,
      where,
    );
  }
  const named = TOTAL.exec(labelOf(record, sheet))?.groups?.['currency']?.toUpperCase() ?? reader.currency(record);
  const stated = sum(amounts);
  const found = typeof named === 'string' ? (net[named] ?? '0') : sum(Object.values(net));
  if (areEqual(stated, found)) return;
  const cause = rejected ? `${rejected} unreadable lines are not in that sum` : 'lines are missing or were changed';
  throw new Refusal(
    'bad-file',
    message`${place}: the total is ${data(stated)}, but the lines add up to ${data(found)}; ${cause}, so correct the file or fetch it again`,
    where,
  );
}
