// Office Open XML workbooks, turned into CSV text so that one reader gives every table its meaning.

import Papa from 'papaparse';
import yauzl, { type ZipFile } from 'yauzl';
import { addDays } from '../calendar/dates.js';
import { messageOf, Refusal } from '../base/errors.js';
import type { FileLocation } from './file.js';
import { readXml, type XmlReader } from './xml.js';

const LARGEST_MB = { sheet: 2048, other: 128 };
const MOST_PARTS = 10_000;
const [LAST_ROW, LAST_COLUMN] = [1_048_576, 16_384];
const BUILT_IN_DATE_FORMATS = new Set(['14', '15', '16', '17', '22']);
/** What a spreadsheet keeps of a number. Further digits are the noise of binary fractions. */
const SIGNIFICANT_DIGITS = 15;
const PLAIN_NUMBER = new Intl.NumberFormat('en', { useGrouping: false, maximumSignificantDigits: SIGNIFICANT_DIGITS });

export interface Worksheet {
  name: string;
  /** Each row on the line of its number. */
  text: () => AsyncGenerator<string, void>;
}

async function* partOf(file: FileLocation, part: string, largestMb: number): AsyncGenerator<string, void> {
  let zip: ZipFile | undefined;
  try {
    zip = await yauzl.openPromise(file.path, { autoClose: false });
    if (zip.entryCount > MOST_PARTS) throw new Error('too many parts');
    for await (const entry of zip.eachEntry()) {
      if (entry.fileName !== part) continue;
      // The library fails a part that unpacks to more than it declares.
      if (entry.uncompressedSize > largestMb * 2 ** 20)
        throw new Refusal('bad-file', `${file.name} has a part of over ${largestMb} MB once unpacked; save it as CSV`, {
          file: file.name,
        });
      return yield* (await zip.openReadStreamPromise(entry)).setEncoding('utf8') as AsyncIterable<string, void>;
    }
  } catch (error) {
    throw error instanceof Refusal
      ? error
      : new Refusal('bad-file', `${file.name} is a damaged or cut-off workbook (${messageOf(error)}); fetch it again`, {
          file: file.name,
        });
  } finally {
    zip?.close();
  }
}

/** A part that is not there reads as empty. */
async function readPart(file: FileLocation, part: string, reader: Partial<XmlReader>): Promise<void> {
  const orEmpty = async function* (): AsyncGenerator<string, void> {
    let isThere = false;
    for await (const piece of partOf(file, part, LARGEST_MB.other)) {
      isThere = true;
      yield piece;
    }
    if (!isThere) yield '<none/>';
  };
  const steps = readXml(orEmpty(), file.name, { open: () => undefined, close: () => undefined, ...reader });
  while (!(await steps.next()).done);
}

async function sharedStrings(file: FileLocation): Promise<string[]> {
  const strings: string[] = [];
  let [text, isPhonetic] = ['', false];
  await readPart(file, 'xl/sharedStrings.xml', {
    open: (name) => (isPhonetic ||= name === 'rPh'),
    close: (name, content) => {
      if (name === 't' && !isPhonetic) text += content;
      if (name !== 'si') return;
      strings.push(text);
      [text, isPhonetic] = ['', false];
    },
  });
  return strings;
}

/** The number format of each cell style, with dates as `date`. */
async function numberFormats(file: FileLocation): Promise<string[]> {
  const custom = new Map<string, string>();
  const formats: string[] = [];
  let isInCellStyles = false;
  await readPart(file, 'xl/styles.xml', {
    open: (name, { numFmtId = '', formatCode = '' }) => {
      isInCellStyles ||= name === 'cellXfs';
      if (name === 'numFmt') custom.set(numFmtId, formatCode.replace(/"[^"]*"|\[[^\]]*\]|\\./g, ''));
      const code = custom.get(numFmtId) ?? '';
      if (name === 'xf' && isInCellStyles)
        formats.push(BUILT_IN_DATE_FORMATS.has(numFmtId) || /[yd]/i.test(code) ? 'date' : code);
    },
    close: (name) => (isInCellStyles &&= name !== 'cellXfs'),
  });
  return formats;
}

function numberText(stored: string, format: string, epoch: string): string {
  const value = Number(stored);
  if (!stored || !Number.isFinite(value)) return stored;
  if (format === 'date' && value >= 0 && value < 400_000) return addDays(epoch, Math.floor(value));
  // Its last digits are lost, and an exponent is how the reader of tables is told so.
  if (Math.abs(value) >= 10 ** SIGNIFICANT_DIGITS) return value.toExponential(5).toUpperCase();
  const text = PLAIN_NUMBER.format(value);
  if (/^0+$/.test(format) && /^\d+$/.test(text)) return text.padStart(format.length, '0');
  // A fourth decimal keeps 1.234 from being taken for a thousand.
  return /\.\d{3}$/.test(text) ? `${text}0` : text;
}

async function* sheetText(
  file: FileLocation,
  part: string,
  strings: string[],
  formats: string[],
  epoch: string,
): AsyncGenerator<string, void> {
  let [text, lastRow, column, value] = ['', 0, 0, ''];
  let cells: string[] = [];
  let cell: Record<string, string> = {};
  const reader: XmlReader = {
    open: (name, attributes) => {
      if (name === 'row') {
        const row = Math.min(Number(attributes['r']) || lastRow + 1, LAST_ROW);
        text += '\n'.repeat(Math.max(0, row - lastRow - 1));
        [lastRow, column, cells] = [Math.max(row, lastRow), 0, []];
      } else if (name === 'c') {
        const letters = /^[A-Z]{1,3}/.exec(attributes['r'] ?? '')?.[0];
        column = Math.min(
          letters ? [...letters].reduce((number, letter) => number * 26 + letter.charCodeAt(0) - 64, 0) : column + 1,
          LAST_COLUMN,
        );
        [cell, value] = [attributes, ''];
      }
    },
    close: (name, content) => {
      if (name === 'v' || name === 't') value += content;
      else if (name === 'c' && value) {
        const type = cell['t'] ?? 'n';
        const shown =
          type === 's'
            ? (strings[Number(value)] ?? '')
            : type === 'n'
              ? numberText(value, formats[Number(cell['s'] ?? 0)] ?? '', epoch)
              : value;
        cells[column - 1] = shown.replace(/(?:[\r\n]|_x000D_)+/g, ' ');
      } else if (name === 'row') text += `${Papa.unparse([Array.from(cells, (one = '') => one)])}\n`;
    },
  };
  for (
    const steps = readXml(partOf(file, part, LARGEST_MB.sheet), file.name, reader);
    !(await steps.next()).done;
    text = ''
  )
    yield text;
}

/** The sheets that a person sees. */
export async function worksheetsOf(file: FileLocation): Promise<Worksheet[]> {
  const targets = new Map<string, string>();
  const listed: { name: string; id: string }[] = [];
  let epoch = '1899-12-30';
  await readPart(file, 'xl/_rels/workbook.xml.rels', {
    open: (_, { Id = '', Target = '' }) => targets.set(Id, Target.replace(/^(?:\/xl\/|\/)?/, 'xl/')),
  });
  await readPart(file, 'xl/workbook.xml', {
    open: (tag, attributes) => {
      if (tag === 'workbookPr' && /^(?:1|true)$/.test(attributes['date1904'] ?? '')) epoch = '1904-01-01';
      const [, id = ''] = Object.entries(attributes).find(([key]) => key.endsWith(':id')) ?? [];
      if (tag === 'sheet' && (attributes['state'] ?? 'visible') === 'visible')
        listed.push({ name: attributes['name'] ?? '', id });
    },
  });
  if (listed.length === 0)
    throw new Refusal(
      'bad-file',
      `${file.name} is a zip file, but no xlsx workbook; unpack it, or save it as xlsx or CSV`,
      { file: file.name },
    );
  const [strings, formats] = [await sharedStrings(file), await numberFormats(file)];
  return listed.map(({ name, id }) => ({
    name,
    text: () => sheetText(file, targets.get(id) ?? '', strings, formats, epoch),
  }));
}
