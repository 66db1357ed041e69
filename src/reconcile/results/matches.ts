import { type SQL, sql } from 'drizzle-orm';
import type { CalendarDate } from '../../calendar/dates.js';
import type { Database } from '../../db/database.js';
import { adjustments, type DifferenceKind } from '../../db/schema/books.js';
import { matchBlocks, movements, rows, sources } from '../../db/schema/reconcile.js';
import { streamRows } from '../../db/stream.js';
import { type Amount, formatAmount } from '../../money/amount.js';
import { type Day, runIds, sourceIds } from '../day.js';
import { SIDES } from '../definition.js';
import { whyByRule } from '../match/evidence/why.js';
import { isNotUndone, matchesInParts } from '../match/standing.js';
import { openIn } from '../open-items.js';
import { MEMBER, type Member } from './open-rows.js';
import { sourceOfRow } from '../rows.js';

export interface Match {
  /** It holds for as long as the revision that made it. */
  id: string;
  ours: Member[];
  theirs: Member[];
  rule: string;
  /** Which of reference, payer, amount and date agree. */
  why: string;
  /** The business day on which the match was made. */
  date: CalendarDate;
  reference: string;
  /** What it allocates of our side. */
  amount: Amount;
  /** Theirs less ours, and what that is booked as. */
  difference: Amount;
  bookedAs: DifferenceKind | null;
  currency: string;
  /** What their side came to, if that is in another currency. */
  settled: { amount: Amount; currency: string } | null;
}

/** The matches that a revision of a day made, and that no day of `current` has undone. One in parts is the last part's. */
export async function* matchesOf(db: Database, day: Day, current: Pick<Day, 'chain'>): AsyncGenerator<Match, void> {
  const runId = day.run.id;
  const inParts = (await matchesInParts(db, current, sql`run_id = ${runId}`)).flatMap(({ matches, runId: last }) =>
    matches.map((match) => ({ match, first: matches[0], is_listed: last === runId })),
  );
  const listedParts = sql`${sql.param(inParts.filter((one) => one.is_listed).map(({ match }) => match))}::uuid[]`;
  const [ofOurs, ofTheirs] = SIDES.map((side) => sql`filter (where member.side = ${side})`);
  const onSide = (side: string): SQL =>
    sql`coalesce(json_agg(${MEMBER} order by row_id) filter (where member.side = ${side}), '[]')`;
  const query = sql`
    with pairs as (
      select * from (select unnest(ours) as ours, unnest(theirs) as theirs from ${matchBlocks} where run_id = ${runId}) as pair
      where not exists (select from ${movements} u where u.run_id = any(${runIds(current)}) and u.undoes_run = ${runId} and u.row_id = pair.ours)),
    candidates as (
      select id as row_id, key, reference collate "default", amount, currency collate "default", details from ${rows} where source_id = any(${sourceIds(day)})
      union all select row_id, key, reference, amount, currency, details from ${openIn(day.openingRunId)} as carried),
    parts as (select * from jsonb_to_recordset(${JSON.stringify(inParts)}::jsonb) as parts (match uuid, first uuid, is_listed boolean)),
    moved as materialized (
      select coalesce(first, match) as id, m.id as turn, match, rule, why, effective, side, row_id, key, reference, amount, currency, details
      from ${movements} m left join parts using (match)
      where (run_id = ${runId} or match = any(${listedParts})) and is_listed is not false and type = 'matched' and ${isNotUndone(current)}),
    differences as (
      select id::text as match, currency, sum(amount) as difference, min(kind) as kind
      from (select distinct id, match from moved) as made join (select match, kind, currency, amount from ${adjustments}
        where (run_id = ${runId} or match = any(${listedParts})) and not is_reversal and kind <> 'conversion') as booked using (match) group by 1, 2),
    members as (
      select match, 'reference' as rule, ${day.date}::date as effective, 0 as turn, null as why, side, c.*
      from (select ${runId}::text || '-' || ours as match, unnest(array['ours', 'theirs']) as side, unnest(array[ours, theirs]) as row_id from pairs) as m join candidates c using (row_id)
      union all select id::text, (array_agg(rule order by turn desc))[1], max(effective), max(turn), (array_agg(why order by turn desc))[1], side, row_id, key, reference, sum(amount), currency, details
      from moved group by id, side, row_id, key, reference, currency, details),
    matches as (
      select match, ${onSide('ours')} as ours, ${onSide('theirs')} as theirs, (array_agg(rule order by turn desc))[1] as rule, to_char(max(effective), 'YYYY-MM-DD') as date,
        (array_agg(why order by turn desc))[1] as why, min(s.date) ${ofTheirs} - max(s.date) ${ofOurs} as days,
        coalesce(min(details ->> 'group') filter (where rule = 'group'), min(nullif(reference, '')) ${ofOurs}, max(reference)) as reference,
        coalesce(sum(amount) ${ofOurs}, 0) as amount, coalesce(min(currency) ${ofOurs}, min(currency)) as currency, min(row_id) ${ofOurs} as place,
        case when min(currency) <> max(currency) and min(currency) ${ofTheirs} = max(currency) ${ofTheirs}
          then json_build_object('amount', (sum(amount) ${ofTheirs})::text, 'currency', min(currency) ${ofTheirs}) end as settled
      from members member join ${sources} s on s.id = ${sourceOfRow(sql`row_id`)} group by match)
    select match as id, ours, theirs, rule, why, days, date, reference, amount, coalesce(difference, 0) as difference, kind as "bookedAs", currency, settled
    from matches left join differences using (match, currency) order by place`;
  for await (const { days, ...match } of streamRows<Match & { days: number | null }>(db, query)) {
    const { amount, difference, currency, settled } = match;
    yield {
      ...match,
      why: match.why || whyByRule(match, days),
      amount: formatAmount(amount, currency),
      difference: formatAmount(difference, currency),
      settled: settled && { ...settled, amount: formatAmount(settled.amount, settled.currency) },
    };
  }
}
