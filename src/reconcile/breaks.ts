import { and, type SQL, sql } from 'drizzle-orm';
import { z } from 'zod';
import { businessDaysBefore, businessDaysBetween } from '../calendar/business-days.js';
import type { CalendarDate } from '../calendar/dates.js';
import { type Database, rowsOf } from '../db/database.js';
import { type BreakKind, decisions, openItems, type Side, sources } from '../db/schema/reconcile.js';
import { streamRows } from '../db/stream.js';
import { quoted, Refusal } from '../errors.js';
import { type Amount, formatAmount } from '../money/amount.js';
import { currencyCode } from '../statements/options.js';
import type { Day } from './day.js';
import type { ReconcileJob } from './definition.js';
import { LINE, sourceOfRow } from './rows.js';

const MOST_COUNTERPARTS = 10;

const amount = z.string().regex(/^\d+(?:\.\d+)?$/, 'must be an amount such as 0.50');

export const breakFilter = z.strictObject({
  kind: z.enum(['only_ours', 'only_theirs', 'amount_differs', 'currency_differs', 'duplicate']).optional(),
  currency: currencyCode.optional(),
  /** Found anywhere in the reference or the text, in any case. */
  search: z.string().min(1).optional(),
  assignee: z.string().min(1).optional(),
  /** In business days. */
  olderThan: z.int().min(0).max(10_000).optional(),
  /** Bounds on the money at stake, without its sign: the row's amount, or the difference between two. */
  min: amount.optional(),
  max: amount.optional(),
  /** Also rows that are still in transit. */
  pending: z.boolean().optional(),
});

export type BreakFilter = z.output<typeof breakFilter>;

/** A row of a table by its id, or a line of a file. */
export type Member = string | { file: string; line: number };

export interface OpenRow {
  id: string;
  row: Member;
  date: CalendarDate;
  amount: Amount;
  currency: string;
  text?: string;
  /** What the source calls the line, such as `fee`. */
  kind?: string;
}

export interface Break {
  /** Names it in decisions. It stays the same for as long as the row does. */
  id: string;
  kind: BreakKind;
  reference: string;
  /** Business days from the row's day to the day listed. */
  age: number;
  pending: boolean;
  /** The money is for a payment that is held as cancelled. */
  cancelled: boolean;
  ours: OpenRow | null;
  theirs: OpenRow | null;
  /** The ids of rows that a rule has tied to it without choosing. */
  candidates: string[];
  assignee: string | null;
  notes: { by: string; at: string; text: string }[];
}

/** For an unpacked row joined with its source `s`. */
export const MEMBER = sql`coalesce(to_json(key), json_build_object('file', s.name, 'line', ${LINE}))`;

const OPEN_ROW = sql`json_strip_nulls(json_build_object('id', tag, 'row', ${MEMBER}, 'date', o.date, 'amount', amount::text,
  'currency', currency, 'text', nullif(text, ''), 'kind', details ->> 'kind'))`;

/** A date, or `now`, which counts every decision. A date counts only those that had taken effect by its end. */
export type AsOf = CalendarDate;

export function openAsOf(runId: number | null, asOf: AsOf): SQL {
  const wasOpen =
    asOf === 'now'
      ? sql`closed_on is null`
      : sql`coalesce(opened_on <= ${asOf}, true) and coalesce(closed_on > ${asOf}, true)`;
  return sql`(select * from ${openItems} where run_id = ${runId} and ${wasOpen})`;
}

export function breaksQuery({ calendar }: ReconcileJob, day: Day, asOf: AsOf, filter: BreakFilter): SQL {
  const { kind, currency, search, assignee, olderThan, min, max, pending } = filter;
  const rowOn = (side: Side): SQL => sql`(array_agg(${OPEN_ROW}) filter (where o.side = ${side}))[1]`;
  const passes = and(
    pending ? undefined : sql`not pending`,
    kind && sql`kind = ${kind}`,
    currency === undefined ? undefined : sql`${currency} = any(currencies)`,
    search === undefined ? undefined : sql`position(lower(${search}) in lower(searched)) > 0`,
    assignee === undefined ? undefined : sql`assignee = ${assignee}`,
    olderThan === undefined ? undefined : sql`since <= ${businessDaysBefore(calendar, day.date, olderThan + 1)}`,
    min === undefined ? undefined : sql`at_stake >= ${min}::numeric`,
    max === undefined ? undefined : sql`at_stake <= ${max}::numeric`,
  );
  return sql`
    with remarks as (
      select tag as id, (array_agg(value order by number desc) filter (where action = 'assign'))[1] as assignee,
        json_agg(json_build_object('by', by, 'at', at, 'text', reason) order by number) filter (where action = 'note') as notes
      from (select distinct id as number, action, value, by, at, reason, jsonb_array_elements(rows) ->> 'tag' as tag from ${decisions}
        where job_id = ${day.run.jobId} and action in ('assign', 'note') ${sql`and effective <= ${asOf}`.if(asOf !== 'now')}) as made group by tag),
    breaks as (
      select (array_agg(tag order by o.side))[1] as id, kind, reference, to_char(min(o.date), 'YYYY-MM-DD') collate "C" as since, pending,
        bool_or(cancelled) as cancelled, ${rowOn('ours')} as ours, ${rowOn('theirs')} as theirs,
        case when count(*) = 1 then min(candidates) end as candidates, array_agg(row_id) as row_ids, array_agg(currency) as currencies,
        concat_ws(' ', reference, string_agg(text, ' ')) as searched,
        case when kind = 'currency_differs' then max(abs(amount)) else abs(sum(case o.side when 'ours' then amount else -amount end)) end as at_stake
      from ${openAsOf(day.run.id, asOf)} o join ${sources} s on s.id = ${sourceOfRow(sql`row_id`)}
      group by kind, reference, pending, case when kind not in ('amount_differs', 'currency_differs') then row_id end)
    select * from breaks left join remarks using (id) where ${passes ?? sql`true`} order by since, kind, reference collate "C", row_ids`;
}

function formatted<Row extends OpenRow | null>(row: Row): Row {
  return row && { ...row, amount: formatAmount(row.amount, row.currency) };
}

/** What is open at the end of a day, oldest first. */
export async function* breaksOf(
  db: Database,
  job: ReconcileJob,
  day: Day,
  asOf: AsOf,
  filter: BreakFilter,
): AsyncGenerator<Break, void> {
  const ages = new Map<string, number>();
  const query = sql`select id, kind, reference, since, pending, cancelled, ours, theirs, candidates, assignee, notes from (${breaksQuery(job, day, asOf, filter)}) as listed`;
  for await (const { id, kind, reference, since, ...rest } of streamRows<Omit<Break, 'age'> & { since: string }>(
    db,
    query,
  )) {
    const age = ages.get(since) ?? businessDaysBetween(job.calendar, since, day.date);
    ages.set(since, age);
    const candidates = [...new Set(rest.candidates ?? [])];
    yield {
      id,
      kind,
      reference,
      age,
      ...rest,
      ours: formatted(rest.ours),
      theirs: formatted(rest.theirs),
      candidates,
      notes: rest.notes ?? [],
    };
  }
}

export interface Counterpart extends OpenRow {
  reference: string;
  why: string;
}

/** The open rows of the other side that are most like one, likeliest first. */
export async function counterpartsOf(db: Database, day: Day, name: string): Promise<Counterpart[]> {
  const open = openAsOf(day.run.id, 'now');
  const named = sql`select * from ${open} o where tag = ${name} or reference = ${name} order by side limit 1`;
  if ((await rowsOf(db, named)).length === 0)
    throw new Refusal(`${quoted(name)} is no open row; see \`daybreak breaks\``);
  const mentions = (one: string, other: string): SQL =>
    sql.raw(
      `${one}.reference <> '' and position(lower(${one}.reference) in lower(concat(${other}.reference, ' ', ${other}.text))) > 0`,
    );
  const found = await rowsOf<{ row: OpenRow; reference: string; why: string }>(
    db,
    sql`select ${OPEN_ROW} as row, reference, substr(why, 3) as why from (
          select b.*, abs(b.date - a.date) as days_apart, abs(b.amount - a.amount) as off, case
            when a.reference = b.reference and a.reference <> '' then '1 same reference'
            when b.tag = any(a.candidates) then '2 a rule had several to choose from'
            when (${mentions('a', 'b')}) or (${mentions('b', 'a')}) then '3 one mentions the other'
            when (a.amount, a.currency) = (b.amount, b.currency) then '4 same amount'
            when a.currency = b.currency and abs(a.amount - b.amount) <= abs(a.amount) * 0.03 then '5 within 3%' end as why
          from (${named}) a join ${open} b on b.side <> a.side) o join ${sources} s on s.id = ${sourceOfRow(sql`row_id`)}
        where why is not null order by o.why, off, days_apart limit ${MOST_COUNTERPARTS}`,
  );
  return found.map(({ row, ...rest }) => ({ ...formatted(row), ...rest }));
}
