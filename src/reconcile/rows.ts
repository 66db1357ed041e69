// Pieces of SQL for unpacked rows, as `open_items` and `movements` hold them.
import { type SQL, sql } from 'drizzle-orm';
import { daySources, rows, sources } from '../db/schema/reconcile.js';
import { type Day, runIds } from './day.js';

export const ROW_COLUMNS = sql.raw(
  'part, row_id, side, date, since, key, reference, amount, currency, text, details, tag, apart',
);

/** Over the columns of a row. */
export const TAG = sql.raw(
  `left(md5(concat_ws('|', side, to_char(date, 'YYYYMMDD'), key, reference, trim_scale(amount), currency, text)), 12)`,
);

export const SIGN_OF_MOVEMENT = sql.raw(`(case when type in ('reopened', 'added') then 1 else -1 end)`);

/** The id of each row of a block: its source's id in the upper half, and its line in the lower. */
export const UNPACKED_ROW_ID = sql.raw('(source_id::bigint << 32) + unnest(lines)');

/** The id of the source that a row came from. */
export function sourceOfRow(rowId: SQL): SQL {
  return sql`(${rowId} >> 32)::integer`;
}

export const LINE = sql.raw(`coalesce((details ->> 'line')::integer, (row_id & 4294967295)::integer)`);

/** Selects `ROW_COLUMNS` from what some sources stored. `which` may test the view's `id`, `part` and `reference`. */
export function storedRows(sourceIds: SQL, which: SQL = sql`true`): SQL {
  return sql`
    select part, row_id, side, date, date as since, key, reference, amount, currency, text, details, ${TAG} as tag, null::integer as apart
    from (select part, r.id as row_id, s.side, s.date, key, reference collate "default", amount, currency collate "default", text, details
      from (select * from ${rows} where source_id = any(${sourceIds}) and ${which}) as r join ${sources} s on s.id = source_id) as stored`;
}

/** An array of the sources that the day and those before it were computed from. `which` tests them as `s`. */
export function sourcesInChain(day: Pick<Day, 'chain'>, which: SQL = sql`true`): SQL {
  return sql`array(select s.id from ${sources} s join ${daySources} d on d.source_id = s.id where d.run_id = any(${runIds(day)}) and ${which})`;
}

export function rowIdArray(ids: string[]): SQL {
  return sql`${`{${ids.join()}}`}::bigint[]`;
}
