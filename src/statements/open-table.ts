// Opens a CSV file, or the one sheet of an xlsx workbook that is a statement.
import { Refusal } from '../base/errors.js';
import { data, listOf, message, setting } from '../base/message.js';
import { isPresumedWindows1252, readText, type ScannedFile } from './file.js';
import { PROCESSORS } from './formats/processors/built-in.js';
import type { ReadOptions } from './options.js';
import { NoTable } from './refusals.js';
import type { Reading, Statement } from './statement.js';
import { readTable } from './table/read.js';
import { worksheetsOf } from './xlsx/workbook.js';

const MAX_SHEETS_TRIED = 50;

function withAssumption(statement: Statement, sentence: string, settings?: Reading['settings']): Statement {
  function reading(): Reading {
    const own = statement.reading();
    return { ...own, settings: { ...own.settings, ...settings }, assumed: [...own.assumed, sentence] };
  }
  return { ...statement, reading };
}

/** The one sheet of a workbook that is a statement. */
async function openWorkbook(file: ScannedFile, options: ReadOptions): Promise<Statement> {
  const all = await worksheetsOf(file);
  const candidates = all.filter(
    ({ name }) => options.sheet === undefined || name.toLowerCase() === options.sheet.toLowerCase(),
  );
  const sheets: { name: string; sheet: Statement | Refusal }[] = [];
  let noTable: NoTable | undefined;
  for (const { name, text } of candidates.slice(0, MAX_SHEETS_TRIED)) {
    try {
      sheets.push({
        name,
        sheet: await readTable(PROCESSORS, { name: file.name, text, isGrid: true }, { ...options, separator: ',' }),
      });
    } catch (error) {
      // A sheet of payments that is refused, as for its dates, must not be passed over for another.
      if (error instanceof NoTable) noTable ??= error;
      else if (error instanceof Refusal) sheets.push({ name, sheet: error });
      else throw error;
    }
  }
  const [only, another] = sheets;
  if (only && !another) {
    const { name, sheet } = only;
    if (sheet instanceof Refusal) throw sheet;
    const choice = `The sheet "${name}" is the statement, as no other could be read as one.`;
    return candidates.length === 1 ? sheet : withAssumption(sheet, choice, { sheet: name });
  }
  if (!only && noTable) throw noTable;
  const names = (only ? sheets : all.slice(0, MAX_SHEETS_TRIED)).map(({ name }) => data(name));
  throw new Refusal(
    'bad-file',
    message`${file.name} has the sheets ${listOf(names)}; set ${setting('sheet')} to one of them`,
    { file: file.name },
  );
}

/** Opens a CSV file or an xlsx workbook. */
export async function openTable(file: ScannedFile, options: ReadOptions): Promise<Statement> {
  if (file.isZip) return openWorkbook(file, options);
  const text = (): AsyncGenerator<string, void> => readText(file, options.encoding);
  const table = await readTable(PROCESSORS, { name: file.name, text, isGrid: false }, options);
  const isPresumed = !options.encoding && (await isPresumedWindows1252(file));
  return isPresumed ? withAssumption(table, 'The encoding is Windows-1252, as the file is not in UTF-8.') : table;
}
