import type { Beat } from '../calendar/timetable.js';
import { beginSweep, type BegunExpiring } from '../expire/begin.js';
import { checkExpireJob } from '../expire/check.js';
import type { ExpireJob } from '../expire/definition.js';
import { expireEntity, type Standing } from '../expire/entity.js';
import type { Expiry } from '../expire/expire-rows.js';
import { EXPIRE_STEP, withOutbox } from '../expire/outbox.js';
import { completeSweep, type ExpireResult, sweepUntilClear } from '../expire/sweep-run.js';
import { reportExpiry } from '../expire/watch.js';
import type { Slice } from '../engine/chunks.js';
import { attempt } from './attempt.js';
import type { JobHost } from './host.js';
import { announceEnd } from './runs.js';

export interface ExpireActivities {
  /** `startedAt` names the run. `wokenFor` is set if the schedule started it. */
  beginExpiring: (
    input: unknown,
    startedAt: number,
    wokenFor?: number,
    beats?: Beat[],
  ) => Promise<BegunExpiring | { sleepMs: number } | undefined>;
  /** False if there is more to expire. */
  sweepOverdue: (runId: number) => Promise<ExpireResult | false>;
  expireEntity: (id: string) => Promise<Standing>;
  /** Tells a watching workflow that 0.1.0 began to end. */
  watchDeadlines: (runId: number) => Promise<boolean>;
}

export function expireActivities(host: JobHost<ExpireJob>): ExpireActivities {
  const { metrics } = host.observers;
  const reporter = (slice: Slice): ((expiry: Expiry) => void) =>
    reportExpiry({ ...slice, onExpired: (lateMs) => metrics?.expired(lateMs) });

  return {
    beginExpiring: (input, startedAt, wokenFor, beats) =>
      attempt(host, { input }, async (context, _, caller) => {
        const times = { startedAt: new Date(startedAt), wokenFor: wokenFor ? new Date(wokenFor) : undefined, beats };
        return beginSweep(await withOutbox(context), caller, input, times);
      }),
    sweepOverdue: (runId) =>
      attempt(host, { runId }, async (ofJob, slice) => {
        const warnings = await checkExpireJob(ofJob.db, ofJob.job);
        const context = await withOutbox(ofJob);
        if (!(await sweepUntilClear(slice, context, runId, reporter(slice)))) return false;
        const result = await completeSweep(context, runId, warnings);
        await announceEnd(host, runId, 'Sweep finished', { expired: result.expired, skipped: result.skipped });
        return result;
      }),
    expireEntity: (id) =>
      attempt(host, {}, async (context, slice) =>
        expireEntity(await withOutbox(context), id, (expiry) => {
          metrics?.rows(EXPIRE_STEP, expiry.expired);
          reporter(slice)(expiry);
        }),
      ),
    watchDeadlines: async () => true,
  };
}
