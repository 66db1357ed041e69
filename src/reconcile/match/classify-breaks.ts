import { type SQL, sql } from 'drizzle-orm';
import { businessDaysBefore } from '../../calendar/business-days.js';
import { addDays, type CalendarDate } from '../../calendar/dates.js';
import { type Queryable, rowsOf } from '../../db/database.js';
import { movements, openItems, rowBlocks } from '../../db/schema/reconcile.js';
import { type Day, runIds } from '../day.js';
import type { ReconcileJob } from '../definition.js';
import { sourcesInChain, UNPACKED_ROW_ID } from '../rows.js';
import { tableQuery } from '../read/table-query.js';

export const SAME_REFERENCE = sql.raw('window same as (partition by reference)');

/** What kind of break a row is, among the open rows with its reference. */
export const KIND = sql.raw(`case
  when reference <> '' and count(*) over same = 2 and count(*) filter (where side = 'ours') over same = 1
    and (min(currency) over same <> max(currency) over same or min(amount) over same <> max(amount) over same)
    then case when min(currency) over same = max(currency) over same then 'amount_differs' else 'currency_differs' end
  when repeats then 'duplicate' else 'only_' || side end`);

export function isPending({ calendar, settlesWithin }: ReconcileJob, date: CalendarDate): SQL {
  return sql`(kind in ('only_ours', 'only_theirs') and not cancelled and since > ${businessDaysBefore(calendar, date, settlesWithin)})`;
}

/** Names the open rows anew, after some have gone or come. Those that a closed day's report shows are left as they are. */
export async function renameOpenRows(
  tx: Queryable,
  job: ReconcileJob,
  day: Day,
  onlyOpenedOn?: CalendarDate,
): Promise<void> {
  await tx.execute(sql`
    update ${openItems} o set kind = named.kind, pending = named.is_pending
    from (select place, kind, ${isPending(job, day.date)} as is_pending
      from (select ctid as place, since, cancelled, ${KIND} as kind from ${openItems} where run_id = ${day.run.id} and closed_on is null ${SAME_REFERENCE}) as kinds) as named
    where o.run_id = ${day.run.id} and o.ctid = place and (o.kind, o.pending) <> (named.kind, named.is_pending) ${sql`and o.opened_on = ${onlyOpenedOn}`.if(onlyOpenedOn)}`);
}

/** Marks new lines that settle a second time what was matched within the look-back. */
export async function markSecondSettlements(tx: Queryable, job: ReconcileJob, day: Day): Promise<void> {
  const from = addDays(day.date, -job.lookBack);
  if (day.openingRunId === null || job.lookBack === 0) return;
  const suspects = sql`${openItems} where run_id = ${day.run.id} and kind = 'only_theirs' and reference <> '' and date = ${day.date}`;
  const earlier = sourcesInChain(
    day,
    sql`s.side = 'theirs' and not s.corrects and s.date >= ${from} and s.date < ${day.date}`,
  );
  await tx.execute(sql`
    with settled as (
      select reference, amount, currency from (
        select ${UNPACKED_ROW_ID} as row_id, unnest(refs) as reference, unnest(amounts) as amount, currency
        from ${rowBlocks} where source_id = any(${earlier}) and part = any(array(select distinct part from ${suspects}))) as line
      where reference in (select reference from ${suspects})
        and not exists (select from ${openItems} o where o.run_id = ${day.run.id} and o.row_id = line.row_id)
        and not exists (select from ${movements} m where m.run_id = any(${runIds(day, from)}) and m.row_id = line.row_id and type in ('written_off', 'withdrawn')))
    update ${openItems} set repeats = true
    where run_id = ${day.run.id} and kind = 'only_theirs' and date = ${day.date} and (reference, amount, currency) in (select * from settled)`);
}

/** Marks the other side's rows whose reference is that only of rows which a table's `where` leaves out. */
export async function markCancelled(tx: Queryable, job: ReconcileJob, day: Day): Promise<void> {
  for (const [name, other] of [
    ['ours', 'theirs'],
    ['theirs', 'ours'],
  ] as const) {
    const side = job[name];
    if (!('table' in side) || !side.where) continue;
    const { cancelled, live } = await tableQuery(tx, `jobs.${job.name}.${name}`, side, job.timeZone);
    const open = sql`run_id = ${day.run.id} and kind = ${`only_${other}`} and not cancelled`;
    const suspects = sql`select distinct reference from ${openItems} where ${open} and reference <> '' and reference in (${cancelled})`;
    // Few lines are suspects, and only for those is the table searched a second time.
    const found = await rowsOf<{ reference: string }>(tx, suspects);
    if (found.length === 0) continue;
    const references = sql`select unnest(${sql.param(found.map(({ reference }) => reference))}::text[]) collate "C"`;
    await tx.execute(sql`update ${openItems} set cancelled = true where ${open} and reference collate "C" in (
      ${references} except select * from (${live}) as live (reference) where reference in (${references}))`);
  }
}
