import { sql } from 'drizzle-orm';
import type { CalendarDate } from '../calendar/dates.js';
import type { Queryable } from '../db/database.js';
import { daySources, sources } from '../db/schema/reconcile.js';
import { alerts, runs } from '../db/schema/runs.js';
import { stopCarryingFrom } from './open-items.js';

/**
 * Deletes every revision of a day. A run takes its copies of tables with it, so one that another day was computed
 * from first passes to that day. If there is a published day after it, `nextRunId`
 * takes all the others, as the rows that it carried forward are theirs.
 */
export async function deleteDay(tx: Queryable, jobId: number, date: CalendarDate, nextRunId?: number): Promise<void> {
  const revisions = sql`(select id from ${runs} where job_id = ${jobId} and key = ${date})`;
  await stopCarryingFrom(tx, revisions);
  const shared = sql`(
    select source_id, max(run_id) as heir from ${daySources} join ${runs} on id = run_id
    where job_id = ${jobId} and key <> ${date} and state = 'finished' group by source_id) as shared`;
  await tx.execute(
    sql`update ${sources} set run_id = heir from ${shared} where source_id = id and run_id in ${revisions}`,
  );
  if (nextRunId) await tx.execute(sql`update ${sources} set run_id = ${nextRunId} where run_id in ${revisions}`);
  await tx.execute(sql`delete from ${runs} where id in ${revisions}`);
  // An alert is raised once for a day's revision, so these would silence those of the real day.
  await tx.execute(sql`delete from ${alerts} where job_id = ${jobId} and alert ->> 'run' = ${date}`);
}
