import { eq } from 'drizzle-orm';
import { addDays, type CalendarDate, datesFrom } from '../../calendar/dates.js';
import { type Execution, runs } from '../../db/schema/runs.js';
import { briefTransaction } from '../../db/transaction.js';
import { discardRun, getRun, latestRevision } from '../../engine/runs.js';
import { Refusal } from '../../base/errors.js';
import type { ReconcileContext } from '../context.js';
import { findDayFiles, type Proof } from './find-files.js';
import { needsRerun, LOOK_BACK_DAYS } from './needs-rerun.js';
import { type DayParams, type DayPlan, isOver, openDay, recordRefusedDay } from './open-day.js';
import { hasBegun } from './request.js';
import { planCorrections } from './plan-corrections.js';
import { planGapSources, type PlannedSource, planOwnSources } from './plan-sources.js';
import { closedThrough, type PublishedDay, publishedDays, type Source, sourcesOf } from '../published.js';

export interface DayRequest {
  /** The days asked for. Without any, only those that an earlier revision has left out of date are run. */
  dates: CalendarDate[];
  /** Days published before this instant are read afresh even if their files are the same. */
  againBefore?: Date;
  /** Files that are still being written count as missing. */
  scheduled: boolean;
  /** The last day that this request has dealt with. */
  after?: CalendarDate;
  execution: Execution;
}

export interface BegunDay {
  runId: number;
  date: CalendarDate;
  /** Nobody asked for this day, so if it is refused the others go on without it. */
  optional: boolean;
}

type OwnPlan = Pick<DayPlan, 'sources' | 'stamps' | 'provisional'> & { storedGap: Source[]; looksBack?: boolean };

function sameFiles(planned: PlannedSource[], stored: Source[]): boolean {
  const prints = (list: PlannedSource[]): string =>
    String(list.flatMap((source) => (source.file ? [source.side + source.fingerprint] : [])).sort());
  return prints(planned) === prints(stored);
}

/** Decides which day a request must compute next, in date order. */
class DayPlanner {
  constructor(
    private readonly context: ReconcileContext,
    private readonly request: DayRequest,
    private readonly published: PublishedDay[],
    private readonly closedThrough: CalendarDate,
  ) {}

  async begin(): Promise<BegunDay | undefined> {
    const { dates, after = '' } = this.request;
    const [first = ''] = dates;
    const pruned = this.published.findLast((day) => day.pruned)?.date ?? '';
    if (first && first <= pruned)
      throw new Refusal(
        'bad-request',
        `The rows of days up to ${pruned} have been deleted under \`retain\`, so ${first} cannot be run`,
      );
    const asked = new Set(dates);
    const known = [...new Set([...this.published.map(({ date }) => date), ...dates])].sort();
    for (const date of known.filter((one) => one > after && one > pruned && one > this.closedThrough)) {
      const corrected = asked.has(date) ? undefined : await this.planCorrected(date);
      const own = corrected ?? (asked.has(date) ? await this.planAsked(date) : await this.planFromStored(date));
      if (own) return (await this.beginSkippedDayBefore(date)) ?? this.open(date, own, corrected !== undefined);
    }
    return this.beginCorrectionOfClosedDays();
  }

  /** A closed day is never revised. What has changed in it goes into the newest day, if that one is open. */
  private async beginCorrectionOfClosedDays(): Promise<BegunDay | undefined> {
    const {
      dates: [first],
      after = '',
    } = this.request;
    const newest = this.published.at(-1);
    if (!first || first > this.closedThrough || !newest || newest.date <= this.closedThrough || newest.date <= after)
      return undefined;
    const corrections = await this.correctionsFor(newest.date, true);
    const own = corrections.some(({ id }) => !id) && (await this.planFromStored(newest.date, true));
    return own ? this.open(newest.date, { ...own, looksBack: true }, false) : undefined;
  }

  private correctionsFor(date: CalendarDate, looksBack: boolean): Promise<PlannedSource[]> {
    const { dates, againBefore } = this.request;
    const isNewest = date >= (this.published.findLast((day) => hasBegun(this.context.job, day.date))?.date ?? '');
    const reread = againBefore ? dates.filter((one) => one <= this.closedThrough) : [];
    return planCorrections(this.context, this.published, {
      date,
      closedThrough: this.closedThrough,
      looksBack: looksBack && isNewest,
      reread,
      proof: this.proofUnasked,
    });
  }

  /** A person who names a day vouches for its files, and for no other day's. */
  private get proofUnasked(): Proof {
    return this.request.scheduled ? 'settled' : 'marker';
  }

  private current(date: CalendarDate): PublishedDay | undefined {
    return this.published.find((day) => day.date === date);
  }

  private opening(date: CalendarDate): PublishedDay | undefined {
    return this.published.findLast((day) => day.date < date);
  }

  /** Its tables were copied before it was over, and now it is. */
  private isIncomplete(day: PublishedDay): boolean {
    return day.provisional && isOver(this.context.job, day.date);
  }

  /** A published day is computed again, from what it stored, when the day before it has changed. */
  private async planFromStored(date: CalendarDate, evenIfCurrent = false): Promise<OwnPlan | undefined> {
    const day = this.current(date);
    if (!day) return undefined;
    const incomplete = this.isIncomplete(day);
    if (!evenIfCurrent && !incomplete && day.openingRunId === (this.opening(date)?.runId ?? null)) return undefined;
    const stored = await sourcesOf(this.context.db, day.runId);
    const own = stored.filter((source) => source.date === date);
    const { stamps } = (await getRun(this.context.db, day.runId)).params as DayParams;
    const sources = own.map((source) => (incomplete && !source.file ? { ...source, id: undefined } : source));
    return { sources, stamps, provisional: day.provisional && !incomplete, storedGap: stored };
  }

  private async planAsked(date: CalendarDate, isAsked = true): Promise<OwnPlan | undefined> {
    const { context, request } = this;
    const day = this.current(date);
    const stored = day ? await sourcesOf(context.db, day.runId) : [];
    const own = stored.filter((source) => source.date === date);
    const found = await findDayFiles(context.job, date, isAsked && !request.scheduled ? 'none' : this.proofUnasked);
    const { stamps } = found;
    const planned = await planOwnSources(context, this.published, { date, found, stored: own }).catch(
      async (error: unknown) => {
        if (error instanceof Refusal)
          throw await recordRefusedDay(context, { date, stamps, refusal: error }, request.execution);
        throw error;
      },
    );

    if (!day?.publishedAt || (isAsked && request.againBefore && day.publishedAt < request.againBefore)) {
      return {
        sources: planned,
        stamps,
        provisional: false,
        storedGap: stored.filter((source) => source.file),
        looksBack: true,
      };
    }
    if (sameFiles(planned, own)) {
      await this.confirm(day, stamps);
      return this.planFromStored(date);
    }
    const alreadyRead = (source: PlannedSource): Source | undefined =>
      own.find(
        (one) =>
          one.file && one.side === source.side && one.name === source.name && one.fingerprint === source.fingerprint,
      );
    return {
      sources: planned.map((source) => alreadyRead(source) ?? source),
      stamps,
      provisional: false,
      storedGap: stored,
      looksBack: true,
    };
  }

  /** A day that nobody asked for gets one try. If that is refused, the others go on without it. */
  private async planUnasked(date: CalendarDate): Promise<OwnPlan | undefined> {
    const latest = await latestRevision(this.context.db, this.context.jobId, date);
    if (latest?.state === 'refused' && latest.execution.runId === this.request.execution.runId) return undefined;
    try {
      return await this.planAsked(date, false);
    } catch (error) {
      if (error instanceof Refusal) return undefined;
      throw error;
    }
  }

  /** A day must not be built on a recent one whose file has been corrected since. */
  private async planCorrected(date: CalendarDate): Promise<OwnPlan | undefined> {
    const { db, job, jobId } = this.context;
    const last = this.request.dates.at(-1);
    if (!last || date > last || date < addDays(last, -LOOK_BACK_DAYS)) return undefined;
    const latest = await latestRevision(db, jobId, date);
    const isCorrected = latest && needsRerun(latest, await findDayFiles(job, date, this.proofUnasked));
    return isCorrected ? this.planUnasked(date) : undefined;
  }

  /** The published revision stands, so an attempt at a later one that came to nothing is forgotten. */
  private async confirm(day: PublishedDay, stamps: DayParams['stamps']): Promise<void> {
    const { db, jobId } = this.context;
    const latest = await latestRevision(db, jobId, day.date);
    await briefTransaction(db, async (tx) => {
      if (latest && latest.state !== 'finished') await discardRun(tx, latest.id);
      await tx.update(runs).set({ params: { stamps } }).where(eq(runs.id, day.runId));
    });
  }

  /** A day that was passed over, and whose files are there now, comes first. */
  private async beginSkippedDayBefore(date: CalendarDate): Promise<BegunDay | undefined> {
    const { after = '' } = this.request;
    const opening = this.opening(date);
    for (const skipped of opening ? datesFrom(addDays(opening.date, 1), addDays(date, -1)) : []) {
      if (
        skipped <= after ||
        skipped <= this.closedThrough ||
        (await findDayFiles(this.context.job, skipped, this.proofUnasked)).problems.length
      )
        continue;
      const own = await this.planUnasked(skipped);
      if (own) return this.open(skipped, own, true);
    }
    return undefined;
  }

  private async open(
    date: CalendarDate,
    { storedGap, looksBack = false, ...own }: OwnPlan,
    optional: boolean,
  ): Promise<BegunDay> {
    const opening = this.opening(date);
    const gap = await planGapSources(this.context, this.published, {
      from: opening ? addDays(opening.date, 1) : date,
      to: addDays(date, -1),
      stored: storedGap,
      proof: this.proofUnasked,
    });
    const all = [...own.sources, ...gap];
    const isRepeat = (source: PlannedSource): boolean =>
      source.file !== null &&
      all.find((one) => one.side === source.side && one.file?.sha256 === source.file?.sha256) !== source;
    const sources = [
      ...gap.filter((source) => !isRepeat(source)),
      ...own.sources,
      ...(await this.correctionsFor(date, looksBack)),
    ];
    const readAgain = this.request.againBefore ? this.request.dates : [];
    const plan = { ...own, date, openingRunId: opening?.runId ?? null, sources, readAgain };
    return { runId: await openDay(this.context, plan, this.request.execution), date, optional };
  }
}

/** Begins the run of the next day that needs computing, if one does. The caller holds the job's lock. */
export async function beginNextDay(context: ReconcileContext, request: DayRequest): Promise<BegunDay | undefined> {
  const { db, jobId } = context;
  return new DayPlanner(context, request, await publishedDays(db, jobId), await closedThrough(db, jobId)).begin();
}
