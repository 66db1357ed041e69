// Brings the copy of a job's breaks up to date. Readers do it before they read, so no run or decision has to know of it.
import { and, eq, gt, sql } from 'drizzle-orm';
import { Refusal } from '../../base/errors.js';
import type { CalendarDate } from '../../calendar/dates.js';
import { only, type Queryable, rowsOf } from '../../db/database.js';
import { planForManyRows } from '../../db/many-rows.js';
import { decisions } from '../../db/schema/decisions.js';
import { queuedBreaks, queues } from '../../db/schema/queue.js';
import { runs } from '../../db/schema/runs.js';
import { transaction } from '../../db/transaction.js';
import type { ReconcileContext } from '../context.js';
import { loadDay } from '../day.js';
import { breaksQuery, LISTED_BREAK } from '../results/breaks.js';
import { hasOneOf, relatedTo, type RowKeys } from '../row-keys.js';

interface Standing {
  /** The newest published revision, and its date. */
  runId: number;
  date: CalendarDate;
  decisions: number;
  isInQueue: boolean;
}

async function standingOf(db: Queryable, jobId: number): Promise<Standing | undefined> {
  const [standing] = await rowsOf<Standing>(
    db,
    sql`select id as "runId", key as date, made as decisions,
          exists (select from ${queues} q where (q.job_id, run_id, q.decisions) = (${jobId}::integer, id, made)) as "isInQueue"
        from (select id, key from ${runs} where job_id = ${jobId} and state = 'finished' order by key desc, revision desc limit 1) as newest,
          (select count(*)::integer as made from ${decisions} where job_id = ${jobId}) as counted`,
  );
  return standing;
}

/** The rows that decisions have touched since the queue was made, or nothing if it must be made anew. */
async function touchedSince(
  tx: Queryable,
  made: typeof queues.$inferSelect,
  now: Standing,
): Promise<{ keys?: RowKeys; decisions: number; lastDecision: number }> {
  const isSameDay = made.runId === now.runId;
  const isNew = and(eq(decisions.jobId, made.jobId), gt(decisions.id, made.lastDecision));
  const { count, last } = only(
    await rowsOf<{ count: number; last: number }>(
      tx,
      sql`select count(*)::integer, coalesce(max(id), 0) as last from ${decisions} where job_id = ${made.jobId}`,
    ),
  );
  const news = isSameDay
    ? await tx
        .select()
        .from(decisions)
        .where(and(isNew, sql`id <= ${last}`))
    : [];
  // A note takes no lock, so one with a lower id may have been committed later. `redate` moves rows that it does not name.
  const isAll = isSameDay && made.decisions + news.length === count && !news.some(({ action }) => action === 'redate');
  return {
    keys: isAll ? relatedTo(news.flatMap(({ rows }) => rows)) : undefined,
    decisions: count,
    lastDecision: last,
  };
}

async function takeIn(tx: Queryable, { job, jobId }: ReconcileContext): Promise<Standing | undefined> {
  await tx.insert(queues).values({ jobId }).onConflictDoNothing();
  const made = only(await tx.select().from(queues).where(eq(queues.jobId, jobId)).for('update'));
  const now = await standingOf(tx, jobId);
  if (!now || now.isInQueue) return now;
  const { keys, ...taken } = await touchedSince(tx, made, now);
  const day = await loadDay(tx, now.runId, []);
  await planForManyRows(tx);
  await tx.execute(sql`delete from ${queuedBreaks} where job_id = ${jobId} and ${hasOneOf(keys)}`);
  await tx.execute(sql`
    insert into ${queuedBreaks} (job_id, row_id, tag, tags, reference, since, kind, pending, currencies, amounts, at_stake, stake_currency, assignee, searched, listed)
    select ${jobId}, least(row_ids[1], row_ids[2]), id, tags, reference, since, kind, pending, currencies, amounts, at_stake, stake_currency, assignee, searched, ${LISTED_BREAK}
    from (${breaksQuery(job, day, 'now', { pending: true }, keys)}) as breaks`);
  await tx
    .update(queues)
    .set({ runId: now.runId, ...taken })
    .where(eq(queues.jobId, jobId));
  return now;
}

/** Gives the date of the newest day. A new day makes the whole queue anew, and a decision only its own rows. */
export async function refreshQueue(context: ReconcileContext): Promise<CalendarDate> {
  const { db, job, jobId } = context;
  const seen = jobId ? await standingOf(db, jobId) : undefined;
  const now = seen?.isInQueue === false ? await transaction(db, (tx) => takeIn(tx, context)) : seen;
  if (now) return now.date;
  throw new Refusal('not-reconciled', `${job.name} has no reconciled day yet; run \`daybreak run ${job.name}\``);
}

/** For a worker, so that the first reader after a run need not wait. A job whose queue nobody has read gets none. */
export async function refreshQueueInUse(context: ReconcileContext): Promise<void> {
  const { db, jobId } = context;
  const [inUse] = await db.select().from(queues).where(eq(queues.jobId, jobId));
  if (inUse && (await standingOf(db, jobId))) await refreshQueue(context);
}
