import { type SQL, sql } from 'drizzle-orm';
import { addBusinessDays } from '../../calendar/business-days.js';
import { addDays } from '../../calendar/dates.js';
import { type Queryable, rowsOf } from '../../db/database.js';
import { movements, typedDetails } from '../../db/schema/reconcile.js';
import { type Day, runIds } from '../day.js';
import type { ReconcileJob, Rule } from '../definition.js';
import { closeRows, isNotUndone, reopenRows } from './move-rows.js';
import { changeItems, changingItems, openIn } from '../open-items.js';
import { ROW_COLUMNS } from '../rows.js';
import { byAmountAndDate, byExactReference, byGroup, byReference, byReferenceInText } from './evidence.js';

const MOST_CANDIDATES_SHOWN = 5;

/**
 * Matches each tie that is the only one to agree for every row in it, and notes the others on their rows. Rows that a
 * weaker rule has matched within the look-back take part too, and that match is undone if this rule claims one.
 */
async function matchTies(
  tx: Queryable,
  job: ReconcileJob,
  day: Day,
  { rule, weakness, ties }: { rule: string; weakness: number; ties: SQL },
): Promise<void> {
  const isWeaker = sql`type = 'matched' and weakness > ${weakness}`;
  const claimByStrongerRules = sql`case when ties is null then 0
    else (select coalesce(max((value ->> 'claim')::integer), 0) from jsonb_each(ties) where key::integer < ${weakness}) end`;
  const accountsOf = (side: string): SQL => sql`count(account) filter (where side = ${side})`;
  const isInOneAccount = sql`${accountsOf('ours')} = 0 or ${accountsOf('theirs')} = 0 or min(account) = max(account)`;
  const own = sql`${String(weakness)}::text`;
  const chosen = await rowsOf<{ ids: string; matchedBefore: string | null }>(
    tx,
    sql`with free as materialized (
          select ${ROW_COLUMNS}, account, claim, repeats, cancelled, true as is_open
          from (select *, ${claimByStrongerRules} as claim from ${openIn(day.run.id)} as open) as open where claim < 2
          union all select ${ROW_COLUMNS}, account, 0, false, false, false from (select *, ${typedDetails(sql`details`)} from ${movements}) m
          where run_id = any(${runIds(day, addDays(day.date, -job.lookBack))}) and ${isWeaker} and ${isNotUndone(day)}),
        numbered as materialized (
          select row_number() over () as tie, ours || theirs as ids, bool_or(agrees) as agrees, bool_and(is_ripe) as is_ripe from (${ties}) as ties group by ours || theirs),
        all_members as materialized (select tie, agrees, is_ripe, row_id, side, tag, apart, account, is_open
          from (select *, unnest(ids) as row_id from numbered) as n join free using (row_id)),
        members as materialized (
          select *, count(*) filter (where agrees) over (partition by row_id) as choices from all_members
          where tie in (select tie from all_members group by tie having bool_or(is_open) and (count(apart) < count(*) or min(apart) <> max(apart))
            and (${isInOneAccount}))),
        chosen as materialized (
          select tie, string_agg(row_id::text, ' ') as ids, string_agg(row_id::text, ' ') filter (where not is_open) as "matchedBefore"
          from members where agrees and is_ripe group by tie having max(choices) = 1),
        counterparts as (select tie, side, (array_agg(tag order by tag))[1:${sql.raw(String(MOST_CANDIDATES_SHOWN))}] as tags from members group by tie, side),
        undecided as (
          select row_id, jsonb_build_object('claim', max(case when agrees then 2 else 1 end),
            'ids', (array_agg(distinct other_tag))[1:${sql.raw(String(MOST_CANDIDATES_SHOWN))}]) as tie
          from (select row_id, agrees, unnest(tags) as other_tag from members m join counterparts c on c.tie = m.tie and c.side <> m.side
            where is_open and not exists (select from chosen where chosen.tie = m.tie)) as tied group by row_id),
        changes as materialized (
          select row_id, nullif(coalesce(ties, '{}') - ${own} || jsonb_strip_nulls(jsonb_build_object(${own}, tie)), '{}') as new_value
          from ${openIn(day.run.id)} as open left join undecided using (row_id) where ties -> ${own} is distinct from tie),
        ${changingItems(day.run.id, 'ties')}
        select ids, "matchedBefore" from chosen`,
  );
  await reopenRows(
    tx,
    day,
    chosen.flatMap(({ matchedBefore }) => matchedBefore?.split(' ') ?? []),
    { among: isWeaker },
  );
  await closeRows(
    tx,
    day,
    chosen.map(({ ids }) => ids.split(' ')),
    { type: 'matched', rule, weakness },
  );
}

async function dueDatesOf(
  tx: Queryable,
  { calendar }: ReconcileJob,
  day: Day,
  days: number,
): Promise<Map<string, string>> {
  const dates = await rowsOf<{ since: string }>(
    tx,
    sql`select to_char(since, 'YYYY-MM-DD') as since from ${openIn(day.run.id)} as open group by since`,
  );
  return new Map(dates.map(({ since }) => [since, addBusinessDays(calendar, since, days)]));
}

/** Drops what carried rows say of rules that the job no longer has. Each rule that it has brings its own up to date. */
export function forgetTies(tx: Queryable, day: Day, weaknesses: number[]): Promise<void> {
  const kept = sql`(select jsonb_object_agg(key, value) from jsonb_each(ties) where key::integer = any(${sql.param(weaknesses)}::integer[]))`;
  const changes = sql`select row_id, ${kept} from ${openIn(day.run.id)} as open where ties is not null and ties is distinct from ${kept}`;
  return changeItems(tx, day.run.id, 'ties', changes);
}

export function pairExactly(tx: Queryable, job: ReconcileJob, day: Day, weakness: number): Promise<void> {
  return matchTies(tx, job, day, { rule: 'reference', weakness, ties: byExactReference() });
}

export async function applyRule(
  tx: Queryable,
  job: ReconcileJob,
  day: Day,
  rule: Rule,
  weakness: number,
): Promise<void> {
  const ties =
    rule.by === 'amount-and-date'
      ? byAmountAndDate(day.date, await dueDatesOf(tx, job, day, rule.within ?? job.settlesWithin))
      : { reference: byReference, 'reference-in-text': byReferenceInText, group: byGroup }[rule.by](rule.tolerance);
  await matchTies(tx, job, day, { rule: rule.by, weakness, ties });
}
