// Pieces of the rules that are SQL. Each of those selects, from the rows in `free`, the ties that it sees: (ours, theirs, agrees, is_ripe), where the first
// two are arrays of row ids. A tie agrees if its amounts do, and is ripe unless the rule must wait or has too many.
// A line that was paid in another currency is in `free` twice: as it was settled, and `as_paid`.
import { type SQL, sql } from 'drizzle-orm';
import type { Side } from '../../db/schema/reconcile.js';

/** Past this many rows under one key, none is matched, and the rest are not even compared. */
const MOST_UNDER_A_KEY = 10;
const MOST_WORDS_IN_A_REFERENCE = 6;
/** Everything but letters, digits, and the dash and underscore that hold a reference such as INV-12 together. */
const WORD_BREAKS = '!"#$%&\'()*+,./:;<=>?@[\\]^`{|}~\n\t\u00a0';

/** The lines of a payout add up to it only as they were settled. */
export const IS_PAID_OUT_AS_IT_IS = sql.raw(`not (as_paid and details ? 'group')`);

export const otherSide = (side: Side): Side => (side === 'ours' ? 'theirs' : 'ours');

function agree(tolerance = '0'): SQL {
  const allowed = tolerance.endsWith('%')
    ? sql`abs(a.amount) * ${tolerance.slice(0, -1)}::numeric / 100`
    : sql`${tolerance}::numeric`;
  return sql`a.currency = b.currency and abs(a.amount - b.amount) <= ${allowed}`;
}

/** Ties units with the same key. Each query selects key, ids, amount and currency. */
export function tied(side: Side, ones: SQL, others: SQL, tolerance: string | undefined): SQL {
  const few = (units: SQL): SQL => sql`(
    select * from (select *, count(*) over (partition by key) <= ${MOST_UNDER_A_KEY} as is_few, row_number() over (partition by key) as place
      from (select distinct * from (${units}) as u (key, ids, amount, currency) where key <> '') as units) as ranked
    where place <= ${MOST_UNDER_A_KEY})`;
  const [ours, theirs] = side === 'ours' ? [ones, others] : [others, ones];
  return sql`select a.ids as ours, b.ids as theirs, ${agree(tolerance)} as agrees, a.is_few and b.is_few as is_ripe from ${few(ours)} a join ${few(theirs)} b using (key)`;
}

export function bothWays(ties: (side: Side) => SQL): SQL {
  return sql`(${ties('ours')}) union all (${ties('theirs')})`;
}

/** Each row under each reference that it carries. */
export function byName(side: Side): SQL {
  return sql`select reference, array[row_id], amount, currency from free where side = ${side}
    union all select (jsonb_each_text(details -> 'references')).value, array[row_id], amount, currency from free where side = ${side} and details ? 'references'`;
}

export function wordsOf(text: SQL): SQL {
  const spaced = sql`' ' || translate(${text}, ${WORD_BREAKS}, ${' '.repeat(WORD_BREAKS.length)}) || ' '`;
  return sql`array_remove(string_to_array(regexp_replace(${spaced}, '[-_]+ | [-_]+', ' ', 'g'), ' '), '')`;
}

/** Ties units to the other side's rows that mention their key, as whole words in any case. */
export function mentioned(side: Side, units: SQL, tolerance: string | undefined): SQL {
  const phrases = sql`
    select array_to_string(words[start:start + length - 1], ' '), array[row_id], amount, currency
    from (select *, generate_subscripts(words, 1) as start, (select lengths from wanted_lengths) as lengths
      from (select *, ${wordsOf(sql`lower(concat_ws(' ', reference, text))`)} as words from free where side = ${otherSide(side)} offset 0) as texts) as starts,
      unnest(lengths) as length`;
  return sql`
    with wanted as materialized (select array_to_string(words, ' ') as key, ids, amount, currency, cardinality(words) as length
      from (select ${wordsOf(sql`lower(key)`)} as words, ids, amount, currency from (${units}) as u (key, ids, amount, currency) where key <> '' offset 0) as named),
    wanted_lengths as (select array_agg(distinct length) as lengths from wanted where length between 1 and ${MOST_WORDS_IN_A_REFERENCE})
    ${tied(side, sql`select key, ids, amount, currency from wanted`, sql`select * from (${phrases}) as p (key, ids, amount, currency) where key in (select key from wanted)`, tolerance)}`;
}
