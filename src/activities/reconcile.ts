import { plural } from '../base/wording.js';
import type { CalendarDate } from '../calendar/dates.js';
import { noteWaiting } from '../engine/jobs.js';
import type { ReconcileJob } from '../reconcile/definition.js';
import { matchDay } from '../reconcile/match/match-day.js';
import { beginDay, type DaysProgress, type NextDay, resultIfLast } from '../reconcile/plan/begin-day.js';
import { type DueDay, nextDueDay } from '../reconcile/plan/due-days.js';
import { findDayFiles, type FileProblem } from '../reconcile/plan/find-files.js';
import { DayRefused } from '../reconcile/plan/open-day.js';
import { publishDay } from '../reconcile/publish/publish-day.js';
import { readSides } from '../reconcile/read/read-sides.js';
import type { ReconcileResult } from '../reconcile/results/outcome.js';
import { countBreaks, type DaySummary } from '../reconcile/summary.js';
import { publicMessageOf } from '../temporal/public-message.js';
import { attempt } from './attempt.js';
import { announceEnd } from './runs.js';
import { callerAt, workflowIdOf, type Workplace } from './workplace.js';

export type NamedDueDay = DueDay & { workflowId: string };

export interface ReconcileActivities {
  beginDay: (input: unknown, progress: DaysProgress) => Promise<NextDay>;
  readRows: (runId: number) => Promise<boolean>;
  /** One activity, as each trip through Temporal costs a small day more than its work. False if there is more to match. */
  matchAndPublish: (runId: number, input: unknown, progress: DaysProgress) => Promise<ReconcileResult | null | false>;
  findDueDay: (wake: { now: number; wokenFor: number; after?: CalendarDate }) => Promise<NamedDueDay | undefined>;
  checkFiles: (date: CalendarDate) => Promise<{ lack?: FileProblem; quietFor: number }>;
}

export function reconcileActivities(workplace: Workplace, job: ReconcileJob): ReconcileActivities {
  const { db, jobId, log, observers } = workplace;
  const context = { db, job, jobId };

  async function announceDay(runId: number, summary: DaySummary): Promise<void> {
    const { date, revision, matched, pending, rejected, newBreaks } = summary;
    const breaks = countBreaks(summary);
    await announceEnd(workplace, runId, 'Day published', { matched, pending, breaks, rejected });
    const text = `${date} has ${plural(newBreaks, 'new break')}, and ${breaks} open in all`;
    if (newBreaks) await observers.alert?.([date, revision], { event: 'new-breaks', run: date, text, newBreaks });
  }

  return {
    beginDay: (input, progress) =>
      attempt(workplace, undefined, () =>
        beginDay(context, callerAt(workplace), input, progress).catch(async (error: unknown) => {
          if (error instanceof DayRefused) await announceEnd(workplace, error.runId, publicMessageOf(error));
          throw error;
        }),
      ),
    readRows: (runId) => attempt(workplace, runId, (slice) => readSides(slice, job, runId)),
    matchAndPublish: (runId, input, progress) =>
      attempt(workplace, runId, async (slice) => {
        if (!(await matchDay(slice, job, runId))) return false;
        const summary = await publishDay(slice, job, runId);
        await announceDay(runId, summary);
        return resultIfLast(context, summary.date, input, progress);
      }),
    findDueDay: ({ now, wokenFor, after }) =>
      attempt(workplace, undefined, async () => {
        await noteWaiting(db, jobId, undefined);
        const day = await nextDueDay(context, { now: new Date(now), wokenFor: new Date(wokenFor), after });
        return day && { ...day, workflowId: workflowIdOf(day.date) };
      }),
    checkFiles: (date) =>
      attempt(workplace, undefined, async () => {
        const { problems } = await findDayFiles(job, date, true);
        const quietFor = Math.max(...[job.ours, job.theirs].map((side) => ('files' in side ? side.quietFor : 0)));
        const lack = problems.find(({ state }) => state === 'missing') ?? problems[0];
        const waitingFor = lack && `${date}: ${lack.message.split(';')[0]}`;
        await noteWaiting(db, jobId, waitingFor);
        if (waitingFor) log.info({ slot: date }, `Waiting. ${waitingFor}`);
        return { lack, quietFor };
      }),
  };
}
