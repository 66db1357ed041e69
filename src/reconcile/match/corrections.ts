import { type SQL, sql } from 'drizzle-orm';
import { type Queryable, rowsOf } from '../../db/database.js';
import { movements } from '../../db/schema/reconcile.js';
import { type Day, runIds } from '../day.js';
import { closeRows, openRows, reopenRows } from './move-rows.js';
import { idArray, type Source } from '../published.js';
import { ROW_COLUMNS, rowIdArray, sourcesInChain, storedRows } from '../rows.js';

/** Withdraws what an earlier day no longer has, undoing any match that it was in, and adds what it has gained. */
async function correct(tx: Queryable, day: Day, { side, date }: Source, reading: SQL): Promise<void> {
  const moved = (type: string): SQL =>
    sql`${movements} where run_id = any(${runIds(day, date)}) and type = ${type} and side = ${side} and date = ${date}`;
  const counted = sql`
    select * from (select ${ROW_COLUMNS} from (${storedRows(sourcesInChain(day, sql`not s.corrects and s.side = ${side} and s.date = ${date}`))}) as first_read
      union all select ${ROW_COLUMNS} from ${moved('added')}) as ever
    where not exists (select from ${moved('withdrawn')} and row_id = ever.row_id)`;
  const numbered = (rows: SQL): SQL =>
    sql`(select row_id, concat(tag, details ->> 'group') as content, row_number() over (partition by concat(tag, details ->> 'group') order by row_id) as nth from (${rows}) as rows)`;
  const differences = await rowsOf<{ gone: string | null; come: string | null }>(
    tx,
    sql`select was.row_id as gone, now.row_id as come from ${numbered(counted)} was full join ${numbered(storedRows(reading))} now using (content, nth)
        where was.row_id is null or now.row_id is null`,
  );
  const [gone, come] = [differences.flatMap((one) => one.gone ?? []), differences.flatMap((one) => one.come ?? [])];
  await reopenRows(tx, day, gone, { from: date, among: sql`true` });
  await closeRows(
    tx,
    day,
    gone.map((id) => [id]),
    { type: 'withdrawn' },
  );
  const added = storedRows(reading, sql`id in (select unnest(${rowIdArray(come)}))`);
  if (come.length)
    await openRows(tx, day, 'added', sql`select null::bigint, null::integer, * from (${added}) as added`);
}

export async function applyCorrections(tx: Queryable, day: Day): Promise<void> {
  for (const source of new Map(day.corrections.map((one) => [`${one.side} ${one.date}`, one])).values()) {
    const reading = day.corrections.filter(({ side, date }) => side === source.side && date === source.date);
    await correct(tx, day, source, idArray(reading.map(({ id }) => id)));
  }
}
