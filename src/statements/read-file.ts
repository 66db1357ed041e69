// Reads one file whose format is known, whether it stands alone or in a zip.
import { Refusal } from '../base/errors.js';
import { data, listOf, message, setting } from '../base/message.js';
import { readText, type SurveyedFile } from './file.js';
import { readBai2 } from './formats/bai2.js';
import type { BankFormat } from './formats/bank-formats.js';
import { readCamt } from './formats/camt.js';
import { readMt940 } from './formats/mt940.js';
import { readOfx } from './formats/ofx.js';
import { readTable } from './formats/tables.js';
import { Ledger, type LedgerFile } from './ledger.js';
import type { ReadOptions } from './options.js';
import type { Batch, Reading, Statement } from './statement.js';
import { NoTable } from './table/refusals.js';
import { worksheetsOf } from './xlsx.js';

const MOST_SHEETS_TRIED = 50;

const BANK_READERS: Record<BankFormat, (text: AsyncIterable<string>, ledger: Ledger) => AsyncGenerator<void, void>> = {
  camt052: (text, ledger) => readCamt(text, ledger, 'camt052'),
  camt053: (text, ledger) => readCamt(text, ledger, 'camt053'),
  camt054: (text, ledger) => readCamt(text, ledger, 'camt054'),
  mt940: readMt940,
  bai2: readBai2,
  ofx: readOfx,
};

export function bankBatches(
  ledger: Ledger,
  file: SurveyedFile,
  about: Omit<LedgerFile, 'name'>,
  encoding: string | undefined,
): AsyncGenerator<Batch, void> {
  return ledger.read({ ...about, name: file.name }, () => BANK_READERS[about.format](readText(file, encoding), ledger));
}

export function openBankFile(file: SurveyedFile, format: BankFormat, options: ReadOptions): Statement {
  const ledger = new Ledger(options);
  async function* batches(): AsyncGenerator<Batch, void> {
    yield* bankBatches(ledger, file, { format }, options.encoding);
    ledger.end(file.name);
  }
  return {
    format,
    hasReferences: true,
    batches: batches(),
    findings: () => ledger.findings(),
    reading: () => ({ settings: { format }, ...ledger.grounds.sentences() }),
  };
}

function withChosenSheet({ settings, proved, assumed }: Reading, sheet: string): Reading {
  const choice = `The sheet "${sheet}" is the statement, as no other could be read as one.`;
  return { settings: { ...settings, sheet }, proved, assumed: [...assumed, choice] };
}

/** The one sheet of a workbook that is a statement. */
async function openWorkbook(file: SurveyedFile, options: ReadOptions): Promise<Statement> {
  const all = await worksheetsOf(file);
  const named = all.filter(
    ({ name }) => options.sheet === undefined || name.toLowerCase() === options.sheet.toLowerCase(),
  );
  const sheets: { name: string; sheet: Statement | Refusal }[] = [];
  let noTable: NoTable | undefined;
  for (const { name, text } of named.slice(0, MOST_SHEETS_TRIED)) {
    try {
      sheets.push({
        name,
        sheet: await readTable({ name: file.name, text, isGrid: true }, { ...options, separator: ',' }),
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
    return named.length === 1 ? sheet : { ...sheet, reading: () => withChosenSheet(sheet.reading(), name) };
  }
  if (!only && noTable) throw noTable;
  const names = (only ? sheets : all.slice(0, MOST_SHEETS_TRIED)).map(({ name }) => data(name));
  throw new Refusal(
    'bad-file',
    message`${file.name} has the sheets ${listOf(names)}; set ${setting('sheet')} to one of them`,
    {
      file: file.name,
    },
  );
}

/** Opens a CSV file or an xlsx workbook. */
export function openTable(file: SurveyedFile, options: ReadOptions): Promise<Statement> {
  if (file.isZip) return openWorkbook(file, options);
  return readTable({ name: file.name, text: () => readText(file, options.encoding), isGrid: false }, options);
}
