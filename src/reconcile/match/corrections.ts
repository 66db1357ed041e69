import { type SQL, sql } from 'drizzle-orm';
import { type Queryable, rowsOf } from '../../db/database.js';
import { deliveries, readings } from '../../db/schema/deliveries.js';
import { days, movements, rowBlocks, type SideAndDate, sources } from '../../db/schema/reconcile.js';
import { runs } from '../../db/schema/runs.js';
import { type Day, runIds } from '../day.js';
import { idArray } from '../published.js';
import { FEES_OF_A_LINE } from '../read/row-blocks.js';
import {
  countedRows,
  IS_DISPUTE,
  rowColumnsWith,
  rowIdArray,
  sourcesInChain,
  storedRows,
  TWIN,
  UNPACKED_ROW_ID,
  withdrawnRows,
  withTwin,
} from '../rows.js';
import { closeRows, openRows, reopenRows } from './move-rows.js';
import { repeatedRows } from './repeated-entries.js';

/** What makes a row the same in two readings. */
const CONTENT = sql`concat_ws('|', left(tag, 12), details ->> 'group', details ->> 'account', ${IS_DISPUTE},
  (select concat(trim_scale(fee), '|', trim_scale(deducted)) from (select ${FEES_OF_A_LINE}) as fees),
  case when details ->> 'payerCurrency' <> currency then concat(trim_scale((details ->> 'payerAmount')::numeric), details ->> 'payerCurrency') end)`;

async function withdrawRows(tx: Queryable, day: Day, ids: string[]): Promise<void> {
  await reopenRows(tx, day, ids, { withPairs: true, among: sql`true` });
  // The rest of a row was written off because of what it was matched with.
  const loosened = sql`select row_id as id from ${movements} where run_id = ${day.run.id} and type = 'reopened' and whole is not null`;
  const rests = ids.length ? await rowsOf<{ id: string }>(tx, loosened) : [];
  await reopenRows(
    tx,
    day,
    rests.map(({ id }) => id),
    { among: sql`type = 'written_off'` },
  );
  await closeRows(
    tx,
    day,
    ids.map((id) => ({ parts: [{ id }] })),
    { type: 'withdrawn' },
  );
}

/** Withdraws what an earlier day no longer has, undoing any match that it was in, and adds what it has gained. */
async function correct(tx: Queryable, day: Day, { side, date }: SideAndDate): Promise<void> {
  const reading = day.corrections.filter((one) => one.side === side && one.date === date);
  const repeats = rowIdArray(await repeatedRows(tx, day, reading));
  const now = storedRows(idArray(reading.map(({ id }) => id)), sql`id not in (select unnest(${repeats}))`);
  const was = sql`select * from (${countedRows(day, { places: sql`side = ${side} and date = ${date}` })}) as ever
    where row_id not in (${withdrawnRows(day, date)})`;
  // Of rows that say the same, the last go, and those that come are numbered on from the ones that stay.
  const differences = await rowsOf<{ gone: string | null; come: string | null; twin: number }>(
    tx,
    sql`with was as materialized (
          select row_id, tag, content, row_number() over (partition by content order by ${TWIN}, row_id) as nth
          from (select row_id, tag, ${CONTENT} as content from (${was}) as rows) as rows),
        now as (
          select row_id, tag, content, row_number() over (partition by content order by row_id not in (select row_id from was), row_id) as nth
          from (select row_id, tag, ${CONTENT} as content from (${now}) as rows) as rows),
        taken as (select left(tag, 12) as tag, max(${TWIN}) as twins from was where (content, nth) in (select content, nth from now) group by 1)
        select was.row_id as gone, now.row_id as come,
          (coalesce(twins, 0) + row_number() over (partition by now.tag order by now.row_id))::integer as twin
        from was full join now using (content, nth) left join taken on taken.tag = now.tag
        where was.row_id is null or now.row_id is null`,
  );
  const [gone, come] = [differences.flatMap((one) => one.gone ?? []), differences.filter((one) => one.come)];
  await withdrawRows(tx, day, gone);
  if (come.length === 0) return;
  const twins = sql`unnest(${rowIdArray(come.map((one) => String(one.come)))}, ${idArray(come.map(({ twin }) => twin))}) as come (row_id, twin)`;
  const columns = rowColumnsWith({ tag: withTwin(sql`tag`, sql`twin`) });
  await openRows(
    tx,
    day,
    'added',
    sql`select null::bigint, null::integer, ${columns} from (${now}) as rows join ${twins} using (row_id)`,
  );
}

/**
 * An opening position and a day that `retain` has given up cannot be copied again. A row of theirs that one of the
 * run's copies has too has been moved, so it is withdrawn by itself.
 */
async function withdrawMovedRows(tx: Queryable, day: Day): Promise<void> {
  const isOpening = sql`s.reading_id in (select r.id from ${readings} r join ${deliveries} f on f.id = delivery_id where f.origin = 'table')`;
  const lastPruned = sql`(select max(key)::date from ${runs} join ${days} d on run_id = id where id = any(${runIds(day)}) and d.pruned)`;
  const fixed = sourcesInChain(day, sql`(${isOpening} or (s.file is null and s.date <= ${lastPruned}))`);
  const copies = [...day.sources, ...day.corrections].filter(({ runId }) => runId !== null).map(({ id }) => id);
  const keysIn = (ids: SQL): SQL => sql`
    select side, name, date, ${UNPACKED_ROW_ID} as row_id, unnest(keys) as key from ${rowBlocks} join ${sources} on id = source_id where id = any(${ids})`;
  const moved = await rowsOf<{ id: string }>(
    tx,
    sql`with fixed as materialized (${keysIn(fixed)})
        select fixed.row_id as id from fixed join (${keysIn(idArray(copies))}) as copied using (side, name, key)
        where fixed.date <> copied.date and exists (select from fixed) and fixed.row_id not in (${withdrawnRows(day)})`,
  );
  await withdrawRows(
    tx,
    day,
    moved.map(({ id }) => id),
  );
}

export async function applyCorrections(tx: Queryable, day: Day): Promise<void> {
  for (const place of day.corrected) await correct(tx, day, place);
  await withdrawMovedRows(tx, day);
}

/** Whether corrections have added or withdrawn any row in this run. */
export async function hasCorrectedRows(tx: Queryable, { run }: Day): Promise<boolean> {
  const any = sql`select from ${movements} where run_id = ${run.id} and type in ('added', 'withdrawn') limit 1`;
  return (await rowsOf(tx, any)).length > 0;
}
