import { sql } from 'drizzle-orm';
import { type Queryable, rowsOf } from '../../db/database.js';
import type { Day } from '../day.js';
import { openIn } from '../open-items.js';
import { storedRowsNamed } from '../row-names.js';
import { wordsOf } from './evidence.js';

/** A shorter word of a text, or one without a digit, is somebody's reference only by chance. */
const TELLING_WORD = '^(?=.*[0-9]).{4,}$';

/**
 * The references of our rows, open or long settled, that each open line carries or mentions, by the line's id. Only
 * lines that have the amount of one of our open rows are looked at.
 */
export async function referencesNamedByLines(tx: Queryable, day: Day): Promise<Record<string, string[]>> {
  const open = openIn(day.run.id);
  const lines = await rowsOf<{ id: string; words: string[] }>(
    tx,
    sql`select row_id as id, array[reference] || array(select value from jsonb_each_text(details -> 'references'))
          || array(select word from unnest(${wordsOf(sql`concat_ws(' ', reference, text)`)}) as word where word ~ ${TELLING_WORD}) as words
        from ${open} as line
        where side = 'theirs'
          and (amount in (select amount from ${open} as own where side = 'ours') or payer_amount in (select amount from ${open} as own where side = 'ours'))`,
  );
  const spellingsOf = (words: string[]): string[] =>
    words.filter(Boolean).flatMap((word) => [word, word.toUpperCase()]);
  const candidates = lines.flatMap(({ words }) => spellingsOf(words));
  const found = candidates.length ? await storedRowsNamed(tx, day, candidates, 'ours') : [];
  const known = new Set(found.map(({ reference }) => reference));
  const named = lines.map(({ id, words }) => [id, spellingsOf(words).filter((word) => known.has(word))] as const);
  return Object.fromEntries(named.filter(([, references]) => references.length > 0));
}
