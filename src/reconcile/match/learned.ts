// Which accounts have paid for which customers. Each match teaches that, and undoing it takes the lesson back.
import { type SQL, sql } from 'drizzle-orm';
import { groupedBy } from '../../base/grouped-by.js';
import { type Queryable, rowsOf } from '../../db/database.js';
import { learnedAccounts, matchBlocks, movements, rows } from '../../db/schema/reconcile.js';
import { type Day, runIds, sourceIds } from '../day.js';
import type { ReconcileJob } from '../definition.js';
import { openIn } from '../open-items.js';
import type { PublishedDay } from '../published.js';

/** Over a line's details. What has no digit but 0, such as NOTPROVIDED, stands in for an account that is not known. */
export const PARTY_ACCOUNT = sql.raw(
  `substring(upper(regexp_replace(details ->> 'partyAccount', '\\s', '', 'g')) from '.*[1-9].*')`,
);

/** `members` selects match, side and details. A match for several customers says nothing of whose account it was. */
export function learning(runId: number, members: SQL): SQL {
  return sql`
    insert into ${learnedAccounts} (run_id, match, customer, account, matches)
    select distinct ${runId}::integer, match, customer, unnest(accounts), 1 from (
      select match::text, min(details ->> 'party') filter (where side = 'ours') as customer,
        array_agg(coalesce(${PARTY_ACCOUNT}, '')) filter (where side = 'theirs') as accounts
      from (${members}) as members where details is not null group by match
      having min(details ->> 'party') filter (where side = 'ours') = max(details ->> 'party') filter (where side = 'ours')) as taught`;
}

export function asksWhoPaid({ rules }: ReconcileJob): boolean {
  return rules.some(({ by }) => by === 'party' || by === 'remittance');
}

/** Unpacking the plain pairs takes time, so it is done only for a job with a rule that asks who paid. */
export async function learnFromPairs(tx: Queryable, job: ReconcileJob, day: Day): Promise<void> {
  if (!asksWhoPaid(job)) return;
  const members = sql`
    select match, side, details from (
      select ${day.run.id}::text || '-' || ours as match, unnest(array['ours', 'theirs']) as side, unnest(array[ours, theirs]) as row_id
      from (select unnest(ours) as ours, unnest(theirs) as theirs from ${matchBlocks} where run_id = ${day.run.id}) as pairs) as paired
    join (select id as row_id, details from ${rows} where source_id = any(${sourceIds(day)})
      union all select row_id, details from ${openIn(day.openingRunId)} as carried) as candidates using (row_id)`;
  await tx.execute(learning(day.run.id, members));
}

export async function unlearn(tx: Queryable, day: Day, matches: string[]): Promise<void> {
  await tx.execute(sql`
    insert into ${learnedAccounts} (run_id, match, customer, account, matches)
    select ${day.run.id}, match, customer, account, -1 from ${learnedAccounts} where match = any(${sql.param(matches)}::text[]) and matches > 0`);
}

export interface LearnedAccount {
  account: string;
  customer: string;
  /** How many matches that stand have tied the two. */
  matches: number;
}

export function learnedQuery(day: Pick<Day, 'chain'>, which: SQL = sql`account <> ''`): SQL {
  return sql`select account, customer, sum(matches)::integer as matches from ${learnedAccounts}
    where run_id = any(${runIds(day)}) and ${which} group by 1, 2 having sum(matches) > 0 order by 2, 1`;
}

export async function customersOfAccounts(db: Queryable, day: Day, accounts: string[]): Promise<Map<string, string[]>> {
  const learned = accounts.length
    ? await rowsOf<LearnedAccount>(db, learnedQuery(day, sql`account = any(${sql.param(accounts)}::text[])`))
    : [];
  return new Map(
    [...groupedBy(learned, ({ account }) => account)].map(([account, own]) => [
      account,
      own.map(({ customer }) => customer),
    ]),
  );
}

/** Every customer who is in a match that stands. */
export async function knownCustomers(db: Queryable, day: Day): Promise<string[]> {
  const found = await rowsOf<{ customer: string }>(
    db,
    sql`select customer from ${learnedAccounts} where run_id = any(${runIds(day)}) group by 1 having sum(matches) > 0`,
  );
  return found.map(({ customer }) => customer);
}

/** Keeps of some old days only how often each account paid for each customer, bar the matches that can still be undone. */
export async function condenseLearned(tx: Queryable, chain: PublishedDay[], old: SQL): Promise<void> {
  await tx.execute(sql`
    with deleted as (
      delete from ${learnedAccounts} where run_id in ${old} and match not in (select match::text from ${movements} where run_id in ${old} and match is not null) returning *)
    insert into ${learnedAccounts} (run_id, match, customer, account, matches)
    select ${chain.at(-1)?.runId}, '', customer, account, sum(matches) from deleted where run_id = any(${runIds({ chain })}) group by 3, 4 having sum(matches) <> 0`);
}
