import { type SQL, sql } from 'drizzle-orm';
import { type CalendarDate, daysBetween } from '../calendar/dates.js';
import type { Database } from '../db/database.js';
import { type BreakKind, matchBlocks, openItems, rows, type Side, sources } from '../db/schema/reconcile.js';
import { streamRows } from '../db/stream.js';
import { Refusal, Failure } from '../errors.js';
import { type Amount, formatAmount } from '../money/amount.js';
import { lineOfRow, loadDay, sourceIds, sourceOfRow } from './day.js';
import { firstStaleDay, type PublishedDay, publishedDays } from './published.js';

/** A row of a table by its id, or a line of a file. */
export type Member = string | { file: string; line: number };

export interface Match {
  ours: Member[];
  theirs: Member[];
  rule: string;
  /** The business day on which the match was made. */
  date: CalendarDate;
  reference: string;
  amount: Amount;
  currency: string;
}

export interface OpenRow {
  row: Member;
  date: CalendarDate;
  amount: Amount;
  currency: string;
}

export interface Break {
  kind: BreakKind;
  reference: string;
  /** Days from the row's business day to the day listed. */
  age: number;
  pending: boolean;
  ours: OpenRow | null;
  theirs: OpenRow | null;
}

/** The published days up to a date. While a correction is still working through them, they do not fit together. */
export async function currentDays(
  db: Database,
  job: { id: number | undefined; name: string },
  until?: CalendarDate,
): Promise<PublishedDay[]> {
  const all = job.id === undefined ? [] : await publishedDays(db, job.id);
  const days = all.filter(({ date }) => !until || date <= until);
  if (days.length === 0) {
    throw new Refusal(
      `${job.name} has no reconciled day${until ? ` up to ${until}` : ''} yet; run \`daybreak run ${job.name}\``,
    );
  }
  const stale = firstStaleDay(days);
  if (!stale) return days;
  throw new Failure(
    `${stale.date} has not been computed again since an earlier day changed; \`daybreak run ${job.name} --date ${stale.date}\` finishes that`,
  );
}

function member(rowId: SQL, key: SQL, file: SQL): SQL {
  return sql`coalesce(to_json(${key}), json_build_object('file', ${file}, 'line', ${lineOfRow(rowId)}))`;
}

/** The matches that a revision of a day made. */
export async function* matchesOf(db: Database, runId: number): AsyncGenerator<Match, void> {
  const day = await loadDay(db, runId);
  const members = sql`json_agg(${member(sql`c.id`, sql`key`, sql`s.name`)} order by c.id)`;
  const query = sql`
    with blocks as materialized (select *, row_number() over () as block from ${matchBlocks} where run_id = ${runId}),
    members as (
      select block, rule, pairwise, true as is_ours, ours_total, unnest(ours) as id, generate_subscripts(ours, 1) as place from blocks
      union all select block, rule, pairwise, false, ours_total, unnest(theirs), generate_subscripts(theirs, 1) from blocks),
    candidates as (
      select id, key, reference, amount, currency from ${rows} where source_id = any(${sourceIds(day)})
      union all select row_id, key, reference, amount, currency from ${openItems} where run_id = ${day.openingRunId})
    select ${members} filter (where is_ours) as ours, ${members} filter (where not is_ours) as theirs, rule,
      min(reference) filter (where is_ours) as reference, sum(amount) filter (where is_ours) as amount, min(currency) as currency
    from members join candidates c using (id) join ${sources} s on s.id = ${sourceOfRow(sql`c.id`)}
    group by block, rule, case when pairwise then place end order by min(c.id) filter (where is_ours)`;
  for await (const { ours, theirs, rule, reference, amount, currency } of streamRows<Omit<Match, 'date'>>(db, query)) {
    yield { ours, theirs, rule, date: day.date, reference, amount: formatAmount(amount, currency), currency };
  }
}

/** What is open at the end of a day, oldest first. */
export async function* breaksOf(db: Database, day: PublishedDay, withPending: boolean): AsyncGenerator<Break, void> {
  const rowOn = (side: Side): SQL => sql`
    (array_agg(json_build_object('row', ${member(sql`row_id`, sql`key`, sql`s.name`)}, 'date', o.date, 'amount', amount::text, 'currency', currency))
      filter (where o.side = ${side}))[1]`;
  const query = sql`
    select kind, reference, to_char(min(o.date), 'YYYY-MM-DD') as since, pending, ${rowOn('ours')} as ours, ${rowOn('theirs')} as theirs
    from ${openItems} o join ${sources} s on s.id = ${sourceOfRow(sql`row_id`)}
    where o.run_id = ${day.runId} and (${withPending} or not pending)
    group by kind, reference, pending, case when kind not in ('amount_differs', 'currency_differs') then row_id end
    order by min(o.date), kind, reference collate "C", min(row_id)`;
  const formatted = (row: OpenRow | null): OpenRow | null =>
    row && { ...row, amount: formatAmount(row.amount, row.currency) };
  for await (const { kind, reference, since, pending, ours, theirs } of streamRows<Break & { since: string }>(
    db,
    query,
  )) {
    yield {
      kind,
      reference,
      age: daysBetween(since, day.date),
      pending,
      ours: formatted(ours),
      theirs: formatted(theirs),
    };
  }
}
