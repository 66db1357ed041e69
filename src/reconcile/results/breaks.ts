import { and, type SQL, sql } from 'drizzle-orm';
import { z } from 'zod';
import { businessDaysBefore, businessDaysBetween } from '../../calendar/business-days.js';
import type { CalendarDate } from '../../calendar/dates.js';
import type { Database } from '../../db/database.js';
import { BREAK_KINDS, type BreakKind, type CandidateSet, type Side, sources } from '../../db/schema/reconcile.js';
import { streamRows } from '../../db/stream.js';
import { type Amount, formatAmount } from '../../money/amount.js';
import { amountsIn } from '../../money/typed-amount.js';
import { currencyCode } from '../../statements/options.js';
import { currentDecisions, namesOneOf, undoneBy } from '../decisions/current.js';
import type { Day } from '../day.js';
import type { ReconcileJob } from '../definition.js';
import { type AsOf, formatted, OPEN_ROW, openAsOf, type OpenRow } from './open-rows.js';
import type { RowKeys } from '../row-keys.js';
import { IS_DISPUTE, PAID, sourceOfRow } from '../rows.js';
import { folded } from '../search-terms.js';

const amount = z.string().regex(/^\d+(?:\.\d+)?$/, 'must be an amount such as 0.50');

export const breakFilter = z.strictObject({
  /** The id of one of its rows. */
  row: z.string().min(1).optional(),
  kind: z.enum(BREAK_KINDS).optional(),
  currency: currencyCode.optional(),
  /** Found anywhere in the reference, the party or the text, whatever the case and accents. */
  search: z.string().min(1).optional(),
  assignee: z.string().min(1).optional(),
  /** In business days. */
  olderThan: z.int().min(0).max(10_000).optional(),
  youngerThan: z.int().min(1).max(10_000).optional(),
  /** Of one of its rows, without its sign, and written in any usual way. */
  amount: z
    .string()
    .refine((typed) => amountsIn(typed).length > 0, 'must be an amount such as 1,250.00')
    .optional(),
  /** Bounds on the money at stake, without its sign: the row's amount, or the difference between two. */
  min: amount.optional(),
  max: amount.optional(),
  /** Also rows that are still in transit. */
  pending: z.boolean().optional(),
});

export type BreakFilter = z.output<typeof breakFilter>;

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
  /** Without its sign: the row's amount, or what two differ by. Of two that cannot be compared, the larger number. */
  atStake: { amount: Amount; currency: string };
  ours: OpenRow | null;
  theirs: OpenRow | null;
  /** The ids of rows that a rule has tied to it without choosing. */
  candidates: string[];
  /** Those of them that would settle it only together. */
  candidateSets: CandidateSet[];
  /** What agrees with the first candidate, and what does not. */
  why: string | null;
  assignee: string | null;
  /** `attachment` is the name of a file that is kept under that decision's number. */
  notes: { by: string; at: string; text: string; decision: number; attachment?: string }[];
}

/** Tests a break. Ages count up to `date`. */
export function passes({ calendar }: ReconcileJob, date: CalendarDate, filter: BreakFilter): SQL {
  const { row, kind, currency, search, assignee, olderThan, youngerThan, amount: own, min, max, pending } = filter;
  const all = and(
    pending ? undefined : sql`not pending`,
    row === undefined ? undefined : sql`${row} = any(tags)`,
    kind && sql`kind = ${kind}`,
    currency === undefined ? undefined : sql`${currency} = any(currencies)`,
    search === undefined ? undefined : sql`position(${folded(sql`${search}::text`)} in searched) > 0`,
    assignee === undefined ? undefined : sql`assignee = ${assignee}`,
    olderThan === undefined ? undefined : sql`since <= ${businessDaysBefore(calendar, date, olderThan + 1)}`,
    youngerThan === undefined ? undefined : sql`since > ${businessDaysBefore(calendar, date, youngerThan)}`,
    own === undefined ? undefined : sql`amounts && ${sql.param(amountsIn(own))}::numeric[]`,
    min === undefined ? undefined : sql`at_stake >= ${min}::numeric`,
    max === undefined ? undefined : sql`at_stake <= ${max}::numeric`,
  );
  return all ?? sql`true`;
}

/** `keys` must take in every row with their references. */
export function breaksQuery(job: ReconcileJob, day: Day, asOf: AsOf, filter: BreakFilter, keys?: RowKeys): SQL {
  const rowOn = (side: Side): SQL => sql`(array_agg(${OPEN_ROW}) filter (where o.side = ${side}))[1]`;
  const of = (side: Side, value: SQL): SQL => sql`max(${value}) filter (where o.side = ${side})`;
  const isPaidInOurs = sql`(${of('theirs', sql`case when ${PAID} is not null then payer_currency end`)} = ${of('ours', sql`currency`)})`;
  const open = openAsOf(day.run.id, asOf, keys);
  const isAboutThem = keys && namesOneOf(sql`array(select unnest(array[tag, left(tag, 12)]) from ${open} as open)`);
  return sql`
    with made as (
      select distinct id as number, action, value, by, at, reason, has_shared_ids, terms -> 'attachment' ->> 'name' as attachment, jsonb_array_elements(rows) ->> 'tag' as tag from ${currentDecisions}
      where job_id = ${day.run.jobId} and action in ('assign', 'note') and id not in (${undoneBy(day.run.jobId, asOf === 'now' ? undefined : asOf)})
        ${sql`and effective <= ${asOf}`.if(asOf !== 'now')} and ${isAboutThem ?? sql`true`}),
    remarks as (
      select id, (array_agg(value order by number desc) filter (where action = 'assign'))[1] as assignee,
        json_agg(json_strip_nulls(json_build_object('by', by, 'at', at, 'text', reason, 'decision', number, 'attachment', attachment)) order by number) filter (where action = 'note') as notes
      from (select *, tag as id from made
        union all select made.*, twin.tag from made join ${open} twin on left(twin.tag, 12) = made.tag
        where has_shared_ids and twin.tag like '%-%') as about group by id),
    breaks as (
      select (array_agg(tag order by o.side))[1] as id, kind, reference, to_char(min(o.date), 'YYYY-MM-DD') collate "C" as since, pending,
        bool_or(cancelled) as cancelled, ${rowOn('ours')} as ours, ${rowOn('theirs')} as theirs,
        case when count(*) = 1 then min(candidates) end as candidates,
        case when count(*) = 1 then (array_agg(candidate_sets))[1] end as "candidateSets", min(candidates_why) as why, array_agg(row_id) as row_ids, array_agg(tag) as tags, array_agg(abs(amount)) as amounts, array_agg(currency) as currencies,
        ${folded(sql`concat_ws(' ', reference, string_agg(concat_ws(' ', party, text), ' '))`)} as searched,
        case when kind <> 'currency_differs' then abs(sum(case o.side when 'ours' then amount else -amount end))
          when ${isPaidInOurs} then abs(${of('ours', sql`amount`)} - ${of('theirs', PAID)}) else max(abs(amount)) end as at_stake,
        case when ${isPaidInOurs} then ${of('ours', sql`currency`)} else (array_agg(currency order by abs(amount) desc))[1] end as stake_currency
      from ${open} o join ${sources} s on s.id = ${sourceOfRow(sql`row_id`)}
      group by kind, reference, pending, ${IS_DISPUTE}, case when kind not in ('amount_differs', 'currency_differs') then row_id end)
    select * from breaks left join remarks using (id) where ${passes(job, day.date, filter)} order by since, kind, reference collate "C", row_ids`;
}

/** A break as the database gives it. */
export type ListedBreak = Omit<Break, 'age'> & { since: CalendarDate };

/** Over the columns of `breaksQuery`. */
export const LISTED_BREAK =
  sql.raw(`json_build_object('id', id, 'kind', kind, 'reference', reference, 'since', since, 'pending', pending,
  'cancelled', cancelled, 'atStake', json_build_object('amount', at_stake::text, 'currency', stake_currency), 'ours', ours, 'theirs', theirs,
  'candidates', candidates, 'candidateSets', "candidateSets", 'why', why, 'assignee', assignee, 'notes', notes)`);

/** Gives the business days from any date to one. */
export function agesOn({ calendar }: ReconcileJob, date: CalendarDate): (since: CalendarDate) => number {
  const ages = new Map<CalendarDate, number>();
  return (since) => {
    const age = ages.get(since) ?? businessDaysBetween(calendar, since, date);
    ages.set(since, age);
    return age;
  };
}

export function breakFrom(
  { id, kind, reference, since, ...rest }: ListedBreak,
  ageOf: (since: CalendarDate) => number,
): Break {
  const sets = new Map((rest.candidateSets ?? []).map((set) => [String(set.ids), set]));
  return {
    id,
    kind,
    reference,
    age: ageOf(since),
    ...rest,
    atStake: { ...rest.atStake, amount: formatAmount(rest.atStake.amount, rest.atStake.currency) },
    ours: formatted(rest.ours),
    theirs: formatted(rest.theirs),
    candidates: [...new Set(rest.candidates ?? [])],
    candidateSets: [...sets.values()].map((set) => ({ ...set, amount: formatAmount(set.amount, set.currency) })),
    notes: rest.notes ?? [],
  };
}

/** What is open at the end of a day, oldest first. */
export async function* breaksOf(
  db: Database,
  job: ReconcileJob,
  day: Day,
  asOf: AsOf,
  filter: BreakFilter,
): AsyncGenerator<Break, void> {
  const ageOf = agesOn(job, day.date);
  const query = sql`select ${LISTED_BREAK} as listed from (${breaksQuery(job, day, asOf, filter)}) as breaks`;
  for await (const { listed } of streamRows<{ listed: ListedBreak }>(db, query)) yield breakFrom(listed, ageOf);
}
