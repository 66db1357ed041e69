// Each rule selects, from the rows in `free`, the ties that it sees: (ours, theirs, agrees, is_ripe), where the first
// two are arrays of row ids. A tie agrees if its amounts do, and is ripe unless the rule must wait or has too many.
// A line that was paid in another currency is in `free` twice: as it was settled, and `as_paid`.
import { type SQL, sql } from 'drizzle-orm';
import type { CalendarDate } from '../../calendar/dates.js';
import type { Side } from '../../db/schema/reconcile.js';

/** Past this many rows under one key, none is matched, and the rest are not even compared. */
const MOST_UNDER_A_KEY = 10;
const MOST_WORDS_IN_A_REFERENCE = 6;
/** Everything but letters, digits, and the dash and underscore that hold a reference such as INV-12 together. */
const WORD_BREAKS = '!"#$%&\'()*+,./:;<=>?@[\\]^`{|}~\n\t\u00a0';

/** The lines of a payout add up to it only as they were settled. */
const IS_PAID_OUT_AS_IT_IS = sql.raw(`not (as_paid and details ? 'group')`);

const other = (side: Side): Side => (side === 'ours' ? 'theirs' : 'ours');

function agree(tolerance = '0'): SQL {
  const allowed = tolerance.endsWith('%')
    ? sql`abs(a.amount) * ${tolerance.slice(0, -1)}::numeric / 100`
    : sql`${tolerance}::numeric`;
  return sql`a.currency = b.currency and abs(a.amount - b.amount) <= ${allowed}`;
}

/** Ties units with the same key. Each query selects key, ids, amount and currency. */
function tied(side: Side, ones: SQL, others: SQL, tolerance: string | undefined): SQL {
  const few = (units: SQL): SQL => sql`(
    select * from (select *, count(*) over (partition by key) <= ${MOST_UNDER_A_KEY} as is_few, row_number() over (partition by key) as place
      from (select distinct * from (${units}) as u (key, ids, amount, currency) where key <> '') as units) as ranked
    where place <= ${MOST_UNDER_A_KEY})`;
  const [ours, theirs] = side === 'ours' ? [ones, others] : [others, ones];
  return sql`select a.ids as ours, b.ids as theirs, ${agree(tolerance)} as agrees, a.is_few and b.is_few as is_ripe from ${few(ours)} a join ${few(theirs)} b using (key)`;
}

function bothWays(ties: (side: Side) => SQL): SQL {
  return sql`(${ties('ours')}) union all (${ties('theirs')})`;
}

/** Each row under each reference that it carries. */
function byName(side: Side): SQL {
  return sql`select reference, array[row_id], amount, currency from free where side = ${side}
    union all select (jsonb_each_text(details -> 'references')).value, array[row_id], amount, currency from free where side = ${side} and details ? 'references'`;
}

export function wordsOf(text: SQL): SQL {
  const spaced = sql`' ' || translate(${text}, ${WORD_BREAKS}, ${' '.repeat(WORD_BREAKS.length)}) || ' '`;
  return sql`array_remove(string_to_array(regexp_replace(${spaced}, '[-_]+ | [-_]+', ' ', 'g'), ' '), '')`;
}

/** Ties units to the other side's rows that mention their key, as whole words in any case. */
function mentioned(side: Side, units: SQL, tolerance: string | undefined): SQL {
  const phrases = sql`
    select array_to_string(words[start:start + length - 1], ' '), array[row_id], amount, currency
    from (select *, generate_subscripts(words, 1) as start, (select lengths from wanted_lengths) as lengths
      from (select *, ${wordsOf(sql`lower(concat_ws(' ', reference, text))`)} as words from free where side = ${other(side)} offset 0) as texts) as starts,
      unnest(lengths) as length`;
  return sql`
    with wanted as materialized (select array_to_string(words, ' ') as key, ids, amount, currency, cardinality(words) as length
      from (select ${wordsOf(sql`lower(key)`)} as words, ids, amount, currency from (${units}) as u (key, ids, amount, currency) where key <> '' offset 0) as named),
    wanted_lengths as (select array_agg(distinct length) as lengths from wanted where length between 1 and ${MOST_WORDS_IN_A_REFERENCE})
    ${tied(side, sql`select key, ids, amount, currency from wanted`, sql`select * from (${phrases}) as p (key, ids, amount, currency) where key in (select key from wanted)`, tolerance)}`;
}

/** Equal rows pair off one to one, as in the first pass: open ones before matched ones, and oldest first. */
export function byExactReference(): SQL {
  const ranked = (side: Side): SQL => sql`(
    select row_id, reference, amount, currency, is_dispute, row_number() over (partition by reference, amount, currency, is_dispute
      order by is_open desc, apart is not null, as_paid, account is not null, date, length(key), key, row_id) as rank
    from free where side = ${side} and reference <> '' and reference in (select reference from free where side = ${other(side)}))`;
  return sql`select array[a.row_id] as ours, array[b.row_id] as theirs, true as agrees, true as is_ripe
    from ${ranked('ours')} a join ${ranked('theirs')} b using (reference, amount, currency, is_dispute, rank)`;
}

export function byReference(tolerance: string | undefined): SQL {
  const shared = (side: Side): SQL =>
    sql`select * from (${byName(side)}) as n (key, ids, amount, currency) where key in (select key from (${byName(other(side))}) as n (key, ids, amount, currency))`;
  return tied('ours', shared('ours'), shared('theirs'), tolerance);
}

export function byReferenceInText(tolerance: string | undefined): SQL {
  const ties = (side: Side): SQL =>
    mentioned(side, sql`select reference, array[row_id], amount, currency from free where side = ${side}`, tolerance);
  // A table has no text, and a line's reference would only be found in a row's again.
  return sql`(${ties('ours')}) union all (select * from (${ties('theirs')}) as ties where exists (select from free where side = 'ours' and text <> ''))`;
}

/** Rows with a `group`, or else several with one reference, such as instalments, against one row that names them. */
export function byGroup(tolerance: string | undefined): SQL {
  const groups = (side: Side): SQL => sql`
    select coalesce(details ->> 'group', reference), array_agg(row_id order by row_id), sum(amount), currency from free
    where side = ${side} and not repeats and ${IS_PAID_OUT_AS_IT_IS} group by 1, currency having count(*) > 1 or bool_or(details ? 'group')`;
  const anyGroups = (side: Side): SQL =>
    sql`exists (select from (${groups(side)}) as g (key, ids, amount, currency) where key <> '')`;
  return bothWays(
    (side) =>
      sql`select * from ((${tied(side, groups(side), byName(other(side)), tolerance)}) union all (${mentioned(side, groups(side), tolerance)})) as ties where ${anyGroups(side)}`,
  );
}

/**
 * An equal amount within the days that a row may take. Until those are over, its own line may still come, or a second
 * one that fits as well, so the rule waits. Two of a kind already rule a match out, so no more than three are compared.
 * A line that names some of our rows, as `named` says by its id, fits no other.
 */
export function byAmountAndDate(
  today: CalendarDate,
  dueDates: Map<CalendarDate, CalendarDate>,
  named: Record<string, string[]>,
): SQL {
  const units = (side: Side): SQL => sql`(
    select * from (select *, row_number() over (partition by currency, amount, date, since) as place
      from (select array_agg(row_id order by row_id) as ids, sum(amount) as amount, currency, max(date) as date, max(since) as since, min(reference) as reference from free
        where side = ${side} and claim = 0 and not repeats and not cancelled and ${IS_PAID_OUT_AS_IT_IS}
        group by currency, details ->> 'group', case when details ? 'group' then 0 else row_id end) as units) as ranked
    where place <= 3)`;
  return sql`
    select a.ids as ours, b.ids as theirs, true as agrees, due <= ${today} as is_ripe
    from ${units('ours')} a join unnest(${sql.param([...dueDates.keys()])}::date[], ${sql.param([...dueDates.values()])}::date[]) as d (since, due) using (since)
    join ${units('theirs')} b on (a.amount, a.currency) = (b.amount, b.currency) and b.date between a.date and due
    where cardinality(b.ids) > 1 or coalesce((${JSON.stringify(named)}::jsonb -> b.ids[1]::text) ? a.reference, true)`;
}
