import { type SQL, sql } from 'drizzle-orm';
import type { CalendarDate } from '../../calendar/dates.js';
import type { Database } from '../../db/database.js';
import { matchBlocks, movements, rows, sources } from '../../db/schema/reconcile.js';
import { streamRows } from '../../db/stream.js';
import { type Amount, formatAmount } from '../../money/amount.js';
import { type Day, runIds, sourceIds } from '../day.js';
import { isNotUndone } from '../match/move-rows.js';
import { openIn } from '../open-items.js';
import { MEMBER, type Member } from './open-rows.js';
import { sourceOfRow } from '../rows.js';

export interface Match {
  /** It holds for as long as the revision that made it. */
  id: string;
  ours: Member[];
  theirs: Member[];
  rule: string;
  /** The business day on which the match was made. */
  date: CalendarDate;
  reference: string;
  /** Of our side. */
  amount: Amount;
  /** Theirs less ours: what a tolerance or a person let pass. */
  difference: Amount;
  currency: string;
}

/** The matches that a revision of a day made, and that no day of `current` has undone. */
export async function* matchesOf(db: Database, day: Day, current: Pick<Day, 'chain'>): AsyncGenerator<Match, void> {
  const runId = day.run.id;
  const onSide = (side: string): SQL =>
    sql`coalesce(json_agg(${MEMBER} order by row_id) filter (where member.side = ${side}), '[]')`;
  const query = sql`
    with pairs as (
      select * from (select unnest(ours) as ours, unnest(theirs) as theirs from ${matchBlocks} where run_id = ${runId}) as pair
      where not exists (select from ${movements} u where u.run_id = any(${runIds(current)}) and u.undoes_run = ${runId} and u.row_id = pair.ours)),
    candidates as (
      select id as row_id, key, reference collate "default", amount, currency collate "default", details from ${rows} where source_id = any(${sourceIds(day)})
      union all select row_id, key, reference, amount, currency, details from ${openIn(day.openingRunId)} as carried),
    members as (
      select match, 'reference' as rule, ${day.date}::date as effective, side, c.*
      from (select ${runId}::text || '-' || ours as match, unnest(array['ours', 'theirs']) as side, unnest(array[ours, theirs]) as row_id from pairs) as m join candidates c using (row_id)
      union all select match::text, rule, effective, side, row_id, key, reference, amount, currency, details from ${movements} m
      where run_id = ${runId} and type = 'matched' and ${isNotUndone(current)})
    select match as id, ${onSide('ours')} as ours, ${onSide('theirs')} as theirs, rule, to_char(effective, 'YYYY-MM-DD') as date,
      coalesce(min(details ->> 'group') filter (where rule = 'group'), min(nullif(reference, '')) filter (where member.side = 'ours'), max(reference)) as reference,
      coalesce(sum(amount) filter (where member.side = 'ours'), 0) as amount,
      sum(case member.side when 'ours' then -amount else amount end) as difference,
      coalesce(min(currency) filter (where member.side = 'ours'), min(currency)) as currency
    from members member join ${sources} s on s.id = ${sourceOfRow(sql`row_id`)}
    group by match, rule, effective order by min(row_id) filter (where member.side = 'ours')`;
  for await (const match of streamRows<Match>(db, query)) {
    yield {
      ...match,
      amount: formatAmount(match.amount, match.currency),
      difference: formatAmount(match.difference, match.currency),
    };
  }
}
