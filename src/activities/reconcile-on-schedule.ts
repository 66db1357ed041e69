// The steps of `workflows/reconcile-on-schedule.ts`.
import type { CalendarDate } from '../calendar/dates.js';
import { noteWaiting } from '../engine/jobs.js';
import { pauseForNeeds } from '../engine/needs.js';
import { type ReconcileJob, statementSources } from '../reconcile/definition.js';
import { type DueDay, nextDueDay } from '../reconcile/plan/due-days.js';
import { unmetForDays, windowOfDays } from '../reconcile/plan/needs.js';
import { type FileProblem, pollInboxes, readinessOf } from '../reconcile/plan/poll-inboxes.js';
import { workflowIdOf } from '../temporal/names.js';
import { attempt } from './attempt.js';
import type { JobHost } from './host.js';
import { parseScheduledStart, type ScheduledStart } from './scheduled-start.js';

export type NamedDueDay = DueDay & {
  workflowId: string;
  /** Set if the day waits for the job's `needs`: how long to sleep before asking again. */
  sleepMs?: number;
};

/** The input of an undated run, which is `daybreak run` without a date. */
export interface UndatedRun {
  askedAt: string;
  again?: boolean;
  /** The version of the job that the command has loaded. */
  definition?: string;
}

export interface ReconcileOnScheduleActivities {
  /** The earliest day that is due and later than `after`, if there is one. */
  findDueDay: (
    wake: ScheduledStart & { now: number; after?: CalendarDate },
    undated?: UndatedRun,
  ) => Promise<NamedDueDay | undefined>;
  /** Lists the inboxes for a day's files. `waitUntil` is when the workflow will stop waiting for a missing one. */
  checkFiles: (day: CalendarDate, undated?: UndatedRun, waitUntil?: number) => Promise<FilesCheck>;
}

interface FilesCheck {
  /** The file that is missing or still being written, if any is. Recorded histories hold it under this name. */
  lack?: FileProblem;
  /** For how many milliseconds a file must stay unchanged to count as whole. */
  quietFor: number;
  /** The files that have come may turn out to be for other days, and there is still time to wait for more. */
  isEarly?: boolean;
}

export function reconcileOnScheduleActivities(host: JobHost<ReconcileJob>): ReconcileOnScheduleActivities {
  const { job, log } = host;
  return {
    findDueDay: ({ now, after, ...start }, undated) =>
      attempt(host, { input: undated }, async (context, { signal }) => {
        await noteWaiting(context.db, context.jobId, undefined);
        const day = await nextDueDay(context, {
          now: new Date(now),
          signal,
          ...parseScheduledStart(start),
          askedAt: undated ? new Date(undated.askedAt) : undefined,
          after,
        });
        if (!day) return undefined;
        const unmet = undated ? undefined : await unmetForDays(context, day.date);
        if (unmet) await noteWaiting(context.db, context.jobId, unmet);
        const sleepMs = unmet ? pauseForNeeds(windowOfDays(context, day.date, day.date)) : undefined;
        return { ...day, workflowId: workflowIdOf(job, day.date), sleepMs };
      }),
    checkFiles: (date, undated, waitUntil = Infinity) =>
      attempt(host, { input: undated }, async (context, { signal }) => {
        const { db, jobId } = context;
        const { problem, isTentative } = readinessOf(await pollInboxes(context, signal, date, date), date);
        const quietFor = Math.max(
          0,
          ...statementSources(job).map((source) => ('files' in source ? source.quietFor : 0)),
        );
        const isAwaited = problem && (problem.state === 'unsettled' || waitUntil > Date.now());
        const waitingFor = isAwaited ? `${date}: ${problem.finding}` : undefined;
        await noteWaiting(db, jobId, waitingFor);
        if (waitingFor) log.info({ slot: date }, `Waiting. ${waitingFor}`);
        return {
          lack: problem,
          quietFor,
          isEarly: isTentative && Number.isFinite(waitUntil) && waitUntil > Date.now(),
        };
      }),
  };
}
