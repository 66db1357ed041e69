import { Refusal } from '../base/errors.js';
import { type ReadOptions, readOptions } from '../statements/options.js';
import { validate } from '../base/validate.js';

/** The settings that have a flag of the same name. */
const SETTINGS = [
  'account',
  'sheet',
  'checkBalances',
  'currency',
  'decimal',
  'dateFormat',
  'separator',
  'encoding',
  'rejectLimit',
] as const;

/** Each holds `VALUE` for both files, or `ours:VALUE` and `theirs:VALUE` for one. */
export type ReadFlags = Partial<Record<'column' | (typeof SETTINGS)[number], string[]>>;

export function readOptionsFrom(flags: ReadFlags, side?: 'ours' | 'theirs'): ReadOptions {
  const values = (flag: keyof ReadFlags): string[] =>
    (flags[flag] ?? []).flatMap((value) => {
      const [, only, rest = ''] = /^(?:(ours|theirs):)?(.*)$/s.exec(value) ?? [];
      return only && only !== side ? [] : [rest];
    });
  const last = (flag: keyof ReadFlags): string | undefined => values(flag).at(-1);
  const columns = values('column').map((mapping): [string, string | false] => {
    const [, role, name] = /^(\w+)=(.+)$/.exec(mapping) ?? [];
    if (!role || !name)
      throw new Refusal('bad-request', '--column takes a role and a header name, as in --column amount=Betrag');
    return [role, name === 'false' ? false : name];
  });
  const rejectLimit = last('rejectLimit');
  const options = {
    columns: Object.fromEntries(columns),
    currency: last('currency'),
    account: last('account'),
    sheet: last('sheet'),
    checkBalances: last('checkBalances') !== 'false',
    decimal: last('decimal'),
    dateFormat: last('dateFormat')?.toUpperCase(),
    separator: last('separator')?.replace(/^(?:tab|\\t)$/, '\t'),
    encoding: last('encoding')?.toLowerCase(),
    rejectLimit: rejectLimit === undefined ? undefined : Number(rejectLimit),
  };
  return validate(readOptions, options, 'Options', 'bad-request');
}

/** The flag that stands for a setting in a command that has no config. */
export function flagOf(setting: string): string | undefined {
  const [name, role] = setting.split('.');
  if (name === 'columns' && role) return `--column ${role}=NAME`;
  if (!SETTINGS.some((one) => one === setting)) return undefined;
  return `--${setting.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`)}`;
}
