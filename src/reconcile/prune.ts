import { sql } from 'drizzle-orm';
import type { CalendarDate } from '../calendar/dates.js';
import type { Database } from '../db/database.js';
import { days, daySources, matchBlocks, movements, openItems, rowBlocks, sources } from '../db/schema/reconcile.js';
import { checkpoints, runs } from '../db/schema/runs.js';
import { transaction } from '../db/transaction.js';
import { firstStaleDay, publishedDays } from './published.js';

/**
 * Deletes the rows and matches of the days before a date, and keeps their summaries. The newest day is always kept, and
 * so are the open items that the first kept day starts from.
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
    await tx.execute(sql`delete from ${rowBlocks} where source_id in ${unused}`);
    await tx.execute(
      sql`delete from ${checkpoints} where run_id in ${old} and part in ${unused} and step like 'read %'`,
    );
  });
}
