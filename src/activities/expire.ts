import { Context } from '@temporalio/activity';
import { eq } from 'drizzle-orm';
import { instantKey, isOnBeat, timetableOf } from '../calendar/timetable.js';
import { runs } from '../db/schema/runs.js';
import { passSlot } from '../engine/jobs.js';
import { createRun, latestRevision, resumeRun } from '../engine/runs.js';
import { checkExpireJob } from '../expire/check.js';
import type { ExpireJob } from '../expire/definition.js';
import { expireEntity, type Standing } from '../expire/entity.js';
import type { Expiry } from '../expire/expire-rows.js';
import { wakeSetAside } from '../expire/failing-rows.js';
import { EXPIRE_STEP, type ExpireContext, makeHome } from '../expire/home.js';
import { completeSweep, expireInput, type ExpireResult, sweepUntilClear } from '../expire/sweep-run.js';
import { LOOK_AHEAD_MS, watch } from '../expire/watch.js';
import { validate } from '../validate.js';
import {
  attempt,
  claimRun,
  currentExecution,
  isSchedulePaused,
  requireSameDefinition,
  takeJobsTurn,
  type Workplace,
} from './attempt.js';
import { startEntityWorkflow } from './entity-workflows.js';
import { publicMessageOf } from './failures.js';
import { announceEnd } from './runs.js';

export interface ExpireActivities {
  /** Gives nothing if there is nothing for this workflow to do. */
  beginExpiring: (input: unknown, wokenFor: number) => Promise<{ runId: number; watch: boolean } | undefined>;
  /** Returns true when the job has been paused. */
  watchDeadlines: (runId: number) => Promise<boolean>;
  sweepOverdue: (runId: number) => Promise<boolean>;
  finishSweep: (runId: number) => Promise<ExpireResult>;
  expireEntity: (id: string) => Promise<Standing>;
}

export async function expireActivities(workplace: Workplace, job: ExpireJob): Promise<ExpireActivities> {
  const { db, jobId, log } = workplace;
  for (const warning of await checkExpireJob(db, job)) log.warn(warning);
  const context: ExpireContext = { db, job, home: await makeHome(db, job, jobId) };

  function onExpired({ expired, lateMs, failed }: Expiry): void {
    if (expired) workplace.observers.metrics?.expired(lateMs);
    if (failed.length)
      log.warn({ rows: failed.length }, 'Expiring failed for some rows, which are set aside and tried again later');
  }

  /** A schedule's wake may be for no slot, and one between its own is a person's trigger. */
  async function isSlotOwed(wokenFor: Date): Promise<boolean> {
    if (!job.schedule) return false;
    const { latest, wakes } = timetableOf(job.schedule, job.timeZone);
    const [slot, passed] = [latest(wokenFor), await passSlot(db, jobId, undefined)];
    await passSlot(db, jobId, slot > passed ? slot : undefined);
    return slot > passed || !isOnBeat(wokenFor, wakes(wokenFor));
  }

  async function begin(input: unknown, wokenFor: Date): ReturnType<ExpireActivities['beginExpiring']> {
    const {
      watch: watches = false,
      scheduled,
      retry,
      definition,
    } = validate(expireInput, input ?? {}, `Run of ${job.name}`);
    requireSameDefinition(workplace, definition);
    const execution = currentExecution();
    if (watches) {
      if (job.schedule || !(await takeJobsTurn(workplace))) return undefined;
      await resumeRun(db, context.home.runId, execution);
      return { runId: context.home.runId, watch: true };
    }
    const key = instantKey(wokenFor);
    const begun = await latestRevision(db, jobId, key);
    if (!begun && scheduled && !(await isSlotOwed(wokenFor))) return undefined;
    if (retry) await wakeSetAside(context);
    const runId = begun?.id ?? (await createRun(db, { jobId, key, fingerprint: '', execution }, 1));
    await claimRun(workplace, runId, definition);
    return { runId, watch: false };
  }

  return {
    beginExpiring: (input, wokenFor) => attempt(workplace, undefined, () => begin(input, new Date(wokenFor))),
    watchDeadlines: (runId) =>
      attempt(workplace, runId, async (slice) => {
        if (job.schedule || (await isSchedulePaused())) return true;
        await db.update(runs).set({ error: null }).where(eq(runs.id, runId));
        const { client, info } = Context.current();
        await watch(slice, context, {
          onExpired,
          // A workflow that cannot be started costs only its entry in the Web UI: the sweep expires the row all the same.
          track: (id) =>
            void startEntityWorkflow(client, info.taskQueue, { id, within: 2 * LOOK_AHEAD_MS }).catch(
              (error: unknown) => log.debug(publicMessageOf(error)),
            ),
          onEffectFault: (error) =>
            log.warn(`Effects are held back and will be tried again: ${publicMessageOf(error)}`),
        });
        return false;
      }),
    sweepOverdue: (runId) => attempt(workplace, runId, (slice) => sweepUntilClear(slice, context, runId, onExpired)),
    finishSweep: (runId) =>
      attempt(workplace, runId, async () => {
        const result = await completeSweep(context, runId);
        await announceEnd(workplace, runId, 'Sweep finished', { expired: result.expired, skipped: result.skipped });
        return result;
      }),
    expireEntity: (id) =>
      attempt(workplace, undefined, () =>
        expireEntity(context, id, (expiry) => {
          workplace.observers.metrics?.rows(EXPIRE_STEP, expiry.expired);
          onExpired(expiry);
        }),
      ),
  };
}
