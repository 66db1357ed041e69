// Validates a row's width, amount, currency, reference and status, for processors' formats and layouts alike.
import { data, listOf, message, setting } from '../../../base/message.js';
import { CURRENCY_CODE } from '../../../money/currency.js';
import { UNDECODED } from '../../file.js';
import type { ReadOptions } from '../../options.js';
import { refusalAt } from '../../refusals.js';
import { Unreadable } from '../row-reader.js';
import type { CsvRecord } from '../sheet/records.js';
import type { Sheet } from '../sheet/sheet.js';
import { currencyOfMark, hasExponent, isSharedSign } from './amounts.js';
import { USUAL_STATUSES, wordClassifier } from './words.js';

const MAX_REFERENCE_LENGTH = 1000;
const ROUNDED_REFERENCE = /^\d(?:[.,]\d+)?E\+\d\d$/;

export function notAnAmount(cell: string): Unreadable {
  return new Unreadable(
    hasExponent(cell)
      ? message`a spreadsheet rounded the amount to ${data(cell)}`
      : message`${data(cell)} is not an amount`,
  );
}

/**
 * Rejects a reference that is too long, or has lost what tells it from others: one with bytes that could not be decoded,
 * or that a spreadsheet has turned into a number such as `4.11111E+15`.
 */
export function referenceFault(reference: string): Unreadable | undefined {
  if (reference.length > MAX_REFERENCE_LENGTH)
    return new Unreadable(`the reference is over ${MAX_REFERENCE_LENGTH} characters`);
  if (reference.includes(UNDECODED))
    return new Unreadable(
      message`a character of the reference ${data(reference)} is lost; check ${setting('encoding')}`,
    );
  if (reference[reference.length - 3] !== '+' || !ROUNDED_REFERENCE.test(reference)) return undefined;
  return new Unreadable(message`a spreadsheet rounded the reference to ${data(reference)}`);
}

/** Rejects a record that has more fields than the header, or fewer than `fewest`. */
export function widthFault(
  { cells }: CsvRecord,
  { names, width, isGrid }: Sheet,
  fewest: number,
): Unreadable | undefined {
  if (cells.length <= width && (cells.length >= fewest || isGrid)) return undefined;
  const which = cells.length > width ? 'many' : 'few';
  return new Unreadable(`too ${which} fields: ${cells.length}, where the header has ${names.written.length}`);
}

/** Returns a cached function from a cell to its currency code, or to the empty string if the cell names no currency. */
export function currencyCellReader(): (cell: string) => string | Unreadable {
  const known = new Map<string, string>();
  return (cell) => {
    let code = known.get(cell);
    if (code !== undefined) return code;
    code = isSharedSign(cell) ? '' : (currencyOfMark(cell) ?? cell.toUpperCase());
    if (code && !CURRENCY_CODE.test(code)) return new Unreadable(message`${data(cell)} is not a currency code`);
    known.set(cell, code);
    return code;
  };
}

/**
 * Returns a function that tells whether a status means that money moved. It refuses the file at an unknown status.
 * `othersInFile` gives the file's other statuses.
 */
export function statusReader(
  sheet: Sheet,
  configured: ReadOptions['statuses'],
  othersInFile: () => string[] = () => [],
): (status: string, line: number) => boolean {
  const known = wordClassifier(USUAL_STATUSES, configured);
  // An empty status means booked if the file marks only the exceptions. If other rows say "booked", it is unknown.
  const isEmptyUnknown =
    !configured?.booked?.includes('') && othersInFile().some((word) => word && known(word) === 'booked');
  const meaningOf = (word: string): string | undefined =>
    word === '' && isEmptyUnknown && known(word) === 'booked' ? undefined : known(word);
  return (status, line) => {
    const meaning = meaningOf(status);
    if (meaning) return meaning === 'booked';
    const unknown = [...new Set([status, ...othersInFile()])].filter((word) => !meaningOf(word)).slice(0, 10);
    throw refusalAt(
      sheet,
      line,
      message`it is not known whether money moved under the status ${listOf(unknown.map((word) => data(word)))}; put each in ${setting('statuses.booked')} or ${setting('statuses.notBooked')}, or set ${setting('columns.status')} to false if every row counts`,
    );
  };
}
