// Carries out a rule that is SQL.
import { type SQL, sql } from 'drizzle-orm';
import { type Queryable, rowsOf } from '../../db/database.js';
import { CLAIM } from '../../db/schema/reconcile.js';
import type { Day } from '../day.js';
import type { ReconcileJob } from '../definition.js';
import { FINDING_OF_RULE } from './evidence/why.js';
import {
  freeRows,
  isWeakerThan,
  MOST_CANDIDATES_SHOWN,
  MOST_SHOWN_OF_A_SET,
  notingTies,
  type RuleAtWork,
} from './free-rows.js';
import { PARTY_ACCOUNT } from './learned.js';
import { closeRows, reopenRows } from './move-rows.js';
import { ROW_COLUMNS, rowColumnsWith } from '../rows.js';
import { type Parties, withoutOtherPayers } from './other-payers.js';

/**
 * Matches each tie that is the only one to agree for every row in it, and notes the others on their rows. Rows that a
 * weaker rule has matched within the look-back take part too, and that match is undone if this rule claims one.
 */
export async function matchTies(
  tx: Queryable,
  job: ReconcileJob,
  day: Day,
  { rule, weakness, as }: RuleAtWork,
  ties: SQL,
): Promise<void> {
  const accountsOf = (side: string): SQL => sql`count(account) filter (where side = ${side})`;
  const isInOneAccount = sql`${accountsOf('ours')} = 0 or ${accountsOf('theirs')} = 0 or min(account) = max(account)`;
  const isOfOneKind = sql`${rule === 'group'} or count(*) > 2 or bool_and(is_dispute) = bool_or(is_dispute)`;
  const finding = sql`${FINDING_OF_RULE[rule]}::text`;
  const state = sql`account, claim, repeats, cancelled, is_open, is_dispute`;
  const found = await rowsOf<{ ids: string; matchedBefore: string | null } & Parties>(
    tx,
    sql`with free_rows as materialized (select * from (${freeRows(job, day, weakness)}) as rows where claim < ${CLAIM.tie}),
        free as not materialized (
          select ${ROW_COLUMNS}, ${state}, false as as_paid from free_rows
          union all select ${rowColumnsWith({ amount: sql`paid`, currency: sql`payer_currency` })}, ${state}, true from free_rows where paid is not null),
        numbered as materialized (
          select row_number() over () as tie, ours || theirs as ids, bool_or(agrees) as agrees, bool_and(is_ripe) as is_ripe from (${ties}) as ties group by ours || theirs),
        all_members as materialized (select tie, agrees, is_ripe, size, row_id, side, tag, amount, currency, apart, account, is_open, is_dispute,
            details ->> 'party' as party, ${PARTY_ACCOUNT} as party_account
          from (select *, unnest(ids) as row_id, cardinality(ids) as size from numbered) as n join free_rows using (row_id)),
        kept_apart as (select tie from (select tie, size, unnest(apart) as decision from all_members) as marks group by tie, size, decision having count(*) = size),
        members as materialized (
          select *, count(*) filter (where agrees) over (partition by row_id) as choices from all_members
          where tie in (select tie from all_members group by tie having bool_or(is_open) and (${isInOneAccount}) and (${isOfOneKind}) except table kept_apart)),
        chosen as materialized (
          select tie, string_agg(row_id::text, ' ') as ids, string_agg(row_id::text, ' ') filter (where not is_open) as "matchedBefore",
            array_agg(distinct party) filter (where side = 'ours' and party is not null) as customers,
            case when count(*) filter (where side = 'theirs') = 1 then jsonb_strip_nulls(jsonb_build_object(
              'party', min(party) filter (where side = 'theirs'), 'partyAccount', min(party_account) filter (where side = 'theirs'))) end as payer
          from members where agrees and is_ripe group by tie having max(choices) = 1),
        counterparts as (
          select tie, side, (array_agg(tag order by tag))[1:${MOST_CANDIDATES_SHOWN}::integer] as tags, case when count(*) > 1 then jsonb_build_object(
            'ids', (array_agg(tag order by tag))[1:${MOST_SHOWN_OF_A_SET}::integer], 'rows', count(*), 'amount', sum(amount)::text, 'currency', min(currency)) end as as_a_set
          from members group by tie, side),
        undecided as (
          select row_id, jsonb_build_object('claim', max(case when agrees then ${CLAIM.tie}::integer else ${CLAIM.doubt}::integer end), 'ids', (array_agg(distinct other_tag))[1:${MOST_CANDIDATES_SHOWN}::integer],
            'why', ${finding} || case when bool_or(agrees) then '; same amount, but it may not be the only fit' else '; another amount' end,
            'sets', (array_agg(distinct as_a_set) filter (where as_a_set is not null))[1:${MOST_CANDIDATES_SHOWN}::integer]) as tie
          from (select row_id, agrees, as_a_set, unnest(tags) as other_tag from members m join counterparts c on c.tie = m.tie and c.side <> m.side
            where is_open and not exists (select from chosen where chosen.tie = m.tie)) as tied group by row_id),
        ${notingTies(day, weakness)}
        select ids, "matchedBefore", customers, payer from chosen`,
  );
  const chosen = rule === 'reference' ? found : await withoutOtherPayers(tx, day, found);
  await reopenRows(
    tx,
    day,
    chosen.flatMap(({ matchedBefore }) => matchedBefore?.split(' ') ?? []),
    { among: isWeakerThan(weakness) },
  );
  await closeRows(
    tx,
    day,
    chosen.map(({ ids }) => ({ parts: ids.split(' ').map((id) => ({ id })), isGuessed: rule === 'amount-and-date' })),
    { type: 'matched', rule, weakness, as },
  );
}
