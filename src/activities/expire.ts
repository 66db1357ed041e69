import { Context } from '@temporalio/activity';
import { beginExpiring, type BegunExpiring } from '../expire/begin.js';
import { checkExpireJob } from '../expire/check.js';
import type { ExpireJob } from '../expire/definition.js';
import { expireEntity, type Standing } from '../expire/entity.js';
import type { Expiry } from '../expire/expire-rows.js';
import { EXPIRE_STEP, type ExpireContext, makeOutbox } from '../expire/outbox.js';
import { completeSweep, type ExpireResult, sweepUntilClear } from '../expire/sweep-run.js';
import { LOOK_AHEAD_MS, watch } from '../expire/watch.js';
import { startEntityWorkflow } from '../temporal/entity-workflows.js';
import { publicMessageOf } from '../temporal/public-message.js';
import { attempt } from './attempt.js';
import { announceEnd } from './runs.js';
import { callerAt, isSchedulePaused, type Workplace } from './workplace.js';

export interface ExpireActivities {
  beginExpiring: (input: unknown, wokenFor: number) => Promise<BegunExpiring | undefined>;
  /** Returns true when the job has been paused. */
  watchDeadlines: (runId: number) => Promise<boolean>;
  /** False if there is more to expire. */
  sweepOverdue: (runId: number) => Promise<ExpireResult | false>;
  expireEntity: (id: string) => Promise<Standing>;
}

export async function expireActivities(workplace: Workplace, job: ExpireJob): Promise<ExpireActivities> {
  const { db, jobId, log } = workplace;
  for (const warning of await checkExpireJob(db, job)) log.warn(warning);
  const context: ExpireContext = { db, job, jobId, outbox: await makeOutbox(db, job, jobId) };

  function onExpired({ expired, lateMs, failed }: Expiry): void {
    if (expired) workplace.observers.metrics?.expired(lateMs);
    if (failed.length)
      log.warn({ rows: failed.length }, 'Expiring failed for some rows, which are set aside and tried again later');
  }

  return {
    beginExpiring: (input, wokenFor) =>
      attempt(workplace, undefined, () => beginExpiring(context, callerAt(workplace), input, new Date(wokenFor))),
    watchDeadlines: (runId) =>
      attempt(workplace, runId, async (slice) => {
        if (job.schedule || (await isSchedulePaused())) return true;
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
    sweepOverdue: (runId) =>
      attempt(workplace, runId, async (slice) => {
        if (!(await sweepUntilClear(slice, context, runId, onExpired))) return false;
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
