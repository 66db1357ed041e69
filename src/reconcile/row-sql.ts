// SQL fragments for unpacked rows, as `open_items` and `movements` hold them. A constant here refers to a row's columns
// by their bare names, which `rowColumns` in the schema describes.
import { type SQL, sql } from 'drizzle-orm';
import type { CalendarDate } from '../calendar/dates.js';
import { type Queryable, queryRows } from '../db/database.js';
import { daySources, type SideAndDate } from '../db/schema/days.js';
import { movements } from '../db/schema/matches.js';
import { rows } from '../db/schema/rows.js';
import { sources } from '../db/schema/sources.js';
import { type Day, runIds } from './day.js';
import { partOf } from './read/row-blocks.js';

export const ROW_COLUMN_NAMES =
  'part row_id side date since key reference amount whole currency text details tag unmatched_by'.split(' ');

export const ROW_COLUMNS = sql.raw(ROW_COLUMN_NAMES.join(', '));

/** `ROW_COLUMNS` as a select list, with other expressions for some of them. */
export function rowColumnsWith(values: Record<string, SQL>): SQL {
  const columns = ROW_COLUMN_NAMES.map((name) =>
    values[name] ? sql`${values[name]} as ${sql.raw(name)}` : sql.raw(name),
  );
  return sql.join(columns, sql`, `);
}

/** The hash of a row's content that people know it by. Identical rows are told apart by `withOccurrence`. */
export const TAG = sql.raw(
  `left(md5(concat_ws('|', side, to_char(date, 'YYYYMMDD'), key, reference, trim_scale(amount), currency, text)), 12)`,
);

/** The tag of the nth of several identical rows: `3f2a…`, `3f2a…-2`, `3f2a…-3`. */
export function withOccurrence(tag: SQL, nth: SQL): SQL {
  return sql`${tag} || case when ${nth} > 1 then '-' || ${nth} else '' end`;
}

/** The number that `withOccurrence` has put in a tag, or 1. */
export const OCCURRENCE = sql.raw(`coalesce(nullif(substr(tag, 14), '')::integer, 1)`);

/** Whether a row is a chargeback. One must not be taken for a refund, although it has the same reference and amount. */
export const IS_DISPUTE = sql.raw(`coalesce(details::jsonb ->> 'kind' ~* 'dispute|chargeback', false)`);

/** What the payer sent for `amount`, if that was in another currency. It needs the columns of `typedDetails`. */
export const PAID = sql.raw(`case when payer_currency <> currency then
  case when whole is null then payer_amount else round(payer_amount * amount / whole, scale(payer_amount)) end end`);

export const PAID_AS_JSON = sql`case when ${PAID} is not null then jsonb_build_object('amount', (${PAID})::text, 'currency', payer_currency) end`;

/** 1 for a movement that opens a row, and -1 for one that closes it. */
export const SIGN_OF_MOVEMENT = sql.raw(`(case when type in ('reopened', 'added') then 1 else -1 end)`);

/** By how many a movement changes the number of open rows. */
export const ROWS_MOVED = sql`(case when is_part then 0 else ${SIGN_OF_MOVEMENT} end)`;

/** A row's id: the column `source_id` in the upper half, and its line in the lower. */
export function rowIdOf(line: SQL): SQL {
  return sql`(source_id::bigint << 32) + ${line}`;
}

/** The id of each row of a block. */
export const UNPACKED_ROW_ID = rowIdOf(sql`unnest(lines)`);

/** The id of the source that a row came from. */
export function sourceOfRow(rowId: SQL): SQL {
  return sql`(${rowId} >> 32)::integer`;
}

/** A row's line number in its file. */
export const LINE = sql.raw(`coalesce((details ->> 'line')::integer, (row_id & 4294967295)::integer)`);

/**
 * Selects `ROW_COLUMNS` from some stored sources. Identical rows have the same tag here. `which` may test `id`, `part`
 * and `reference`.
 */
export function storedRows(sourceIds: SQL, which: SQL = sql`true`): SQL {
  return sql`
    select part, row_id, side, date, date as since, key, reference, amount, null::numeric as whole, currency, text, details,
      ${TAG} as tag, null::integer[] as unmatched_by
    from (select part, r.id as row_id, s.side, s.date, key, reference collate "default", amount, currency collate "default", text, details
      from (select * from ${rows} where source_id = any(${sourceIds}) and ${which}) as r join ${sources} s on s.id = source_id) as stored`;
}

/** An array of the sources that the day and those before it were computed from. `which` tests them as `s`, and their use as `d`. */
export function sourcesInChain(day: Pick<Day, 'chain'>, which: SQL = sql`true`): SQL {
  return sql`array(select s.id from ${sources} s join ${daySources} d on d.source_id = s.id where d.run_id = any(${runIds(day)}) and ${which})`;
}

/**
 * Selects `ROW_COLUMNS` of the rows that the days have ever counted, whatever became of them. `sideDates` tests `side` and
 * `date`, and `which` tests `part` and `reference`.
 */
export function countedRows(
  day: Pick<Day, 'chain'>,
  { sideDates = sql`true`, which = sql`true` }: { sideDates?: SQL; which?: SQL },
): SQL {
  const moved = (type: string): SQL =>
    sql`${movements} where run_id = any(${runIds(day)}) and type = ${type} and ${sideDates} and ${which}`;
  const nth = sql`row_number() over (partition by tag order by details ->> 'account', row_id)`;
  const firstRead = sql`
    select ${rowColumnsWith({ tag: withOccurrence(sql`tag`, nth) })}
    from (${storedRows(sourcesInChain(day, sql`not d.corrects and ${sideDates}`), which)}) as stored
    where not exists (select from ${moved('repeated')} and row_id = stored.row_id)`;
  return sql`
    select * from (${firstRead}) as first_read where not exists (select from ${moved('added')} and row_id = first_read.row_id)
    union all (select distinct on (row_id) ${ROW_COLUMNS} from ${moved('added')} order by row_id, id desc)`;
}

/** Selects the ids of the rows that a correction has taken out, and that no later one has brought back. */
export function withdrawnRows(day: Pick<Day, 'chain'>, from?: CalendarDate): SQL {
  return sql`select row_id from ${movements} where run_id = any(${runIds(day, from)}) and type in ('added', 'withdrawn')
    group by row_id having max(id) = max(id) filter (where type = 'withdrawn')`;
}

/** Selects those of the counted rows that have one of some references, on one of some days. */
export function countedRowsAt(day: Pick<Day, 'chain'>, sideDates: (SideAndDate & { reference: string })[]): SQL {
  const texts = (values: string[]): SQL => sql`${sql.param([...new Set(values)])}::text[]`;
  const references = texts(sideDates.map(({ reference }) => reference));
  return countedRows(day, {
    sideDates: sql`side || to_char(date, ' YYYY-MM-DD') = any(${texts(sideDates.map(({ side, date }) => `${side} ${date}`))})`,
    which: sql`part = any(array(select ${partOf(sql`unnest(${references})`)})) and reference collate "C" in (select unnest(${references}))`,
  });
}

/** Selects the counted rows with these ids. */
export async function countedRowsWithIds(db: Queryable, day: Pick<Day, 'chain'>, ids: string[]): Promise<SQL> {
  const sourceIds = sql`array(select distinct ${sourceOfRow(sql`unnest(${rowIdArray(ids)})`)})`;
  const isListed = (id: SQL): SQL => sql`${id} in (select unnest(${rowIdArray(ids)}))`;
  const sideDates = await queryRows<SideAndDate & { reference: string }>(
    db,
    sql`select distinct side, to_char(date, 'YYYY-MM-DD') as date, reference from (${storedRows(sourceIds, isListed(sql`id`))}) as stored`,
  );
  return sql`select * from (${countedRowsAt(day, sideDates)}) as counted where ${isListed(sql`row_id`)}`;
}

export function rowIdArray(ids: string[]): SQL {
  return sql`${`{${ids.join()}}`}::bigint[]`;
}
