import type { CalendarDate } from '../calendar/dates.js';
import type { Side } from '../db/schema/reconcile.js';
import { noteWaiting } from '../engine/jobs.js';
import { withoutData } from '../errors.js';
import type { ReconcileJob } from '../reconcile/definition.js';
import { type DueDay, nextDueDay } from '../reconcile/due-days.js';
import { findDayFiles, type Lack } from '../reconcile/find-files.js';
import { matchDay } from '../reconcile/match-day.js';
import { refuseIfFilesAreMissing } from '../reconcile/missing-files.js';
import { beginNextDay, type BegunDay } from '../reconcile/next-day.js';
import { DayRefused } from '../reconcile/open-day.js';
import { outcomeOf, type ReconcileResult } from '../reconcile/outcome.js';
import { publishDay } from '../reconcile/publish.js';
import { readSide } from '../reconcile/read-side.js';
import { readRequest } from '../reconcile/request.js';
import { countBreaks } from '../reconcile/summary.js';
import {
  attempt,
  claimRun,
  currentExecution,
  requireSameDefinition,
  takeJobsTurn,
  workflowIdOf,
  type Workplace,
} from './attempt.js';
import { announceEnd } from './runs.js';

/** How far a `reconcile` workflow has come. */
export interface DaysProgress {
  startedAt: number;
  after?: CalendarDate;
  computed: CalendarDate[];
  /** A day that was asked for has been refused, so only days that are out of date are still to be computed. */
  refused?: boolean;
}

export type NextDay = ({ next: 'day' } & BegunDay) | { next: 'wait' } | { next: 'end'; result?: ReconcileResult };

export type NamedDueDay = DueDay & { workflowId: string };

export interface ReconcileActivities {
  beginDay: (input: unknown, progress: DaysProgress) => Promise<NextDay>;
  readRows: (runId: number, side: Side) => Promise<boolean>;
  matchRows: (runId: number) => Promise<boolean>;
  publishDay: (runId: number) => Promise<void>;
  findDueDay: (wake: { now: number; wokenFor: number; after?: CalendarDate }) => Promise<NamedDueDay | undefined>;
  checkFiles: (date: CalendarDate) => Promise<{ lack?: Lack; quietFor: number }>;
}

export function reconcileActivities(workplace: Workplace, job: ReconcileJob): ReconcileActivities {
  const { db, jobId, log, observers } = workplace;
  const context = { db, job, jobId };

  async function beginDay(input: unknown, { startedAt, after, computed, refused }: DaysProgress): Promise<NextDay> {
    const { dates, again, askedAt, definition, scheduled = false } = readRequest(input, job, new Date(startedAt));
    requireSameDefinition(workplace, definition);
    const execution = currentExecution();
    const hasTurn = await takeJobsTurn(workplace);
    if (!after && !refused) await refuseIfFilesAreMissing(context, dates, hasTurn ? execution : undefined);
    if (!hasTurn) return { next: 'wait' };
    const againBefore = again ? new Date(askedAt ?? startedAt) : undefined;
    const day = await beginNextDay(context, { dates: refused ? [] : dates, againBefore, scheduled, after, execution });
    if (day) {
      await claimRun(workplace, day.runId, definition);
      return { next: 'day', ...day };
    }
    return { next: 'end', result: refused ? undefined : await outcomeOf(context, dates, computed) };
  }

  return {
    beginDay: (input, progress) =>
      attempt(workplace, undefined, () =>
        beginDay(input, progress).catch(async (error: unknown) => {
          if (error instanceof DayRefused) await announceEnd(workplace, error.runId, withoutData(error.message));
          throw error;
        }),
      ),
    readRows: (runId, side) => attempt(workplace, runId, (slice) => readSide(slice, job, runId, side)),
    matchRows: (runId) => attempt(workplace, runId, (slice) => matchDay(slice, job, runId)),
    publishDay: (runId) =>
      attempt(workplace, runId, async (slice) => {
        const summary = await publishDay(slice, job, runId);
        const { date, revision, matched, pending, rejected, newBreaks } = summary;
        await announceEnd(workplace, runId, 'Day published', {
          matched,
          pending,
          breaks: countBreaks(summary),
          rejected,
        });
        const text = `${date} has ${newBreaks} new ${newBreaks === 1 ? 'break' : 'breaks'}, and ${countBreaks(summary)} open in all`;
        if (newBreaks) await observers.alert?.([date, revision], { event: 'new-breaks', run: date, text, newBreaks });
      }),
    findDueDay: ({ now, wokenFor, after }) =>
      attempt(workplace, undefined, async () => {
        await noteWaiting(db, jobId, undefined);
        const day = await nextDueDay(context, { now: new Date(now), wokenFor: new Date(wokenFor), after });
        return day && { ...day, workflowId: workflowIdOf(day.date) };
      }),
    checkFiles: (date) =>
      attempt(workplace, undefined, async () => {
        const { lacks } = await findDayFiles(job, date, true);
        const quietFor = Math.max(...[job.ours, job.theirs].map((side) => ('files' in side ? side.quietFor : 0)));
        const lack = lacks.find(({ state }) => state === 'missing') ?? lacks[0];
        const waitingFor = lack && `${date}: ${lack.message.split(';')[0]}`;
        await noteWaiting(db, jobId, waitingFor);
        if (waitingFor) log.info({ slot: date }, `Waiting. ${waitingFor}`);
        return { lack, quietFor };
      }),
  };
}
