import { type SQL, sql } from 'drizzle-orm';
import type { CalendarDate } from '../calendar/dates.js';
import type { Database } from '../db/database.js';
import { days, daySources, matchBlocks, movements, openItems, rowBlocks, sources } from '../db/schema/reconcile.js';
import { checkpoints, runs } from '../db/schema/runs.js';
import { transaction } from '../db/transaction.js';
import { firstStaleDay, publishedDays } from './published.js';
import { sourceOfRow } from './rows.js';

const ARRAYS = ['lines', 'refs', 'amounts', 'keys', 'instants', 'dates', 'texts', 'details', 'identities'];

/** Replaces the blocks of some sources by smaller ones, which have only the rows whose ids `needed` selects. */
function keepOnly(needed: SQL, sourceIds: SQL): SQL {
  const each = (expression: (column: string) => string): SQL => sql.raw(ARRAYS.map(expression).join(', '));
  return sql`
    with needed as materialized (${needed}),
    deleted as (delete from ${rowBlocks} where source_id in ${sourceIds} returning *),
    unpacked as (
      select source_id, part, currency, ${each((column) => `unnest(${column}) as ${column}`)} from deleted
      where source_id in (select ${sourceOfRow(sql`row_id`)} from needed))
    insert into ${rowBlocks} (source_id, part, currency, rows, total, ${each((column) => column)})
    select source_id, part, currency, count(*), sum(amounts), ${each((column) => `array_agg(${column})`)} from unpacked
    where (source_id::bigint << 32) + lines in (select row_id from needed) group by 1, 2, 3`;
}

/**
 * Deletes the rows and matches of the days before a date, and keeps their summaries. The newest day is always kept, and
 * so are the open items that the first kept day starts from, with their rows: a later match of one can still be undone.
 */
export async function pruneDays(db: Database, jobId: number, before: CalendarDate): Promise<void> {
  const published = await publishedDays(db, jobId);
  const last = published.slice(0, -1).findLast(({ date }) => date < before);
  if (!last || last.pruned || firstStaleDay(published)) return;
  const old = sql`(select id from ${runs} where job_id = ${jobId} and key <= ${last.date} and state = 'finished')`;
  const unused = sql`(select id from ${sources} s where run_id in ${old}
    and not exists (select from ${daySources} d where d.source_id = s.id and d.run_id not in ${old}))`;
  await transaction(db, async (tx) => {
    await tx.execute(sql`update ${days} set pruned = true where run_id in ${old} and not pruned`);
    await tx.execute(sql`delete from ${matchBlocks} where run_id in ${old}`);
    await tx.execute(sql`delete from ${movements} where run_id in ${old} and effective <= ${last.date}`);
    await tx.execute(sql`delete from ${openItems} where run_id in ${old} and run_id <> ${last.runId}`);
    const needed = sql`select distinct row_id from ${openItems}
      where run_id in (select id from ${runs} where job_id = ${jobId}) and ${sourceOfRow(sql`row_id`)} in ${unused}`;
    await tx.execute(keepOnly(needed, unused));
    await tx.execute(
      sql`delete from ${checkpoints} where run_id in ${old} and part in ${unused} and step like 'read %'`,
    );
  });
}
