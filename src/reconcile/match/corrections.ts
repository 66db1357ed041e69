import { sql } from 'drizzle-orm';
import { type Queryable, rowsOf } from '../../db/database.js';
import type { SideAndDate } from '../../db/schema/reconcile.js';
import type { Day } from '../day.js';
import type { ReconcileJob } from '../definition.js';
import { idArray } from '../published.js';
import { countedRows, rowColumnsWith, rowIdArray, storedRows, TWIN, withTwin, withdrawnRows } from '../rows.js';
import { closeRows, openRows, reopenRows } from './move-rows.js';
import { repeatedRows } from './repeated-entries.js';

/** What makes a row the same in two readings. */
const CONTENT = sql.raw(`concat(left(tag, 12), details ->> 'group', ' ', details ->> 'account')`);

/** Withdraws what an earlier day no longer has, undoing any match that it was in, and adds what it has gained. */
async function correct(tx: Queryable, job: ReconcileJob, day: Day, { side, date }: SideAndDate): Promise<void> {
  const reading = day.corrections.filter((one) => one.side === side && one.date === date);
  const repeats = rowIdArray(await repeatedRows(tx, job, day, reading));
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
  await reopenRows(tx, day, gone, { from: date, among: sql`true` });
  await closeRows(
    tx,
    day,
    gone.map((id) => [id]),
    { type: 'withdrawn' },
  );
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

export async function applyCorrections(tx: Queryable, job: ReconcileJob, day: Day): Promise<void> {
  for (const place of day.corrected) await correct(tx, job, day, place);
}
