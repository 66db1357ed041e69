import { type CalendarDate, endOfDay } from '../../calendar/dates.js';
import { only } from '../../db/database.js';
import { days, daySources, sources } from '../../db/schema/reconcile.js';
import type { Execution } from '../../db/schema/runs.js';
import { briefTransaction } from '../../db/transaction.js';
import { fingerprintOf } from '../../engine/fingerprint.js';
import { lockJob } from '../../engine/jobs.js';
import { endRun, noteError, openRun } from '../../engine/runs.js';
import { Refusal } from '../../base/errors.js';
import type { ReconcileContext } from '../context.js';
import type { ReconcileJob } from '../definition.js';
import { joinedWindow } from './day-window.js';
import type { PlannedSource } from './plan-sources.js';

/** What a run keeps so that the schedule can tell whether the day's files have been touched since. */
export interface DayParams {
  stamps: Record<string, string>;
}

export interface DayPlan extends DayParams {
  date: CalendarDate;
  openingRunId: number | null;
  sources: PlannedSource[];
  /** Stored table rows were copied before the day was over. */
  provisional: boolean;
  /** The days that the request reads afresh. */
  readAgain: CalendarDate[];
}

/** Whether no table of the job can get any more rows for a date. */
export function isOver(job: ReconcileJob, date: CalendarDate): boolean {
  return [job.ours, job.theirs].every(
    (side) => 'files' in side || endOfDay(date, side.timeZone ?? job.timeZone, side.cutOff) <= new Date(),
  );
}

/** Begins or resumes the revision that a plan describes. */
export function openDay(context: ReconcileContext, plan: DayPlan, execution: Execution): Promise<number> {
  const { db, job, jobId } = context;
  const { date, openingRunId, stamps } = plan;
  const copiesTable = plan.sources.some((source) => source.date === date && !source.file && !source.id);
  const provisional = plan.provisional || (copiesTable && !isOver(job, date));
  const inputs = plan.sources.map((source) => [source.date, source.side, source.name, source.fingerprint, source.id]);
  const fingerprint = fingerprintOf([
    openingRunId,
    job.settlesWithin,
    job.rules,
    job.calendar,
    job.lookBack,
    provisional,
    inputs,
  ]);

  return briefTransaction(db, async (tx) => {
    // A decision that is being made finishes first, and the next one sees this run.
    await lockJob(tx, jobId);
    const { runId, resumed } = await openRun(tx, { jobId, key: date, fingerprint, params: { stamps }, execution });
    if (resumed) return runId;
    await tx.insert(days).values({ runId, openingRunId, provisional });
    for (const { id, date: ofDate, side, name, fingerprint: print, file, corrects } of plan.sources) {
      const source = { date: ofDate, side, name, fingerprint: print, file, corrects };
      const window = id || file ? null : await joinedWindow(tx, context, { ...source, runId }, plan.readAgain);
      const sourceId =
        id ??
        only(
          await tx
            .insert(sources)
            .values({ ...source, runId, window })
            .returning({ id: sources.id }),
        ).id;
      await tx.insert(daySources).values({ runId, sourceId });
    }
    return runId;
  });
}

/** A refusal that is on record as a run. */
export class DayRefused extends Refusal {
  constructor(
    { code, text, fields }: Refusal,
    readonly runId: number,
  ) {
    super(code, text, fields);
  }
}

/** Records a day that could not even be planned, so that `status` shows it. */
export async function recordRefusedDay(
  { db, jobId }: ReconcileContext,
  { date, stamps, refusal }: DayParams & { date: CalendarDate; refusal: Refusal },
  execution: Execution,
): Promise<DayRefused> {
  const run = { jobId, key: date, fingerprint: 'refused', params: { stamps }, execution };
  const { runId } = await briefTransaction(db, (tx) => openRun(tx, run));
  await noteError(db, runId, refusal);
  await endRun(db, runId, 'refused', refusal.message);
  return new DayRefused(refusal, runId);
}
