import { Refusal } from '../base/errors.js';
import { type ReadOptions, readOptions } from '../statements/options.js';
import { validate } from '../base/validate.js';

/** Each holds `VALUE` for both files, or `ours:VALUE` and `theirs:VALUE` for one. */
export type ReadFlags = Partial<
  Record<
    | 'column'
    | 'account'
    | 'sheet'
    | 'checkBalances'
    | 'currency'
    | 'decimal'
    | 'dateFormat'
    | 'separator'
    | 'encoding'
    | 'rejectLimit',
    string[]
  >
>;

const FLAG_OF_SETTING =
  /`(columns\.(\w+)|account|sheet|checkBalances|currency|decimal|dateFormat|separator|encoding|rejectLimit)`/g;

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
  return validate(readOptions, options, 'Options');
}

/** Without a config, a message that names a setting must name its flag too. */
export async function namingFlags<Result>(work: () => Promise<Result>): Promise<Result> {
  try {
    return await work();
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    throw new Refusal(
      'bad-request',
      error.message.replace(FLAG_OF_SETTING, (setting, name: string, role?: string) => {
        const flag = role
          ? `--column ${role}=NAME`
          : `--${name.replace(/[A-Z]/, (letter) => `-${letter.toLowerCase()}`)}`;
        return `${setting} (${flag})`;
      }),
    );
  }
}
