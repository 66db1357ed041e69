import { LRUCache } from 'lru-cache';
import { isZero } from '../../money/amount.js';
import { digitsOf } from '../../money/currency.js';
import type { ReadOptions } from '../options.js';
import { Convention } from './convention.js';
import { amountColumns } from './header.js';
import type { CsvRecord } from './records.js';
import { cellAt, type Sheet } from './sheet.js';
import { type DecimalMark, readAmount } from './spelled-amounts.js';
import { type DateOrder, readDate, withoutTime } from './spelled-dates.js';

/** What is decided once for a file, never for a cell. */
export interface Formats {
  decimal: Convention<DecimalMark>;
  dates: Convention<DateOrder>;
  /** Whether the debit column writes money out with a minus. The rarer sign is then a reversal. */
  debitsAreNegative: boolean;
}

async function debitsAreNegative(sheet: Sheet): Promise<boolean> {
  if (sheet.columns.debit === undefined) return false;
  let lead = 0;
  for await (const records of sheet.records()) {
    for (const record of records) {
      const cell = cellAt(record, sheet.columns.debit);
      const amount = readAmount(cell, '.') ?? readAmount(cell, ',');
      if (amount && !isZero(amount)) lead += amount.startsWith('-') ? 1 : -1;
    }
  }
  return lead > 0;
}

/** A statement has few distinct dates and very many lines. */
function rememberingDates(): typeof readDate {
  const known = new LRUCache<string, string, { text: string; order: DateOrder }>({
    max: 10_000,
    memoMethod: (_, __, { context }) => readDate(context.text, context.order) ?? '',
  });
  let last: { cell: string; order: DateOrder; date: string | undefined } | undefined;
  return (cell, order) => {
    if (last?.cell !== cell || last.order !== order) {
      const text = withoutTime(cell);
      last = { cell, order, date: known.memo(order + text, { context: { text, order } }) || undefined };
    }
    return last.date;
  };
}

export async function formatsOf(sheet: Sheet, options: ReadOptions): Promise<Formats> {
  // Places that write a decimal comma do not separate with one. That alone is too weak, so the currency must agree.
  function presumeDecimal(cell: string, record: CsvRecord): DecimalMark | undefined {
    const currency = cellAt(record, sheet.columns.currency).toUpperCase() || options.currency;
    const agrees = currency !== undefined && digitsOf(currency) === (cell.includes('.') ? 3 : 0);
    return sheet.separator === ',' && agrees ? '.' : undefined;
  }

  return {
    decimal: new Convention<DecimalMark>(
      sheet.name,
      {
        setting: 'decimal',
        choices: ['.', ','],
        columns: [...amountColumns(sheet.columns), sheet.columns.fee, sheet.columns.net].filter(
          (at) => at !== undefined,
        ),
        width: sheet.width,
        read: readAmount,
        presume: presumeDecimal,
      },
      options.decimal,
    ),
    dates: new Convention<DateOrder>(
      sheet.name,
      {
        setting: 'dateFormat',
        choices: ['DMY', 'MDY'],
        columns: sheet.columns.date === undefined ? [] : [sheet.columns.date],
        width: sheet.width,
        read: rememberingDates(),
        // Wherever dates are written with dots, the day comes first.
        presume: (cell) => (/^\d+\. ?\d+\./.test(cell) ? 'DMY' : undefined),
      },
      options.dateFormat,
    ),
    debitsAreNegative: await debitsAreNegative(sheet),
  };
}
