import { plural } from '../base/wording.js';
import { addDays, type CalendarDate } from '../calendar/dates.js';
import type { Beat } from '../calendar/timetable.js';
import { noteWaiting } from '../engine/jobs.js';
import { pauseForNeeds } from '../engine/needs.js';
import { findRun } from '../engine/runs.js';
import type { ReconcileContext } from '../reconcile/context.js';
import { describeGap, type Gap } from '../reconcile/coverage/gaps.js';
import { lateGaps } from '../reconcile/coverage/period.js';
import { type ReconcileJob, statementSources } from '../reconcile/definition.js';
import { DELIVERIES } from '../reconcile/deliveries/stored.js';
import { RETRIED_FOR_DAYS } from '../reconcile/plan/decide.js';
import { matchDay } from '../reconcile/match/match-day.js';
import { beginDay, type DaysProgress, type NextDay, resultIfLast } from '../reconcile/plan/begin-day.js';
import { type DueDay, nextDueDay } from '../reconcile/plan/due-days.js';
import { unmetForDays, windowOfDays } from '../reconcile/plan/needs.js';
import { type FileProblem, newsOf, outlookFor } from '../reconcile/plan/news.js';
import { isRecorded } from '../reconcile/plan/stopped.js';
import { publishDay } from '../reconcile/publish/publish-day.js';
import { isPlanned, readSides } from '../reconcile/read/read-sides.js';
import { gatherRecord } from '../reconcile/record.js';
import type { ReconcileResult } from '../reconcile/results/outcome.js';
import { countBreaks, type DaySummary } from '../reconcile/summary.js';
import { workflowIdOf } from '../temporal/names.js';
import { publicMessageOf } from '../temporal/public-message.js';
import { attempt } from './attempt.js';
import type { JobHost } from './host.js';
import { announceEnd } from './runs.js';

export type NamedDueDay = DueDay & {
  workflowId: string;
  /** It waits for the job's `needs`, and is to be looked for again after so many milliseconds. */
  sleepMs?: number;
};

/** The input of a bare `daybreak run`. */
export interface BareRun {
  askedAt: string;
  again?: boolean;
  /** The version of the job that the command has loaded. */
  definition?: string;
}

/** The request's result if nothing is left to do, or else null. A run without a plan has published nothing. */
export type DayEnd = ReconcileResult | null | 'unplanned';

export interface ReconcileActivities {
  beginDay: (input: unknown, progress: DaysProgress) => Promise<NextDay>;
  readRows: (runId: number) => Promise<boolean>;
  /** One activity, as each trip through Temporal costs a small day more than its work. False if there is more to match. */
  matchAndPublish: (runId: number, input: unknown, progress: DaysProgress) => Promise<DayEnd | false>;
  findDueDay: (
    wake: { now: number; wokenFor?: number; beats?: Beat[]; after?: CalendarDate },
    bare?: BareRun,
  ) => Promise<NamedDueDay | undefined>;
  checkFiles: (
    day: CalendarDate,
    bare?: BareRun,
    waitUntil?: number,
  ) => Promise<{ lack?: FileProblem; quietFor: number; isEarly?: boolean }>;
}

export function reconcileActivities(host: JobHost<ReconcileJob>): ReconcileActivities {
  const { job, log, observers } = host;

  async function announceDay(context: ReconcileContext, runId: number, summary: DaySummary): Promise<void> {
    const { date, revision, matched, pending, rejected, newBreaks } = summary;
    const breaks = countBreaks(summary);
    await announceEnd(host, runId, 'Day published', { matched, pending, breaks, rejected });
    const text = `${date} has ${plural(newBreaks, 'new break')}, and ${breaks} open in all`;
    if (newBreaks) await observers.alert?.([date, revision], { event: 'new-breaks', run: date, text, newBreaks });
    if (!observers.alert) return;
    const record = await gatherRecord(context);
    // A silent account is told of once, however long it stays so. A day that lacks a daily file has failed already.
    const isTold = ({ source, account }: Gap): boolean =>
      !account && statementSources(job).some(({ name, arrives }) => name === source && arrives === 'daily');
    for (const gap of date === record.days.at(-1)?.date ? lateGaps(record) : [])
      if (gap.to >= addDays(date, -RETRIED_FOR_DAYS) && !isTold(gap))
        await observers.alert([gap.source, gap.account, gap.from], {
          event: 'not-covered',
          run: date,
          text: describeGap(gap),
        });
  }

  async function announceStop(error: unknown): Promise<never> {
    if (!isRecorded(error)) throw error;
    const text = publicMessageOf(error);
    if ((await findRun(host.db, error.runId))?.state !== 'standing') await announceEnd(host, error.runId, text);
    else await observers.alert?.([DELIVERIES, text], { event: 'failed', run: DELIVERIES, text });
    throw error;
  }

  return {
    beginDay: (input, progress) =>
      attempt(host, { input }, (context, slice, caller) =>
        beginDay(context, slice, caller, input, progress).catch(announceStop),
      ),
    readRows: (runId) =>
      attempt(
        host,
        { runId },
        async (context, slice, { execution }) =>
          !(await isPlanned(context, runId)) || readSides(slice, context, runId, execution),
      ),
    matchAndPublish: (runId, input, progress) =>
      attempt(host, { runId }, async (context, slice, caller) => {
        if (!(await isPlanned(context, runId))) return 'unplanned';
        if (!(await matchDay(slice, job, runId))) return false;
        const summary = await publishDay(slice, job, runId);
        await announceDay(context, runId, summary);
        return resultIfLast(context, caller, summary.date, input, progress);
      }),
    findDueDay: ({ now, wokenFor, beats, after }, bare) =>
      attempt(host, { input: bare }, async (context, { signal }) => {
        await noteWaiting(context.db, context.jobId, undefined);
        const day = await nextDueDay(context, {
          now: new Date(now),
          signal,
          wokenFor: wokenFor ? new Date(wokenFor) : undefined,
          beats,
          askedAt: bare ? new Date(bare.askedAt) : undefined,
          after,
        });
        if (!day) return undefined;
        const unmet = bare ? undefined : await unmetForDays(context, day.date);
        if (unmet) await noteWaiting(context.db, context.jobId, unmet);
        const sleepMs = unmet ? pauseForNeeds(windowOfDays(context, day.date, day.date)) : undefined;
        return { ...day, workflowId: workflowIdOf(job, day.date), sleepMs };
      }),
    checkFiles: (date, bare, waitUntil = Infinity) =>
      attempt(host, { input: bare }, async (context, { signal }) => {
        const { db, jobId } = context;
        const { lack, isTentative } = outlookFor(await newsOf(context, signal, date, date), date);
        const quietFor = Math.max(
          0,
          ...statementSources(job).map((source) => ('files' in source ? source.quietFor : 0)),
        );
        const isAwaited = lack && (lack.state === 'unsettled' || waitUntil > Date.now());
        const waitingFor = isAwaited ? `${date}: ${lack.finding}` : undefined;
        await noteWaiting(db, jobId, waitingFor);
        if (waitingFor) log.info({ slot: date }, `Waiting. ${waitingFor}`);
        return { lack, quietFor, isEarly: isTentative && Number.isFinite(waitUntil) && waitUntil > Date.now() };
      }),
  };
}
