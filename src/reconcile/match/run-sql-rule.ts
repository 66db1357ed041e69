// Runs a rule that is written in SQL. The rule proposes candidates (see `rules/candidates.ts`). A candidate becomes a
// match if no other agreeing candidate has any of its rows. The other candidates are noted on their rows.
//
//   candidate  ours  theirs  amounts agree
//   1          A     x       yes            matched
//   2          B     y       yes            noted as a tie, because y is also in 3
//   3          C     y       yes            noted as a tie
import { type SQL, sql } from 'drizzle-orm';
import { type Queryable, queryRows } from '../../db/database.js';
import { CLAIM } from '../../db/schema/open-items.js';
import type { Day } from '../day.js';
import type { ReconcileJob, Rule } from '../definition.js';
import { ROW_COLUMNS, rowColumnsWith } from '../row-sql.js';
import { MAX_CANDIDATES_SHOWN, MAX_SHOWN_OF_A_SET, replacingNotes } from './candidate-notes.js';
import { FINDING_OF_RULE } from './evidence/explain.js';
import { matchableRows, isWeakerThan, type RankedRule } from './matchable-rows.js';
import { PARTY_ACCOUNT } from './learned-accounts.js';
import { closeRows } from './close-rows.js';
import { type Parties, withoutOtherPayers } from './other-payers.js';
import { reopenRows } from './reopen-rows.js';
import { MATCHABLE } from './rules/candidates.js';

interface Winner extends Parties {
  rowIds: string[];
  /** Those of its rows that a weaker rule has matched. */
  matchedBefore: string[] | null;
}

/** Each row as it was settled and, if the payer sent another currency, once more as it was paid. */
function inBothCurrencies(rows: SQL): SQL {
  const state = sql`account, claim, repeats, cancelled, is_open, is_dispute`;
  const asPaid = rowColumnsWith({ amount: sql`paid`, currency: sql`payer_currency` });
  return sql`
    select ${ROW_COLUMNS}, ${state}, false as as_paid from ${rows}
    union all select ${asPaid}, ${state}, true from ${rows} where paid is not null`;
}

/** Numbers the rule's candidates. Those with the same rows become one. */
function numbered(proposed: SQL): SQL {
  return sql`
    select row_number() over () as candidate, ours || theirs as ids, bool_or(agrees) as agrees, bool_and(is_ready) as is_ready
    from (${proposed}) as proposed group by ours || theirs`;
}

/** One result for each row of each candidate. */
function membersOf(candidates: SQL, rows: SQL): SQL {
  return sql`
    select candidate, agrees, is_ready, size, row_id, side, tag, amount, currency, unmatched_by, account, is_open, is_dispute,
      details ->> 'party' as party, ${PARTY_ACCOUNT} as party_account
    from (select *, unnest(ids) as row_id, cardinality(ids) as size from ${candidates}) as listed join ${rows} using (row_id)`;
}

/**
 * Keeps the candidates that have an open row, lie in one account, do not pair a chargeback with a refund, and were not
 * unmatched by a person. `choices` counts the agreeing candidates that each row is in.
 */
function validMembers(members: SQL, rule: Rule['by']): SQL {
  const accountsOf = (side: string): SQL => sql`count(account) filter (where side = ${side})`;
  const isInOneAccount = sql`${accountsOf('ours')} = 0 or ${accountsOf('theirs')} = 0 or min(account) = max(account)`;
  const isOfOneKind = sql`${rule === 'group'} or count(*) > 2 or bool_and(is_dispute) = bool_or(is_dispute)`;
  const unmatchedByHand = sql`
    select candidate from (select candidate, size, unnest(unmatched_by) as decision from ${members}) as marks
    group by candidate, size, decision having count(*) = size`;
  return sql`
    select *, count(*) filter (where agrees) over (partition by row_id) as choices from ${members}
    where candidate in (
      select candidate from ${members} group by candidate having bool_or(is_open) and (${isInOneAccount}) and (${isOfOneKind})
      except (${unmatchedByHand}))`;
}

/** Selects a `Winner` for each candidate that agrees, is ready, and is the only choice of all its rows. */
function winnersAmong(members: SQL): SQL {
  const ofLine = (column: SQL): SQL => sql`min(${column}) filter (where side = 'theirs')`;
  const payer = sql`jsonb_build_object('party', ${ofLine(sql`party`)}, 'partyAccount', ${ofLine(sql`party_account`)})`;
  return sql`
    select candidate, json_agg(row_id::text) as "rowIds", json_agg(row_id::text) filter (where not is_open) as "matchedBefore",
      array_agg(distinct party) filter (where side = 'ours' and party is not null) as customers,
      case when count(*) filter (where side = 'theirs') = 1 then jsonb_strip_nulls(${payer}) end as payer
    from ${members} where agrees and is_ready group by candidate having max(choices) = 1`;
}

/** Each side of each candidate as a note shows it: its first few ids and, if it has several rows, a `CandidateSet`. */
function sidesOf(members: SQL): SQL {
  const firstTags = (count: number): SQL => sql`(array_agg(tag order by tag))[1:${count}::integer]`;
  const set = sql`jsonb_build_object(
    'ids', ${firstTags(MAX_SHOWN_OF_A_SET)}, 'rows', count(*), 'amount', sum(amount)::text, 'currency', min(currency))`;
  return sql`
    select candidate, side, ${firstTags(MAX_CANDIDATES_SHOWN)} as tags, case when count(*) > 1 then ${set} end as as_a_set
    from ${members} group by candidate, side`;
}

/** Selects row_id and note for the open rows of the candidates that have not won. A note lists the other side. */
function notesOn(members: SQL, sides: SQL, winners: SQL, rule: Rule['by']): SQL {
  const firstFew = sql`[1:${MAX_CANDIDATES_SHOWN}::integer]`;
  return sql`
    select row_id, jsonb_build_object(
      'claim', max(case when agrees then ${CLAIM.tie}::integer else ${CLAIM.doubt}::integer end),
      'ids', (array_agg(distinct other_tag))${firstFew},
      'why', ${FINDING_OF_RULE[rule]}::text
        || case when bool_or(agrees) then '; same amount, but it may not be the only fit' else '; another amount' end,
      'sets', (array_agg(distinct as_a_set) filter (where as_a_set is not null))${firstFew}) as note
    from (
      select row_id, agrees, as_a_set, unnest(tags) as other_tag
      from ${members} m join ${sides} s on s.candidate = m.candidate and s.side <> m.side
      where is_open and not exists (select from ${winners} w where w.candidate = m.candidate)) as unmatched
    group by row_id`;
}

/** `candidates` is the rule's query. If a winner has a row that a weaker rule has matched, that match is undone. */
export async function runSqlRule(
  tx: Queryable,
  job: ReconcileJob,
  day: Day,
  { rule, ruleRank, as }: RankedRule,
  candidates: SQL,
): Promise<void> {
  const winners = await queryRows<Winner>(
    tx,
    sql`with uncontested as materialized (select * from (${matchableRows(job, day, ruleRank)}) as rows where claim < ${CLAIM.tie}),
        ${MATCHABLE} as not materialized (${inBothCurrencies(sql`uncontested`)}),
        numbered as materialized (${numbered(candidates)}),
        all_members as materialized (${membersOf(sql`numbered`, sql`uncontested`)}),
        members as materialized (${validMembers(sql`all_members`, rule)}),
        winners as materialized (${winnersAmong(sql`members`)}),
        sides as (${sidesOf(sql`members`)}),
        notes as (${notesOn(sql`members`, sql`sides`, sql`winners`, rule)}),
        ${replacingNotes(day, ruleRank, sql`notes`)}
        select "rowIds", "matchedBefore", customers, payer from winners`,
  );
  const chosen = rule === 'reference' ? winners : await withoutOtherPayers(tx, day, winners);
  const toUnmatch = chosen.flatMap(({ matchedBefore }) => matchedBefore ?? []);
  await reopenRows(tx, day, toUnmatch, { among: isWeakerThan(ruleRank) });
  const isGuessed = rule === 'amount-and-date';
  const matches = chosen.map(({ rowIds }) => ({ parts: rowIds.map((id) => ({ id })), isGuessed }));
  await closeRows(tx, day, matches, { type: 'matched', rule, ruleRank, as });
}
