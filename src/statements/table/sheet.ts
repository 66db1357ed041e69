import { Refusal } from '../../base/errors.js';
import { data, message, setting } from '../../base/message.js';
import type { ReadOptions } from '../options.js';
import { CREDIT_WORDS, DEBIT_WORDS, MAYBE_DIRECTION, plain } from './column-names.js';
import { findHeader, type Header, type HeaderLine } from './header.js';
import { cellsOf, type CsvRecord, readRecords } from './records.js';

const SAMPLE_CHARACTERS = 64_000;

export interface TableText {
  name: string;
  text: () => AsyncGenerator<string, void>;
  /** From a spreadsheet, where no cell can have shifted and empty ones at the end of a row are not stored. */
  isGrid: boolean;
}

/** The table inside a CSV file: where it starts, how wide it is and what its columns are. */
export interface Sheet extends Header {
  name: string;
  isGrid: boolean;
  /** The most fields that a sound record has. */
  width: number;
  /** The records below the header, from the top on each call. */
  records: () => AsyncGenerator<CsvRecord[], void>;
}

/** Visible ASCII other than a quote. Nearly every cell begins and ends with one, and this test is far cheaper than `trim`. */
function isPlainEdge(code: number): boolean {
  return code > 34 && code < 127;
}

/** A cell's content. Exports wrap it as `="007"` to stop a spreadsheet from treating it as a number. */
export function cellAt({ cells }: CsvRecord, column: number | undefined): string {
  const written = column === undefined ? '' : (cells[column] ?? '');
  if (isPlainEdge(written.charCodeAt(0)) && isPlainEdge(written.charCodeAt(written.length - 1))) return written;
  const cell = written.trim();
  return cell.startsWith('="') && cell.endsWith('"') ? cell.slice(2, -1).trim() : cell;
}

/** An empty row, or the header again at the top of a page. */
export function isFiller(record: CsvRecord, { names }: HeaderLine): boolean {
  const { cells } = record;
  const first = cellAt(record, 0);
  if (first.length > 1 && first !== names[0] && first === cells[0]) return false;
  const isBlank = cells.every((cell) => cell.trim() === '' || cell === '\x1a');
  return isBlank || names.every((name, column) => cells[column]?.trim() === name);
}

export async function firstLines(text: AsyncIterable<string>): Promise<string[]> {
  let sample = '';
  for await (const piece of text) {
    sample += piece;
    if (sample.length > SAMPLE_CHARACTERS) break;
  }
  return sample.split('\n', 300);
}

function sampleBelow({ line, separator }: HeaderLine, lines: string[]): string[][] {
  return lines
    .slice(line)
    .map((text) => cellsOf(text, separator))
    .filter((cells) => cells.join('').trim());
}

/** Some programs end every record but the header with a separator. That is a habit only if most records have it. */
export function widthOf(header: HeaderLine, lines: string[]): number {
  const { names } = header;
  const sample = sampleBelow(header, lines);
  const padded = sample.filter((cells) => cells.length > names.length && !cells.slice(names.length).join('').trim());
  return padded.length > sample.length / 2 ? Math.min(...padded.map((cells) => cells.length)) : names.length;
}

/** Unsigned amounts beside a column of "debit" and "credit" would all be read as money coming in. */
function checkForUnmappedDirection(header: Header, sample: string[][], name: string): void {
  const { amount, direction } = header.columns;
  if (amount === undefined || direction !== undefined) return;
  if (sample.some((cells) => /[-(\u2212]/.test(cells[amount] ?? ''))) return;
  for (const [column, title] of header.names.entries()) {
    if (column === header.columns.reference || column === header.columns.text || /card|funding|method/i.test(title))
      continue;
    const words = sample.map((cells) => plain(cells[column] ?? '')).filter(Boolean);
    // Under an unknown name, a letter or two could be anything.
    const debits = words.filter(
      (word) => DEBIT_WORDS.has(word) && (word.length > 2 || word === 'dr' || MAYBE_DIRECTION.includes(plain(title))),
    );
    if (debits.length === 0 || !words.every((word) => DEBIT_WORDS.has(word) || CREDIT_WORDS.has(word))) continue;
    throw new Refusal(
      'bad-file',
      message`${name}: the amounts have no sign, and column ${data(title)} says debit or credit; set ${setting('columns.direction')} to that name if it tells money out from money in, or to false if it does not`,
      { file: name },
    );
  }
}

export async function openSheet(file: TableText, options: ReadOptions): Promise<Sheet> {
  const lines = await firstLines(file.text());
  const header = findHeader(lines, file.name, options);
  const { separator } = header;
  if (options.columns.direction !== false) checkForUnmappedDirection(header, sampleBelow(header, lines), file.name);
  return {
    ...header,
    name: file.name,
    isGrid: file.isGrid,
    width: file.isGrid ? Infinity : widthOf(header, lines),
    records: () => readRecords(file.text(), { name: file.name, separator, firstLine: header.line + 1 }),
  };
}
