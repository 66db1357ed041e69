// Chooses the next run of a request, given the runs that exist. It only reads, so a dry run can ask too.
import { and, asc, eq, sql } from 'drizzle-orm';
import { checkpoints, runs } from '../../db/schema/runs.js';
import { setAside } from '../../db/schema/set-aside.js';
import { scheduleStateOf } from '../../engine/jobs.js';
import { IS_LATEST_REVISION } from '../../engine/runs.js';
import { chooseUndated } from './choose-undated.js';
import { chooseById, chooseForSlot, chooseGap } from './choose-named.js';
import type { ChosenRun, Progress } from './chosen-run.js';
import type { StepsContext } from '../context.js';
import { firstDue } from '../scheduling/due-slots.js';
import { isUndated, noSlotRefusal, type StepsRequest } from './request.js';

const MOST_RETRIED_RUNS = 1000;

/** The oldest run that still has items set aside, of those that this request has not retried yet. */
async function chooseRetry({ db, job, jobId }: StepsContext, { done }: Progress): Promise<ChosenRun | undefined> {
  const hasStopped = sql`${runs.state} = 'failed' and exists (select from ${checkpoints} c
    join ${setAside} a on a.checkpoint_id = c.id where c.run_id = "runs"."id" and resolved_at is null)`;
  const hasSetAside = and(
    eq(runs.jobId, jobId),
    IS_LATEST_REVISION,
    sql`((${runs.result} ->> 'skipped')::bigint > 0 ${sql`or ${hasStopped}`.if(job.stopOnSetAside)})`,
  );
  const found = await db.select().from(runs).where(hasSetAside).orderBy(asc(runs.id)).limit(MOST_RETRIED_RUNS);
  const [run, another] = found.filter(({ key }) => !done.includes(key));
  return run && { run, isLast: !another };
}

/** Returns nothing if the request has no run left. Callers use `chooseWithParams`, which adds the job's parameters. */
export async function chooseRun(
  context: StepsContext,
  request: StepsRequest,
  progress: Progress,
): Promise<ChosenRun | undefined> {
  const { db, job, jobId } = context;
  const { id, slots, scheduled, retry, now } = request;
  if (scheduled) {
    const state = job.schedule && (await scheduleStateOf(db, jobId));
    const due = state && (await firstDue(context, state, now));
    return due && { ...due, isLast: true };
  }
  if (isUndated(request)) return retry ? chooseRetry(context, progress) : chooseUndated(context, request, progress);
  const single =
    id === undefined ? await chooseGap(context, request) : await chooseById(context, request, id, progress);
  if (single) return { ...single, isLast: true };
  const slot = slots[progress.done.length];
  if (!slot) throw noSlotRefusal(job, request);
  return { ...(await chooseForSlot(context, request, slot, progress)), isLast: slot === slots.at(-1) };
}
