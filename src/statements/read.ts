import { Refusal } from '../base/errors.js';
import { message, setting } from '../base/message.js';
import { readBai2 } from './formats/bai2.js';
import { readCamt053 } from './formats/camt.js';
import { readTable } from './formats/tables.js';
import { firstLines } from './table/sheet.js';
import { readText, type SurveyedFile } from './file.js';
import { Ledger } from './ledger.js';
import { readMt940 } from './formats/mt940.js';
import { readOfx } from './formats/ofx.js';
import type { ReadOptions } from './options.js';
import type { Batch, RejectedLine, Statement } from './statement.js';
import { worksheetsOf } from './xlsx.js';

const MOST_SHEETS_TRIED = 50;

/** Each is told by how the file begins, never by its name. */
const BANK_FORMATS = [
  { format: 'ofx', begins: /^\s*(?:OFXHEADER|(?:<[?!][^>]*>\s*)*<OFX>)/i, read: readOfx },
  { format: 'camt053', begins: /^\s*<[^]*<(?:\w+:)?BkToCstmrStmt[\s>]/, read: readCamt053 },
  { format: 'bai2', begins: /^\s*01,[^,\n]*,[^,\n]*,\d{6},/, read: readBai2 },
  { format: 'mt940', begins: /(?:^|\{4:)\p{Cc}?:20:.*\n(?:.*\n){0,3}:25P?:/mu, read: readMt940 },
] as const;

async function* withinRejectLimit(
  batches: AsyncIterable<Batch>,
  file: SurveyedFile,
  limit: number,
): AsyncGenerator<Batch, void> {
  let count = 0;
  let first: RejectedLine | undefined;
  for await (const batch of batches) {
    first ??= batch.rejected[0];
    count += batch.rejected.length;
    if (first && count > limit) {
      throw new Refusal(
        'bad-file',
        message`${file.name} has more than ${limit} unreadable lines, the first being line ${first.line} (${first.reason}); correct the file or how it is read, or raise ${setting('rejectLimit')}`,
        { file: file.name, line: first.line },
      );
    }
    yield batch;
  }
}

/** The one sheet of a workbook that is a statement. */
async function statementSheet(file: SurveyedFile, options: ReadOptions): Promise<Statement> {
  const all = await worksheetsOf(file);
  const named = all.filter(
    ({ name }) => options.sheet === undefined || name.toLowerCase() === options.sheet.toLowerCase(),
  );
  const sheets: { name: string; sheet: Statement }[] = [];
  const refusals: Refusal[] = [];
  for (const { name, text } of named.slice(0, MOST_SHEETS_TRIED)) {
    await readTable({ name: file.name, text, isGrid: true }, { ...options, separator: ',' }).then(
      (sheet) => sheets.push({ name, sheet }),
      (error: unknown) => (error instanceof Refusal ? refusals.push(error) : Promise.reject(error as Error)),
    );
  }
  const [only, another] = sheets;
  if (only && !another) return only.sheet;
  if (!only && refusals[0]) throw refusals[0];
  throw new Refusal(
    'bad-file',
    message`${file.name} has the sheets ${(only ? sheets : all).map(({ name }) => `"${name}"`).join(', ')}; set ${setting('sheet')} to one of them`,
    { file: file.name },
  );
}

async function openStatement(file: SurveyedFile, options: ReadOptions): Promise<Statement> {
  if (file.isZip) return statementSheet(file, options);
  const text = (): AsyncGenerator<string, void> => readText(file, options.encoding);
  const beginning = (await firstLines(text())).join('\n').slice(0, 64_000);
  const bank = BANK_FORMATS.find(({ begins }) => begins.test(beginning));
  if (bank) {
    const ledger = new Ledger(file.name, options);
    return ledger.statement(bank.format, bank.read(text(), ledger));
  }
  if (/^\s*<[?!A-Za-z]/.test(beginning))
    throw new Refusal(
      'bad-file',
      `${file.name} is XML or a web page, but no camt.053 or OFX statement, or one that is cut off; fetch it again`,
      { file: file.name },
    );
  return readTable({ name: file.name, text, isGrid: false }, options);
}

/** Opens a statement for streaming. The same file and options always give the same lines. */
export async function readStatement(file: SurveyedFile, options: ReadOptions): Promise<Statement> {
  const statement = await openStatement(file, options);
  return { ...statement, batches: withinRejectLimit(statement.batches, file, options.rejectLimit) };
}
