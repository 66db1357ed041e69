import { Refusal } from '../../base/errors.js';
import { data, listOf, type Message, message, setting } from '../../base/message.js';
import { isKnownCurrency } from '../../money/currency.js';
import type { ColumnRole, ReadOptions } from '../options.js';
import { plain, USUAL_NAMES } from './column-names.js';
import { cellsOf } from './records.js';
import { currencyOfMark } from './spelled-amounts.js';
import { likeliestHeader, suggestMapping } from './suggest-mapping.js';

const SEPARATORS = [',', ';', '\t', '|'];
/** With two candidates for one of these, a wrong choice would be a wrong result. */
const DECISIVE_ROLES: ColumnRole[] = ['reference', 'amount', 'debit', 'credit', 'direction', 'currency'];
const ROLES = Object.keys(USUAL_NAMES) as ColumnRole[];
const HEADER_WITHIN_LINES = 100;
const LONGEST_HEADER = 20_000;
const MOST_COLUMNS_NAMED = 30;

export type Columns = Partial<Record<ColumnRole, number>>;

export interface HeaderLine {
  line: number;
  separator: string;
  names: string[];
}

export interface Header extends HeaderLine {
  columns: Columns;
}

/** Splits "Amount (EUR)", "amount_eur" or "Betrag in €" into its name and its currency. */
export function splitColumnName(name: string): { base: string; currency?: string } {
  const [, base = '', mark = ''] = /^(.+?)(?:[\s_]+in)?[\s_([]+([a-z]{3}|[€£$])[)\]]?$/i.exec(name.trim()) ?? [];
  const currency = currencyOfMark(mark);
  if (currency && isKnownCurrency(currency)) return { base: plain(base), currency };
  return { base: plain(mark === '$' ? base : name.replace(/\((?:UTC|GMT)\)/i, '')) };
}

/** Every column that could play the role, best first; several where the header repeats the best name. */
function candidatesFor(role: ColumnRole, names: string[], mapped: ReadOptions['columns']): number[] {
  const where = (test: (name: string) => boolean): number[] => names.flatMap((name, at) => (test(name) ? [at] : []));
  const wanted = mapped[role];
  if (wanted === false) return [];
  if (wanted) return where((name) => plain(name) === plain(wanted));

  const taken =
    role === 'net' || role === 'id' || role === 'group'
      ? []
      : Object.values(mapped).flatMap((name) => (name ? [plain(name)] : []));
  const free = where((name) => !taken.includes(plain(name)));
  for (const spell of [plain, (name: string): string => splitColumnName(name).base]) {
    const spelled = names.map(spell);
    const best = USUAL_NAMES[role].find((usual) => free.some((at) => spelled[at] === usual));
    if (best) return free.filter((at) => spelled[at] === best);
  }
  return [];
}

function columnsOf(names: string[], mapped: ReadOptions['columns']): Columns {
  const columns: Columns = {};
  for (const role of ROLES) {
    const [at] = candidatesFor(role, names, mapped);
    if (at !== undefined) columns[role] = at;
  }
  const amountIsVague = /^(?:value|net|netamount)$/.test(plain(names[columns.amount ?? -1] ?? ''));
  const hasBothSides = columns.debit !== undefined && columns.credit !== undefined;
  if (!mapped.amount && (mapped.debit || mapped.credit || (hasBothSides && amountIsVague))) delete columns.amount;
  // One side alone is more likely half of a pair whose other name is unknown, and would lose every other payment.
  if (columns.amount !== undefined || !(hasBothSides || mapped.debit || mapped.credit)) {
    delete columns.debit;
    delete columns.credit;
  }
  if (columns.amount === undefined) delete columns.direction;
  return columns;
}

export function amountColumns({ amount, debit, credit }: Columns): number[] {
  return [amount, debit, credit].filter((at) => at !== undefined);
}

/** A summary above the table ("Amount,1200.00") can name a column, but has a number beside it. */
function score({ names, columns }: Header): number {
  const hasNumber = names.some((name) => /^[-+(]?\d[\d.,' ]*\)?$/.test(name));
  return Object.keys(columns).length + (amountColumns(columns).length ? 10 : 0) - (hasNumber ? 1.5 : 0);
}

/** A header's names, for a message. The line may prove to be a payment, so they count as data. */
export function namesIn({ names }: HeaderLine): Message {
  return listOf(names.slice(0, MOST_COLUMNS_NAMED).map((name) => data(name)));
}

function checkColumns(header: Header, name: string, mapped: ReadOptions['columns']): void {
  const place = `${name} line ${header.line}`;
  const where = { file: name, line: header.line };
  for (const role of ROLES) {
    const count = candidatesFor(role, header.names, mapped).length;
    if (mapped[role] && count === 0) {
      throw new Refusal(
        'bad-file',
        message`${place}: ${setting(`columns.${role}`)} names "${mapped[role]}", but the columns are ${namesIn(header)}`,
        where,
      );
    }
    if (count > 1 && role in header.columns && DECISIVE_ROLES.includes(role)) {
      throw new Refusal(
        'bad-file',
        message`${place}: ${count} columns could be the ${role}; give them different names and set ${setting(`columns.${role}`)}`,
        where,
      );
    }
  }
}

/** Each of the first lines, split by each separator. */
export function* candidateHeaders(lines: string[], given: string | undefined): Generator<HeaderLine, void> {
  for (const [index, text] of lines.slice(0, HEADER_WITHIN_LINES).entries()) {
    if (!text.trim() || text.length > LONGEST_HEADER) continue;
    for (const separator of given ? [given] : SEPARATORS) {
      yield { line: index + 1, separator, names: cellsOf(text, separator).map((cell) => cell.trim()) };
    }
  }
}

/** The header is the line, under whichever separator, that names the most columns a statement has. */
export function findHeader(lines: string[], name: string, options: ReadOptions): Header {
  let best: Header | undefined;
  for (const candidate of candidateHeaders(lines, options.separator)) {
    const header = { ...candidate, columns: columnsOf(candidate.names, options.columns) };
    const isWider = best?.line === header.line && header.names.length > best.names.length;
    if (!best || score(header) > score(best) || (isWider && score(header) === score(best))) best = header;
  }
  if (!best) {
    throw new Refusal(
      'bad-file',
      `${name} is empty or has no header row; fetch it again (a day without payments still has a header)`,
      { file: name },
    );
  }
  checkColumns(best, name, options.columns);
  if (amountColumns(best.columns).length === 0) {
    const header =
      Object.keys(best.columns).length > 1
        ? best
        : (likeliestHeader([...candidateHeaders(lines, options.separator)]) ?? best);
    const advice =
      suggestMapping(header, lines) ??
      message`the file needs a header row, and an unusual name goes in ${setting('columns.amount')}, or ${setting('columns.debit')} and ${setting('columns.credit')}`;
    throw new Refusal(
      'bad-file',
      message`${name} line ${header.line}: no amount column among ${namesIn(header)}; ${advice}`,
      { file: name, line: header.line },
    );
  }
  return best;
}
