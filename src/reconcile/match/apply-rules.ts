import { type SQL, sql } from 'drizzle-orm';
import { addBusinessDays } from '../../calendar/business-days.js';
import { addDays } from '../../calendar/dates.js';
import { type Queryable, rowsOf } from '../../db/database.js';
import type { DifferenceKind } from '../../db/schema/books.js';
import { movements, typedDetails } from '../../db/schema/reconcile.js';
import { type Day, runIds } from '../day.js';
import type { ReconcileJob, Rule } from '../definition.js';
import { referencesNamedByLines } from './contrary-evidence.js';
import { closeRows, reopenRows } from './move-rows.js';
import { changeItems, changingItems, openIn } from '../open-items.js';
import { IS_DISPUTE, PAID, ROW_COLUMNS, rowColumnsWith } from '../rows.js';
import { byAmountAndDate, byExactReference, byGroup, byReference, byReferenceInText } from './evidence.js';
import { isNotUndone } from './standing.js';

const MOST_CANDIDATES_SHOWN = sql.raw('5');
const MOST_SHOWN_OF_A_SET = sql.raw('20');

/**
 * Matches each tie that is the only one to agree for every row in it, and notes the others on their rows. Rows that a
 * weaker rule has matched within the look-back take part too, and that match is undone if this rule claims one.
 */
async function matchTies(
  tx: Queryable,
  job: ReconcileJob,
  day: Day,
  { rule, weakness, ties, as }: { rule: string; weakness: number; ties: SQL; as?: DifferenceKind },
): Promise<void> {
  const isWeaker = sql`type = 'matched' and weakness > ${weakness}`;
  const claimByStrongerRules = sql`case when ties is null then 0
    else (select coalesce(max((value ->> 'claim')::integer), 0) from jsonb_each(ties) where key::integer < ${weakness}) end`;
  const accountsOf = (side: string): SQL => sql`count(account) filter (where side = ${side})`;
  const isInOneAccount = sql`${accountsOf('ours')} = 0 or ${accountsOf('theirs')} = 0 or min(account) = max(account)`;
  const isOfOneKind = sql`${rule === 'group'} or count(*) > 2 or bool_and(is_dispute) = bool_or(is_dispute)`;
  const own = sql`${String(weakness)}::text`;
  const state = sql`account, claim, repeats, cancelled, is_open, is_dispute`;
  const chosen = await rowsOf<{ ids: string; matchedBefore: string | null }>(
    tx,
    sql`with free_rows as materialized (
          select *, ${IS_DISPUTE} as is_dispute from (
            select ${ROW_COLUMNS}, account, ${PAID} as paid, payer_currency, claim, repeats, cancelled, true as is_open
            from (select *, ${claimByStrongerRules} as claim from ${openIn(day.run.id)} as open) as open where claim < 2
            union all select ${ROW_COLUMNS}, account, ${PAID}, payer_currency, 0, false, false, false from (select *, ${typedDetails(sql`details`)} from ${movements}) m
            where run_id = any(${runIds(day, addDays(day.date, -job.lookBack))}) and ${isWeaker} and ${isNotUndone(day)}
              and match not in (select match from ${movements} where run_id = any(${runIds(day)}) and whole is not null and match is not null)) as rows),
        free as not materialized (
          select ${ROW_COLUMNS}, ${state}, false as as_paid from free_rows
          union all select ${rowColumnsWith({ amount: sql`paid`, currency: sql`payer_currency` })}, ${state}, true from free_rows where paid is not null),
        numbered as materialized (
          select row_number() over () as tie, ours || theirs as ids, bool_or(agrees) as agrees, bool_and(is_ripe) as is_ripe from (${ties}) as ties group by ours || theirs),
        all_members as materialized (select tie, agrees, is_ripe, size, row_id, side, tag, amount, currency, apart, account, is_open, is_dispute
          from (select *, unnest(ids) as row_id, cardinality(ids) as size from numbered) as n join free_rows using (row_id)),
        kept_apart as (select tie from (select tie, size, unnest(apart) as decision from all_members) as marks group by tie, size, decision having count(*) = size),
        members as materialized (
          select *, count(*) filter (where agrees) over (partition by row_id) as choices from all_members
          where tie in (select tie from all_members group by tie having bool_or(is_open) and (${isInOneAccount}) and (${isOfOneKind}) except table kept_apart)),
        chosen as materialized (
          select tie, string_agg(row_id::text, ' ') as ids, string_agg(row_id::text, ' ') filter (where not is_open) as "matchedBefore"
          from members where agrees and is_ripe group by tie having max(choices) = 1),
        counterparts as (
          select tie, side, (array_agg(tag order by tag))[1:${MOST_CANDIDATES_SHOWN}] as tags, case when count(*) > 1 then jsonb_build_object(
            'ids', (array_agg(tag order by tag))[1:${MOST_SHOWN_OF_A_SET}], 'rows', count(*), 'amount', sum(amount)::text, 'currency', min(currency)) end as as_a_set
          from members group by tie, side),
        undecided as (
          select row_id, jsonb_build_object('claim', max(case when agrees then 2 else 1 end), 'ids', (array_agg(distinct other_tag))[1:${MOST_CANDIDATES_SHOWN}],
            'sets', (array_agg(distinct as_a_set) filter (where as_a_set is not null))[1:${MOST_CANDIDATES_SHOWN}]) as tie
          from (select row_id, agrees, as_a_set, unnest(tags) as other_tag from members m join counterparts c on c.tie = m.tie and c.side <> m.side
            where is_open and not exists (select from chosen where chosen.tie = m.tie)) as tied group by row_id),
        changes as materialized (
          select row_id, nullif(coalesce(ties, '{}') - ${own} || jsonb_strip_nulls(jsonb_build_object(${own}, tie)), '{}') as new_value
          from ${openIn(day.run.id)} as open left join undecided using (row_id) where ties -> ${own} is distinct from jsonb_strip_nulls(tie)),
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
    chosen.map(({ ids }) => ids.split(' ').map((id) => ({ id }))),
    { type: 'matched', rule, weakness, as },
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
  if (rule.by === 'amount-and-date') {
    const dueDates = await dueDatesOf(tx, job, day, rule.within ?? job.settlesWithin);
    const ties = byAmountAndDate(day.date, dueDates, await referencesNamedByLines(tx, day));
    return matchTies(tx, job, day, { rule: rule.by, weakness, ties });
  }
  const { by, tolerance, as = tolerance?.endsWith('%') ? 'discount' : 'rounding' } = rule;
  const ties = { reference: byReference, 'reference-in-text': byReferenceInText, group: byGroup }[by](tolerance);
  await matchTies(tx, job, day, { rule: by, weakness, ties, as });
}
