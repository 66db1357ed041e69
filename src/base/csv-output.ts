import { stringify } from 'csv-stringify/sync';

const NUMBER = /^[-+]?\d+(?:\.\d+)?$/;

/** Lines of CSV in which text stays text: a spreadsheet would run `=1+1`. A number keeps its sign. */
export function toCsv(rows: unknown[][], escapeFormulas = true, delimiter = ','): string {
  return stringify(rows, {
    delimiter,
    escape_formulas: escapeFormulas,
    cast: {
      string: (value) => (NUMBER.test(value) ? { value, escape_formulas: false } : value),
      number: (value) => ({ value: String(value), escape_formulas: false }),
      bigint: (value) => ({ value: String(value), escape_formulas: false }),
      boolean: String,
      date: (value) => value.toISOString(),
    },
  });
}
