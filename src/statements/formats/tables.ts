import type { ReadOptions } from '../options.js';
import type { Statement } from '../statement.js';
import { readTableWith } from '../table/read.js';
import type { TableText } from '../table/sheet.js';
import { PROCESSORS } from './processors.js';

export function readTable(table: TableText, options: ReadOptions): Promise<Statement> {
  return readTableWith(PROCESSORS, table, options);
}
