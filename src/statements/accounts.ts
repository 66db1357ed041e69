import { quoted, Refusal } from '../base/errors.js';

export const MOST_ACCOUNTS_NAMED = 10;

/** An account's number is the same in any case and grouping. */
export function bareAccount(written: string): string {
  return written.replace(/\s/g, '').toUpperCase();
}

export function noSuchAccount(fileName: string, found: Set<string>): Refusal {
  const named = [...found].slice(0, MOST_ACCOUNTS_NAMED).map(quoted).join(', ');
  return new Refusal('bad-file', `${fileName} has no statement of the \`account\` asked for; it has ${named}`);
}
