import { plural } from '../base/wording.js';
import type { CalendarDate } from '../calendar/dates.js';
import type { Beat } from '../calendar/timetable.js';
import { noteWaiting } from '../engine/jobs.js';
import type { ReconcileContext } from '../reconcile/context.js';
import { accountGaps } from '../reconcile/coverage/accounts.js';
import { describeGap } from '../reconcile/coverage/gaps.js';
import type { ReconcileJob } from '../reconcile/definition.js';
import { matchDay } from '../reconcile/match/match-day.js';
import { beginDay, type DaysProgress, type NextDay, resultIfLast } from '../reconcile/plan/begin-day.js';
import { type DueDay, nextDueDay } from '../reconcile/plan/due-days.js';
import { type FileProblem, findDayFiles } from '../reconcile/plan/find-files.js';
import { DayRefused } from '../reconcile/plan/open-day.js';
import { publishDay } from '../reconcile/publish/publish-day.js';
import { readSides } from '../reconcile/read/read-sides.js';
import type { ReconcileResult } from '../reconcile/results/outcome.js';
import { countBreaks, type DaySummary } from '../reconcile/summary.js';
import { workflowIdOf } from '../temporal/names.js';
import { publicMessageOf } from '../temporal/public-message.js';
import { attempt } from './attempt.js';
import type { JobHost } from './host.js';
import { announceEnd } from './runs.js';

export type NamedDueDay = DueDay & { workflowId: string };

/** The input of a bare `daybreak run`. */
export interface BareRun {
  askedAt: string;
  again?: boolean;
  /** The version of the job that the command has loaded. */
  definition?: string;
}

export interface ReconcileActivities {
  beginDay: (input: unknown, progress: DaysProgress) => Promise<NextDay>;
  readRows: (runId: number) => Promise<boolean>;
  /** One activity, as each trip through Temporal costs a small day more than its work. False if there is more to match. */
  matchAndPublish: (runId: number, input: unknown, progress: DaysProgress) => Promise<ReconcileResult | null | false>;
  findDueDay: (
    wake: { now: number; wokenFor?: number; beats?: Beat[]; after?: CalendarDate },
    bare?: BareRun,
  ) => Promise<NamedDueDay | undefined>;
  checkFiles: (
    day: CalendarDate,
    bare?: BareRun,
    waitUntil?: number,
  ) => Promise<{ lack?: FileProblem; quietFor: number }>;
}

export function reconcileActivities(host: JobHost<ReconcileJob>): ReconcileActivities {
  const { job, log, observers } = host;

  async function announceDay(context: ReconcileContext, runId: number, summary: DaySummary): Promise<void> {
    const { date, revision, matched, pending, rejected, newBreaks } = summary;
    const breaks = countBreaks(summary);
    await announceEnd(host, runId, 'Day published', { matched, pending, breaks, rejected });
    const text = `${date} has ${plural(newBreaks, 'new break')}, and ${breaks} open in all`;
    if (newBreaks) await observers.alert?.([date, revision], { event: 'new-breaks', run: date, text, newBreaks });
    // A silent account is told of once, on its first day, however long it stays so.
    for (const gap of observers.alert ? await accountGaps(context) : [])
      if (gap.to === date)
        await observers.alert?.([gap.account, gap.from], { event: 'not-covered', run: date, text: describeGap(gap) });
  }

  return {
    beginDay: (input, progress) =>
      attempt(host, { input }, (context, _, caller) =>
        beginDay(context, caller, input, progress).catch(async (error: unknown) => {
          if (error instanceof DayRefused) await announceEnd(host, error.runId, publicMessageOf(error));
          throw error;
        }),
      ),
    readRows: (runId) => attempt(host, { runId }, (_, slice) => readSides(slice, job, runId)),
    matchAndPublish: (runId, input, progress) =>
      attempt(host, { runId }, async (context, slice) => {
        if (!(await matchDay(slice, job, runId))) return false;
        const summary = await publishDay(slice, job, runId);
        await announceDay(context, runId, summary);
        return resultIfLast(context, summary.date, input, progress);
      }),
    findDueDay: ({ now, wokenFor, beats, after }, bare) =>
      attempt(host, { input: bare }, async (context) => {
        await noteWaiting(context.db, context.jobId, undefined);
        const day = await nextDueDay(context, {
          now: new Date(now),
          wokenFor: wokenFor ? new Date(wokenFor) : undefined,
          beats,
          askedAt: bare ? new Date(bare.askedAt) : undefined,
          after,
        });
        return day && { ...day, workflowId: workflowIdOf(job, day.date) };
      }),
    checkFiles: (date, bare, waitUntil = Infinity) =>
      attempt(host, { input: bare }, async ({ db, jobId }) => {
        const { problems } = await findDayFiles(job, date, 'settled');
        const quietFor = Math.max(...[job.ours, job.theirs].map((side) => ('files' in side ? side.quietFor : 0)));
        const lack = problems.find(({ state }) => state === 'missing') ?? problems[0];
        const isAwaited = lack && (lack.state === 'unsettled' || waitUntil > Date.now());
        const waitingFor = isAwaited ? `${date}: ${lack.finding}` : undefined;
        await noteWaiting(db, jobId, waitingFor);
        if (waitingFor) log.info({ slot: date }, `Waiting. ${waitingFor}`);
        return { lack, quietFor };
      }),
  };
}
