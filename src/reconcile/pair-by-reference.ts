import { type SQL, sql } from 'drizzle-orm';
import { addDays } from '../calendar/dates.js';
import { matchBlocks, openItems, rowBlocks, sources } from '../db/schema/reconcile.js';
import { type Day, sourceIds } from './day.js';

/**
 * One statement that turns the rows of some parts, new and carried, into matches and open items.
 *
 * Nearly every row has exactly one equal on the other side. Those are found by hashing, and only the rest is sorted
 * to pair off, oldest first, and to name what is left.
 */
export function pairByReference(day: Day, [firstPart, lastPart]: [number, number]): SQL {
  const inParts = sql`part between ${firstPart} and ${lastPart}`;
  const lastOverdue = addDays(day.date, -day.settlesWithin);
  // Not the view `rows`, which unpacks every array whether or not it is used.
  const candidates = (keys: SQL): SQL => sql`(
    select (source_id::bigint << 32) + unnest(lines) as id, is_ours, unnest(refs) collate "C" as reference,
      unnest(amounts) as amount, currency collate "C", part, ${keys} as key, date, false as repeats
    from ${rowBlocks} join (select id as source_id, side = 'ours' as is_ours, date from ${sources}) as source using (source_id)
    where source_id = any(${sourceIds(day)}) and ${inParts}
    union all
    select row_id, side = 'ours', reference collate "C", amount, currency collate "C", part, key, date, repeats
    from ${openItems} where run_id = ${day.openingRunId} and ${inParts}) as candidates`;

  return sql`
    with equals as materialized (
      select reference, amount, currency, min(id) filter (where is_ours) as ours, min(id) filter (where not is_ours) as theirs,
        count(*) = 2 and reference <> '' and min(id) filter (where is_ours) + min(id) filter (where not is_ours) is not null as plain
      from ${candidates(sql`null`)} group by reference, amount, currency),
    ranked as materialized (
      select *, row_number() over (partition by reference, amount, currency, is_ours order by date, length(key), key, id) as rank,
        case when reference = '' then 0
          else least(count(*) filter (where is_ours) over equal, count(*) filter (where not is_ours) over equal) end as pairs,
        count(*) over equal as equal_rows
      from ${candidates(sql`unnest(keys)`)}
      where reference in (select reference from equals where not plain)
      window equal as (partition by reference, amount, currency)),
    paired as (
      select currency, amount, ours, theirs from equals where plain
      union all
      select currency, amount, min(id) filter (where is_ours), min(id) filter (where not is_ours) from ranked
      where rank <= pairs and equal_rows > 2 group by reference, amount, currency, rank),
    stored_matches as (
      insert into ${matchBlocks} (run_id, rule, currency, pairwise, ours, theirs, ours_total, theirs_total)
      select ${day.run.id}, 'reference', currency, true, array_agg(ours), array_agg(theirs), sum(amount), sum(amount)
      from paired group by currency),
    named as (
      select *, repeats or pairs > 0 as has_twin,
        case when reference <> '' and count(*) over same = 2 and count(*) filter (where is_ours) over same = 1 then
            case when min(currency) over same = max(currency) over same then 'amount_differs' else 'currency_differs' end
          when repeats or pairs > 0 then 'duplicate'
          when is_ours then 'only_ours' else 'only_theirs' end as kind
      from ranked where rank > pairs window same as (partition by reference))
    insert into ${openItems} (run_id, part, row_id, side, date, key, reference, amount, currency, kind, pending, repeats)
    select ${day.run.id}, part, id, case when is_ours then 'ours' else 'theirs' end, date, key, reference, amount, currency,
      kind, kind in ('only_ours', 'only_theirs') and date > ${lastOverdue}, has_twin
    from named`;
}
