import { z } from 'zod';
import { instantKey, isOnBeat, timetableOf } from '../calendar/timetable.js';
import { type Caller, claimRun, requireSameDefinition } from '../engine/caller.js';
import { passSlot } from '../engine/jobs.js';
import { createRun, latestRevision, resumeRun } from '../engine/runs.js';
import { validate } from '../base/validate.js';
import { wakeSetAside } from './failing-rows.js';
import type { ExpireContext } from './outbox.js';

const expireInput = z.strictObject({
  /** Set by the schedule: keep expiring rows at their deadlines, for as long as the job is not paused. */
  watch: z.boolean().optional(),
  /** Set by the schedule: sweep only if a slot has come. */
  scheduled: z.boolean().optional(),
  /** Try what is set aside now, without waiting for its next turn. */
  retry: z.boolean().optional(),
  /** Set by `daybreak run`: the version of the job that it has loaded. */
  definition: z.string().optional(),
});

/** The one argument of the `expire` workflow. With none, it expires whatever is overdue, and ends. */
export type ExpireInput = z.input<typeof expireInput>;

export interface BegunExpiring {
  runId: number;
  watch: boolean;
}

/** A schedule's wake may be for no slot, and one between its own is a person's trigger. */
async function isSlotOwed({ db, job, jobId }: ExpireContext, wokenFor: Date): Promise<boolean> {
  if (!job.schedule) return false;
  const { latest, wakes } = timetableOf(job.schedule, job.timeZone);
  const [slot, passed] = [latest(wokenFor), await passSlot(db, jobId, undefined)];
  await passSlot(db, jobId, slot > passed ? slot : undefined);
  return slot > passed || !isOnBeat(wokenFor, wakes(wokenFor));
}

/** Opens the run of a watch or of a sweep. Gives nothing if there is nothing for the caller to do. */
export async function beginExpiring(
  context: ExpireContext,
  caller: Caller,
  input: unknown,
  wokenFor: Date,
): Promise<BegunExpiring | undefined> {
  const { db, job, jobId, outbox } = context;
  const { watch, scheduled, retry, definition } = validate(expireInput, input ?? {}, `Run of ${job.name}`);
  requireSameDefinition(caller.definition, definition);
  const { execution } = caller;
  if (watch) {
    if (job.schedule || !(await caller.acquireLock())) return undefined;
    await resumeRun(db, outbox.runId, execution);
    return { runId: outbox.runId, watch: true };
  }
  const key = instantKey(wokenFor);
  const begun = await latestRevision(db, jobId, key);
  if (!begun && scheduled && !(await isSlotOwed(context, wokenFor))) return undefined;
  if (retry) await wakeSetAside(context);
  const runId = begun?.id ?? (await createRun(db, { jobId, key, fingerprint: '', execution }, 1));
  await claimRun(db, runId, definition);
  return { runId, watch: false };
}
