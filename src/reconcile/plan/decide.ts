// What a request must do next. It is pure: `gather` has looked everything up, and `proceed` applies the step.
import { isDeepStrictEqual } from 'node:util';
import { Refusal } from '../../base/errors.js';
import { addDays, type CalendarDate, datesFrom, earliest, latest } from '../../calendar/dates.js';
import { awaitedOn, coverageOfAll } from '../coverage/source-coverage.js';
import type { Judged } from '../deliveries/judge.js';
import type { WaitingFile } from '../deliveries/look.js';
import { describeTooLate, tooLateToCount } from '../deliveries/problems.js';
import { Counted, type DayOnRecord, firstDayOf, type JobRecord, keyOf } from '../record.js';
import { badFileOn, type DayEvidence, problemOn } from './day-problems.js';
import { type DayRequest, hasBegun, isOver } from './request.js';
import { deliveriesToRead, earliestDayOf } from './to-read.js';
import { type Correction, haveSameIds, Wanted } from './wanted.js';

/** How far back a day that failed or was refused is tried again without being asked for. */
export const RETRIED_FOR_DAYS = 31;

export interface PlanFacts {
  record: JobRecord;
  /** Files in an inbox that could not be taken. */
  waiting: WaitingFile[];
  /** The days whose latest run has not finished, and whether this very request had it refused. */
  unfinished: Map<CalendarDate, { wasJustRefused: boolean }>;
  /** The request names closed days, and their rows in a table have changed. */
  closedRowsChanged: boolean;
}

export interface DayToCompute {
  date: CalendarDate;
  /** The published day before it. */
  previous?: DayOnRecord;
  /** The first date that it counts, which is earlier than its own if days before it were passed over. */
  from: CalendarDate;
  /** `stored` uses the copies of its last revision. `own` copies its own date afresh, and `all` the passed-over too. */
  tables: 'stored' | 'own' | 'all';
  /** Whether to look for edits to the tables' earlier days. */
  looksBack: boolean;
  /** What deliveries have for the dates before its own. Its own are added once they have all been read. */
  earlierSourceIds: number[];
  corrections: Correction[];
  /** Its own deliveries that are still to be read. */
  toRead: Judged[];
  /** Nobody asked for it, so if it is refused the others go on without it. */
  optional: boolean;
}

export type Step =
  | { do: 'read'; deliveries: Judged[] }
  | { do: 'compute'; day: DayToCompute }
  /** The day is recorded as refused. */
  | { do: 'refuse'; date: CalendarDate; refusal: Refusal }
  /** Every day is up to date. With a `refusal`, the request fails all the same. */
  | { do: 'end'; refusal?: Refusal };

type Reason = Pick<DayToCompute, 'tables' | 'looksBack' | 'optional'>;

class Planner {
  private readonly record: JobRecord;
  private readonly asked: Set<CalendarDate>;
  private readonly published: Map<CalendarDate, DayOnRecord>;
  /** Days up to this one are closed, pruned, or already dealt with. */
  private readonly settledThrough: CalendarDate;
  private readonly dates: CalendarDate[];
  private readonly newestBegun: CalendarDate;
  private readonly firstDay: CalendarDate;
  private readonly wanted: Wanted;
  private readonly evidence: DayEvidence;
  /** What the days before the one in hand have counted. */
  private readonly counted = new Counted();

  constructor(
    private readonly facts: PlanFacts,
    private readonly request: DayRequest,
  ) {
    const { record, waiting } = facts;
    this.record = record;
    this.asked = new Set(request.dates);
    this.published = new Map(record.days.map((day) => [day.date, day]));
    this.settledThrough = latest([request.after ?? '', record.closedThrough, record.prunedThrough]);
    this.newestBegun = record.days.findLast(({ date }) => hasBegun(record.job, date))?.date ?? '';
    const last = request.dates.at(-1);
    const retried = [...facts.unfinished.keys()].filter(
      (date) => last && date <= last && date >= addDays(last, -RETRIED_FOR_DAYS) && date > this.settledThrough,
    );
    this.dates = [...new Set([...this.published.keys(), ...request.dates, ...retried])].sort();
    const firstAsked = request.dates.find((date) => date > record.closedThrough);
    this.firstDay = firstDayOf(record, firstAsked) ?? '';
    this.wanted = new Wanted(record, this.firstDay);
    const [from, to] = [earliest([this.firstDay, ...retried]), latest(this.dates)];
    const coverage = from ? coverageOfAll(record, { from, to }) : [];
    this.evidence = { record, waiting, coverage, unread: deliveriesToRead(record, request) };
  }

  nextStep(): Step {
    const canWait = (delivery: Judged): boolean => {
      const date = earliestDayOf(delivery) ?? '';
      return date > this.settledThrough && date >= (this.dates[0] ?? '');
    };
    const atOnce = this.evidence.unread.filter((delivery) => !canWait(delivery));
    if (atOnce.length) return { do: 'read', deliveries: atOnce };
    const refusal = this.refusalOfRequest();
    if (refusal) return refusal;

    let previous: DayOnRecord | undefined;
    for (const date of this.dates) {
      const step = date > this.settledThrough ? this.stepFor(date, previous) : undefined;
      if (step) return step;
      const day = this.published.get(date);
      if (!day) continue;
      this.counted.add(day);
      previous = day;
    }
    return { do: 'end', refusal: this.lastingProblem() };
  }

  /** A range is checked as a whole, before any of its days is run. */
  private refusalOfRequest(): Step | undefined {
    for (const date of this.request.dates.filter((one) => one > this.settledThrough)) {
      const refusal = (this.published.has(date) ? badFileOn : problemOn)(this.evidence, date);
      if (refusal) return { do: 'refuse', date, refusal };
    }
    return undefined;
  }

  /** A file that is refused may have lines of any day, and a day that was revised may have lost its only file. */
  private lastingProblem(): Refusal | undefined {
    const { dates } = this.request;
    const refused = this.record.deliveries.find(({ state, namedDate }) => state === 'refused' && !namedDate);
    const open = dates.filter((date) => date > this.record.closedThrough);
    const problems = open.map((date) => problemOn(this.evidence, date));
    const tooLate = tooLateToCount(this.record).find(
      ({ reading }) => reading?.execution === this.request.execution.runId,
    );
    const lost = tooLate && new Refusal('bad-file', describeTooLate(this.record, tooLate), { file: tooLate.name });
    return problems.find(Boolean) ?? (dates.length ? (refused?.problem ?? lost) : undefined);
  }

  private stepFor(date: CalendarDate, previous: DayOnRecord | undefined): Step | undefined {
    const reason = this.reasonToCompute(date, previous);
    if (!reason) return undefined;
    // A day that was passed over, and has all that it needs by now, comes first.
    const from = previous ? addDays(previous.date, 1) : earliest([this.firstDay, date]);
    const skipped = datesFrom(from, addDays(date, -1)).find(
      (one) => one > this.settledThrough && this.canRunUnasked(one),
    );
    const day = skipped
      ? this.plan(skipped, previous, { tables: 'all', looksBack: true, optional: true })
      : this.plan(date, previous, reason);
    const isOwn = (delivery: Judged): boolean => earliestDayOf(delivery) === day.date && !this.wasJustRefused(day.date);
    const first = this.unreadThrough(day.date).filter((delivery) => !isOwn(delivery));
    return first.length ? { do: 'read', deliveries: first } : { do: 'compute', day };
  }

  private wasJustRefused(date: CalendarDate): boolean {
    return this.facts.unfinished.get(date)?.wasJustRefused === true;
  }

  private canRunUnasked(date: CalendarDate): boolean {
    const isBeforeOpening =
      date < this.firstDay && this.record.deliveries.some(({ opensDay, state }) => opensDay && state !== 'withdrawn');
    return !isBeforeOpening && !this.wasJustRefused(date) && !problemOn(this.evidence, date);
  }

  private unreadThrough(date: CalendarDate): Judged[] {
    return this.evidence.unread.filter((delivery) => (earliestDayOf(delivery) ?? '') <= date);
  }

  private reasonToCompute(date: CalendarDate, previous: DayOnRecord | undefined): Reason | undefined {
    const { request, record } = this;
    const [day, isAsked] = [this.published.get(date), this.asked.has(date)];
    if (!day)
      return isAsked || this.canRunUnasked(date) ? { tables: 'all', looksBack: true, optional: !isAsked } : undefined;
    if (isAsked && request.againBefore && day.publishedAt && day.publishedAt < request.againBefore)
      return { tables: 'all', looksBack: true, optional: false };
    if (day.needsCopy && !this.wasJustRefused(date)) return { tables: 'all', looksBack: true, optional: !isAsked };

    const unread = this.unreadThrough(date);
    const places = day.inputs.filter((input) => !input.corrects && !input.isTableDay && this.wanted.governs(input));
    const differs = (after: CalendarDate | undefined): boolean =>
      !haveSameIds(
        this.wanted.between(after, date),
        places.filter((input) => input.date > (after ?? '')).map(({ id }) => id),
      );
    const hasNewLines = differs(addDays(date, -1)) || unread.some((delivery) => earliestDayOf(delivery) === date);
    if (hasNewLines && !this.wasJustRefused(date)) return { tables: 'own', looksBack: true, optional: !isAsked };

    const isIncomplete = day.provisional && isOver(record.job, date);
    const looksBack = this.facts.closedRowsChanged && date === record.days.at(-1)?.date;
    const isOutOfDate =
      day.openingRunId !== (previous?.runId ?? null) ||
      unread.length > 0 ||
      differs(previous?.date) ||
      !this.hasItsCorrections(day, previous) ||
      !isDeepStrictEqual(day.awaited, awaitedOn(record, this.evidence.coverage, date));
    return isIncomplete || looksBack || isOutOfDate
      ? { tables: isIncomplete ? 'own' : 'stored', looksBack, optional: false }
      : undefined;
  }

  /** A closed day is never revised. What has changed in it goes into the newest day, and then stays with that day. */
  private correctionsOn(date: CalendarDate, previous: DayOnRecord | undefined): Correction[] {
    const day = this.published.get(date);
    const isNewest = date >= this.newestBegun && (!day || date >= (this.request.dates.at(-1) ?? ''));
    const { closedThrough, prunedThrough } = this.record;
    const differences = this.wanted
      .differencesFrom(this.counted, isNewest ? undefined : (day?.corrected ?? []))
      .filter((one) => one.date <= closedThrough && one.date <= (previous?.date ?? '') && one.date > prunedThrough);
    // What it has made for a day that `retain` has given up since stays as it is.
    const own = new Counted(day && [day]);
    const kept = (day?.corrected ?? []).filter((place) => place.date <= prunedThrough && this.wanted.governs(place));
    return [...kept.map((place) => ({ ...place, sourceIds: own.on(place).map(({ id }) => id) })), ...differences];
  }

  private hasItsCorrections(day: DayOnRecord, previous: DayOnRecord | undefined): boolean {
    const own = new Counted([day]);
    const made = day.corrected.filter((place) => this.wanted.governs(place) && place.date > this.record.prunedThrough);
    const due = this.correctionsOn(day.date, previous).filter(({ date }) => date > this.record.prunedThrough);
    return (
      String(made.map(keyOf).sort()) === String(due.map(keyOf).sort()) &&
      this.wanted.differencesFrom(own, due).length === 0
    );
  }

  private plan(date: CalendarDate, previous: DayOnRecord | undefined, reason: Reason): DayToCompute {
    return {
      ...reason,
      date,
      previous,
      from: previous ? addDays(previous.date, 1) : earliest([this.firstDay, date]),
      looksBack: reason.looksBack && date >= this.newestBegun,
      earlierSourceIds: this.wanted.between(previous?.date, addDays(date, -1)),
      corrections: this.correctionsOn(date, previous),
      toRead: this.unreadThrough(date),
    };
  }
}

/** Refuses a request for days that can no longer be run. */
export function requireRunnable(record: JobRecord, [first]: CalendarDate[]): void {
  if (first && first <= record.prunedThrough)
    throw new Refusal(
      'bad-request',
      `The rows of days up to ${record.prunedThrough} have been deleted under \`retain\`, so ${first} cannot be run`,
    );
  const opening = record.deliveries.find(({ opensDay, state }) => opensDay && state !== 'withdrawn');
  if (first && opening?.opensDay && first < opening.opensDay && first > record.closedThrough)
    throw new Refusal(
      'bad-request',
      `The opening position is that before ${opening.opensDay}, so ${first} cannot be run; to take a new one, first run \`daybreak withdraw ${record.job.name} ${opening.id}\``,
    );
}

export function decide(facts: PlanFacts, request: DayRequest): Step {
  return new Planner(facts, request).nextStep();
}
