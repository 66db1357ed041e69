import { type SQL, sql } from 'drizzle-orm';
import {
  accountIn,
  matchBlocks,
  movements,
  openItems,
  rowBlocks,
  type Side,
  sources,
} from '../../db/schema/reconcile.js';
import { type Day, sourceIds } from '../day.js';
import { clocksOf, type ReconcileJob } from '../definition.js';
import { KIND, SAME_REFERENCE } from './classify-breaks.js';
import { endItems, openIn } from '../open-items.js';
import { IS_DISPUTE, ROW_COLUMNS, TAG, UNPACKED_ROW_ID, withTwin } from '../rows.js';
import { businessDayOf } from '../read/table-query.js';

/** A payment that comes after the other side's cut-off sets out a day later. Of several sources, the earliest cut-off counts. */
function sinceOf(job: ReconcileJob): SQL {
  const byTheClocksOf = (side: Side): SQL => {
    const own = clocksOf(job, side).filter(({ timeZone, cutOff }) => cutOff ?? timeZone !== job.timeZone);
    const dates = own.map(({ timeZone, cutOff }) => businessDayOf(sql`at`, timeZone, cutOff));
    return sql`greatest(${sql.join([sql`date`, ...dates], sql`, `)})`;
  };
  return sql`coalesce(since, case when is_ours then ${byTheClocksOf('theirs')} else ${byTheClocksOf('ours')} end)`;
}

/** Puts rows that say the same in an order that a corrected file does not change. */
const ACCOUNT = sql.raw(`details::jsonb ->> 'account'`);

/** A pair in `match_blocks` is two whole rows, and keeps no memory of what was unmatched. */
export const IS_LEFT_TO_THE_RULES = sql.raw('(apart is not null or whole is not null)');

export interface Pairing {
  /** Some of the day's entries are repeats, and do not count. */
  hasRepeats: boolean;
  withinAccounts: boolean;
  /** Some of the rows are chargebacks, which are equal only to their like. */
  hasDisputes: boolean;
}

/**
 * One statement that turns the rows of some parts, new and carried, into exact matches and open items.
 *
 * Nearly every row has exactly one equal on the other side. Those are found by hashing, a currency of a part at a time,
 * so that the table stays in the processor's cache. Only the rest is unpacked in full and sorted, to pair off, oldest
 * first, and to name what is left.
 */
export function pairByReference(
  job: ReconcileJob,
  day: Day,
  [firstPart, lastPart]: [number, number],
  { hasRepeats, withinAccounts, hasDisputes }: Pairing,
): SQL {
  const inParts = sql`part between ${firstPart} and ${lastPart}`;
  const inOne = sql`part = one.part and currency = one.currency`;
  const packed = sql`source_id = any(${sourceIds(day)})`;
  const carried = sql`${openIn(day.openingRunId)} as carried`;
  const isCarrying = Boolean(day.basis?.length);
  // Only rows of the same account are equal here. The rules then pair one that names none with one that does.
  const particulars = [withinAccounts && accountIn(sql`details::jsonb`), hasDisputes && IS_DISPUTE].filter(
    (one) => one !== false,
  );
  const needsDetails = particulars.length > 0;
  const withParticulars = sql`, concat(${sql.join(particulars, sql`, `)}) as particulars`.if(needsDetails);
  const andParticulars = sql`, particulars`.if(needsDetails);
  const matchesExactly = sql.raw(job.rules[0]?.by === 'reference' ? `reference <> ''` : 'false');
  const mayPair = sql`${matchesExactly} and not ${IS_LEFT_TO_THE_RULES}`;
  const isNoRepeat = (id: SQL): SQL | undefined =>
    sql`where not exists (select from ${movements} where run_id = ${day.run.id} and type = 'repeated' and row_id = ${id})`.if(
      hasRepeats,
    );
  // Not the view `rows`, which unpacks every array whether or not it is used.
  const blocks = sql`${rowBlocks} join (
    select id as source_id, side = 'ours' as is_ours, case side when 'ours' then 1 else -1 end as sign, date
    from ${sources} where id = any(${sourceIds(day)})) as source using (source_id)`;
  // Their ids are negative, and that of a row which is left to the rules is 0, so `min` and `max` say all about a group.
  const inBrief = sql`(select * ${withParticulars} from (
    select sign * (${UNPACKED_ROW_ID}) as id, unnest(refs) collate "C" as reference, unnest(amounts) as amount
      ${sql`, unnest(details) as details`.if(needsDetails)}
    from ${blocks} where ${packed} and ${inOne}
    union all
    select case when ${IS_LEFT_TO_THE_RULES} then 0 when side = 'ours' then row_id else -row_id end, reference collate "C", amount
      ${sql`, details::text`.if(needsDetails)}
    from ${carried} where ${inOne}) as all_rows ${isNoRepeat(sql`abs(all_rows.id)`)}) as candidates`;
  const inFull = sql`(select * ${withParticulars} from (
    select ${UNPACKED_ROW_ID} as id, is_ours, unnest(refs) collate "C" as reference, unnest(amounts) as amount, currency collate "C",
      null::integer[] as apart, null::numeric as whole, part, date, null::date as since, unnest(instants) as at, unnest(keys) as key, unnest(texts) as text,
      unnest(details) as details, null as tag, false as repeats, false as cancelled, null as kind
    from ${blocks} where ${packed} and ${inParts}
    union all
    select row_id, side = 'ours', reference collate "C", amount, currency collate "C", apart, whole, part, date, since, null, key, text,
      details::text, tag, repeats, cancelled, kind
    from ${carried} where ${inParts}) as all_rows ${isNoRepeat(sql`all_rows.id`)}) as candidates`;

  const noLongerCarried = sql`select * from ${carried} where ${inParts}
    and not exists (select from named where is_unchanged and named.row_id = carried.row_id)`;

  return sql`
    with sorted_out as materialized (
      select * from (select part, currency from ${rowBlocks} where ${packed} and ${inParts}
        union select part, currency from ${carried} where ${inParts}) as one,
      lateral (
        select array_agg(ours) filter (where plain) as ours, array_agg(theirs) filter (where plain) as theirs,
          sum(amount) filter (where plain) as total, array_agg(reference) filter (where not plain) as other_references
        from (select reference, amount, max(id) as ours, -min(id) as theirs, count(*) = 2 and min(id) < 0 and max(id) > 0 and ${matchesExactly} as plain
          from ${inBrief} group by reference, amount ${andParticulars} offset 0) as equals) as found),
    ranked as materialized (
      select *, row_number() over (partition by reference, amount, currency ${andParticulars}, is_ours order by ${IS_LEFT_TO_THE_RULES}, date, length(key), key, ${ACCOUNT}, id) as rank,
        least(count(*) filter (where is_ours and ${mayPair}) over equal, count(*) filter (where not is_ours and ${mayPair}) over equal) as pairs,
        count(*) over equal as equal_rows,
        row_number() over (partition by reference, amount, currency, is_ours, tag, date, key, coalesce(text, '') order by ${ACCOUNT}, id) as twin
      from ${inFull} where reference in (select unnest(other_references) from sorted_out)
      window equal as (partition by reference, amount, currency ${andParticulars})),
    paired_off as (
      select currency, amount, min(id) filter (where is_ours) as ours, min(id) filter (where not is_ours) as theirs from ranked
      where rank <= pairs and equal_rows > 2 group by reference, amount, currency ${andParticulars}, rank),
    stored_matches as (
      insert into ${matchBlocks} (run_id, currency, ours, theirs, total)
      select ${day.run.id}::integer, currency, ours, theirs, total from sorted_out where ours is not null
      union all
      select ${day.run.id}, currency, array_agg(ours), array_agg(theirs), sum(amount) from paired_off group by currency),
    left_over as (
      select part, id as row_id, case when is_ours then 'ours' else 'theirs' end as side, date, ${sinceOf(job)} as since, key, reference, amount,
        currency, text, details::jsonb, tag as carried_tag, apart, whole, repeats or pairs > 0 as repeats, cancelled, twin,
        kind as carried_kind, repeats as carried_repeats
      from ranked where rank > pairs),
    named as materialized (
      select *, ${isCarrying} and (kind, repeats) is not distinct from (carried_kind, carried_repeats) as is_unchanged
      from (select *, coalesce(carried_tag, ${withTwin(TAG, sql`twin`)}) as tag, ${KIND} as kind from left_over ${SAME_REFERENCE}) as kinds)
    ${sql`, ended as (${endItems(day.run.id, noLongerCarried)})`.if(isCarrying)}
    insert into ${openItems} (run_id, ${ROW_COLUMNS}, repeats, cancelled, kind)
    select ${day.run.id}, ${ROW_COLUMNS}, repeats, cancelled, kind from named where not is_unchanged`;
}
