import { data, type Message, message } from '../../base/message.js';
import { isKnownCurrency } from '../../money/currency.js';
import type { HeaderLine } from './header.js';
import { cellsOf } from './records.js';
import { readAmount } from './spelled-amounts.js';
import { readDate } from './spelled-dates.js';

const LONGEST_SUGGESTION = 1000;

/** The first line that is as full as the table, for a header none of whose names is known. */
export function likeliestHeader(candidates: HeaderLine[]): HeaderLine | undefined {
  const filled = ({ names }: HeaderLine): number => names.filter(Boolean).length;
  return candidates.reduce<HeaderLine | undefined>(
    (best, one) =>
      !best || (filled(one) > filled(best) && !one.names.some((name) => /^-?\d+$/.test(name))) ? one : best,
    undefined,
  );
}

/** Guesses each column's role from its values. It is only ever shown, for a person to check. */
export function suggestMapping({ line, separator, names }: HeaderLine, lines: string[]): Message | undefined {
  const rows = lines
    .slice(line, line + 50)
    .map((text) => cellsOf(text, separator))
    .filter((cells) => cells.length >= names.length);
  const free = new Map(
    names.map((name, column) => [name, rows.map((cells) => cells[column]?.trim() ?? '').filter(Boolean)]),
  );
  const mapping: [string, string][] = [];
  function choose(role: string, fits: (values: string[]) => boolean): void {
    const [name] = [...free].find(([title, values]) => title && values.length > 0 && fits(values)) ?? [];
    if (name === undefined || mapping.some(([taken]) => taken === role)) return;
    free.delete(name);
    mapping.push([role, name]);
  }
  const areAmounts = (values: string[]): boolean =>
    values.every((value) => readAmount(value, '.') ?? readAmount(value, ','));
  choose('date', (values) =>
    values.every(
      (value) => /\d\D+\d+\D+\d|^20\d{6}$/.test(value) && (readDate(value, 'DMY') ?? readDate(value, 'MDY')),
    ),
  );
  choose('currency', (values) => values.every((value) => isKnownCurrency(value.toUpperCase())));
  choose('amount', (values) => areAmounts(values) && values.some((value) => /[.,]/.test(value)));
  choose(
    'reference',
    (values) =>
      new Set(values).size === values.length &&
      values.every((value) => /^\S*\d\S*$/.test(value) && !/^-?\d+[.,]\d+$/.test(value)),
  );
  choose('amount', areAmounts);
  choose('text', (values) => values.some((value) => value.includes(' ')));
  if (!mapping.some(([role]) => role === 'amount')) return undefined;
  const columns = mapping.map(([role, name]) => `${role}: ${JSON.stringify(name)}`).join(', ');
  const flags = mapping.map(([role, name]) => `--column '${role}=${name.replaceAll("'", ' ')}'`).join(' ');
  return message`check and paste ${data(`columns: { ${columns} }`, LONGEST_SUGGESTION)}, or give ${data(flags, LONGEST_SUGGESTION)}`;
}
