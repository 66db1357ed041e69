import { and, eq, inArray, lt, not, sql } from 'drizzle-orm';
import { dateAt, DAY_MS } from '../calendar/dates.js';
import type { Job } from '../config/app.js';
import type { Database } from '../db/database.js';
import { alerts, checkpoints, effects, exportBlocks, runs, setAside } from '../db/schema/runs.js';
import { emptyRun, IS_LATEST_REVISION } from '../engine/runs.js';
import { WATCH } from '../expire/outbox.js';
import { pruneDays } from '../reconcile/prune.js';

/** After this a failed reconciliation is no longer resumed, but read afresh. */
const RESUMABLE_FOR_MS = 7 * DAY_MS;
const RUNS_AT_A_TIME = 5000;

async function clearLeftOvers(db: Database, job: Job, jobId: number, now: Date): Promise<void> {
  const ofJob = eq(runs.jobId, jobId);
  if (job.kind === 'reconcile') {
    const isAbandoned = sql`(${runs.state} = 'cancelled' or (${runs.state} = 'failed' and ${lt(runs.endedAt, new Date(+now - RESUMABLE_FOR_MS))}))`;
    const hasStored = sql`exists (select from ${checkpoints} c where c.run_id = "runs"."id")`;
    for (const { id, state } of await db
      .select()
      .from(runs)
      .where(and(ofJob, isAbandoned, hasStored)))
      await emptyRun(db, id, state);
    return;
  }
  // A batch's checkpoints record what it wrote to the user's tables, so they stay. Only a replaced revision's queues go.
  const replaced = db
    .select({ id: checkpoints.id })
    .from(checkpoints)
    .innerJoin(runs, eq(runs.id, checkpoints.runId))
    .where(and(ofJob, not(IS_LATEST_REVISION)));
  for (const queue of [effects, exportBlocks]) await db.delete(queue).where(inArray(queue.checkpointId, replaced));
}

/** Never the newest run, which the next one's window follows on from, nor one that still has items set aside. */
async function deleteOldRuns(db: Database, jobId: number, before: Date): Promise<void> {
  const isOld = and(
    eq(runs.jobId, jobId),
    lt(runs.endedAt, before),
    sql`(${runs.state} in ('finished', 'cancelled') or not ${IS_LATEST_REVISION}) and ${runs.key} <> ${WATCH}`,
    sql`coalesce(${runs.windowTo}, '-infinity') < coalesce((select max(window_to) from ${runs} newest where newest.job_id = ${jobId}), 'infinity')`,
    sql`not (${IS_LATEST_REVISION} and exists (select from ${checkpoints} c join ${setAside} a on a.checkpoint_id = c.id where c.run_id = "runs"."id" and resolved_at is null))`,
  );
  await db
    .delete(runs)
    .where(inArray(runs.id, db.select({ id: runs.id }).from(runs).where(isOld).orderBy(runs.id).limit(RUNS_AT_A_TIME)));
}

/** Clears away what unfinished runs left behind and, only if the job has `retain`, results older than that. */
export async function cleanUp(db: Database, job: Job, jobId: number, now = new Date()): Promise<void> {
  await clearLeftOvers(db, job, jobId, now);
  if (job.retain === undefined) return;
  const before = new Date(+now - job.retain);
  await (job.kind === 'reconcile'
    ? pruneDays(db, jobId, dateAt(before, job.timeZone))
    : deleteOldRuns(db, jobId, before));
  await db.delete(alerts).where(and(eq(alerts.jobId, jobId), lt(alerts.deliveredAt, before)));
}
