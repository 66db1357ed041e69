// A journal as text for other programs.
import { toCsv } from '../base/csv-output.js';
import { magnitude } from '../money/amount.js';
import type { JournalEntry } from '../reconcile/books/journal.js';

/** A row for each posting, with debits and credits in columns of their own, which is what accounting packages import. */
function journalAsCsv(entries: JournalEntry[]): string {
  const rows = entries.flatMap(({ id, date, currency, description, postings }) =>
    postings.map(({ account, amount }) => {
      const sides = amount.startsWith('-') ? ['', magnitude(amount)] : [amount, ''];
      return [id, date, account, ...sides, currency, description];
    }),
  );
  return toCsv([['id', 'date', 'account', 'debit', 'credit', 'currency', 'description'], ...rows]);
}

function journalForHledger(entries: JournalEntry[]): string {
  const textOf = ({ id, date, currency, description, postings }: JournalEntry): string[] => [
    `${date} (${id}) ${description}`,
    ...postings.map(({ account, amount }) => `    ${account.padEnd(24)}  ${amount.padStart(14)} ${currency}`),
  ];
  return entries.map((entry) => `${textOf(entry).join('\n')}\n\n`).join('');
}

export const JOURNAL_FORMATS = { csv: journalAsCsv, hledger: journalForHledger };
