import { sql } from 'drizzle-orm';
import { addBusinessDays } from '../calendar/business-days.js';
import { addDays, type CalendarDate } from '../calendar/dates.js';
import { type Queryable, rowsOf } from '../db/database.js';
import { Refusal } from '../base/errors.js';
import { message, setting } from '../base/message.js';
import { addTotals, isZero, type Totals } from '../money/amount.js';
import { type FeeTotal, feeTotalsIn, type Overcharge, overchargesOf } from '../reconcile/books/fees.js';
import { differencesIn, type Figure, figuresOf } from '../reconcile/books/figures.js';
import { gapsInProof, type Proof, proofOf } from '../reconcile/books/proof.js';
import type { ReconcileContext } from '../reconcile/context.js';
import { type DateRange, type Gap, within } from '../reconcile/coverage/gaps.js';
import { gapsIn, missingFilesThrough } from '../reconcile/coverage/period.js';
import { loadDay } from '../reconcile/day.js';
import { decisionsWithin, type ReportedDecision } from '../reconcile/results/decisions.js';
import { openAsOf } from '../reconcile/results/open-rows.js';
import { gatherRecord, type JobRecord } from '../reconcile/record.js';
import { type PublishedDay, summariesOf } from '../reconcile/published.js';
import type { DaySummary } from '../reconcile/summary.js';
import { type OpenMoney, openMoneyOf, type ReportedBreak } from './open-money.js';
import { type Count, type RollForward, rollForwardOf } from './roll-forward.js';

export interface Period {
  from: CalendarDate;
  to: CalendarDate;
  /** The breaks listed are the period's that were still open at the end of this day. */
  asOf: CalendarDate;
}

/** A closed period's report is the same whenever it is made. */
export interface Report extends Period {
  job: string;
  isClosed: boolean;
  /** Every day was run, every account is covered, and no line is unreadable. */
  complete: boolean;
  gaps: Gap[];
  inBreaks: OpenMoney[];
  inTransit: OpenMoney[];
  /** Empty without `openingBalance`, or without statements that have balances. */
  proof: Proof[];
  rollForward: RollForward[];
  /** Theirs less ours, over the period's matches. */
  absorbed: Totals;
  /** Those and the write-offs, by what they are booked as. */
  differences: ReturnType<typeof differencesIn>;
  fees: FeeTotal[];
  overcharges: Overcharge[];
  decisions: ReportedDecision[];
  /** Our rows, by the rule that matched them. */
  matchedBy: Record<string, number>;
  /** The share of our rows so far in the period that are matched, leaving out those still in transit. */
  matchRates: { date: CalendarDate; rate: number }[];
  pending: number;
  rejected: number;
  /** Lines that `ignoreKinds` left out. */
  ignored: number;
  breaks: ReportedBreak[];
  files: (DaySummary['files'][number] & { date: CalendarDate; revision: number })[];
  missingFiles: DaySummary['missingFiles'];
  /** The first business day of the period that comes after the last reconciled one. */
  unreconciledFrom: CalendarDate | null;
  lapsedDecisions: number[];
}

/** `moves` are net of matches that were undone, so a row that is matched a second time counts once. */
function matchRatesOf(summaries: DaySummary[], moves: Figure[]): Report['matchRates'] {
  return summaries.flatMap(({ date, breaks }) => {
    const matched = Math.max(
      0,
      moves.reduce((count, move) => count - (move.date <= date ? move.rows : 0), 0),
    );
    const due = matched + breaks.only_ours + breaks.amount_differs + breaks.currency_differs;
    return due ? [{ date, rate: matched / due }] : [];
  });
}

function countOpen(db: Queryable, day: PublishedDay | undefined, asOf: CalendarDate): Promise<Count[]> {
  const open = openAsOf(day?.runId ?? null, asOf);
  return rowsOf(
    db,
    sql`select side, currency, count(*)::integer as rows, sum(amount) as amount from ${open} as open group by 1, 2`,
  );
}

/** While a correction works through the days, a report shows the last whole result, and says so. */
export function beingRevised(record: JobRecord, chain: PublishedDay[], period: DateRange): Gap[] {
  const shown = new Set(chain.map(({ runId }) => runId));
  const newer = record.days.find(({ runId, date }) => date <= period.to && !shown.has(runId));
  return newer
    ? within(period, [
        { kind: 'not-run', from: newer.date, to: period.to, finding: 'to the end since an earlier day changed' },
      ])
    : [];
}

export async function reportOn(
  context: ReconcileContext,
  chain: PublishedDay[],
  { from, to, asOf }: Period,
): Promise<Report> {
  const { db, job, jobId } = context;
  const lastBy = (date: CalendarDate): PublishedDay | undefined => chain.findLast((day) => day.date <= date);
  const inPeriod = chain.filter(({ date }) => date >= from && date <= to);
  const [before, last, listed] = [lastBy(addDays(from, -1)), inPeriod.at(-1), lastBy(asOf)];
  if (!last || !listed) throw new Refusal('not-reconciled', `${job.name} has no reconciled day from ${from} to ${to}`);
  const figures = inPeriod.every(({ pruned }) => !pruned) && (await figuresOf(db, chain, { from, to }));
  if (!figures)
    throw new Refusal('bad-request', message`Rows of that period have been deleted under ${setting('retain')}`);

  const openBefore = await countOpen(db, before, addDays(from, -1));
  const moved = figures.filter(({ figure }) => figure !== 'ignored');
  const oursMatched = figures.filter(({ side, figure }) => side === 'ours' && figure === 'matched');
  const matchedBy: Record<string, number> = {};
  for (const { kind, rows } of oursMatched) if (kind) matchedBy[kind] = (matchedBy[kind] ?? 0) - rows;
  const absorbed = addTotals(
    figures
      .filter(({ figure, kind }) => figure === 'difference' && kind !== 'conversion')
      .map(({ currency, amount }) => ({ [currency]: amount })),
  );
  const overcharged: Overcharge[] = [];
  for await (const one of overchargesOf(db, inPeriod)) overcharged.push(one);

  const open = await openMoneyOf(context, await loadDay(db, listed.runId), { to, asOf });
  const summaries = await summariesOf(db, inPeriod);
  const nextDay = addBusinessDays(job.calendar, last.date, 1);
  const record = await gatherRecord(context);
  const isClosed = to <= record.closedThrough;
  const proof = await proofOf(db, record, chain, to);
  const found = [...beingRevised(record, chain, { from, to }), ...gapsIn(record, { from, to }, last.date)];
  const gaps = [
    ...found,
    ...gapsInProof(proof, to).filter(({ finding }) => !found.some((gap) => gap.finding === finding)),
  ];
  const rejected = summaries.reduce((count, summary) => count + summary.rejected, 0);
  const upTo = chain.filter(({ date }) => date <= to);
  return {
    job: job.name,
    from,
    to,
    asOf,
    isClosed,
    complete: gaps.length === 0 && rejected === 0,
    gaps,
    ...open,
    pending: open.inTransit.reduce((rows, { count }) => rows + count, 0),
    proof,
    rollForward: rollForwardOf(openBefore, moved, await countOpen(db, last, to)),
    matchedBy,
    absorbed: Object.fromEntries(Object.entries(absorbed).filter(([, amount]) => !isZero(amount))),
    differences: differencesIn(figures),
    fees: feeTotalsIn(figures),
    overcharges: overcharged,
    decisions: await decisionsWithin(db, jobId, upTo, { from, to }),
    unreconciledFrom: nextDay <= to ? nextDay : null,
    matchRates: matchRatesOf(summaries, oursMatched),
    rejected,
    ignored: summaries.reduce((count, { ignored }) => count + (ignored?.rows ?? 0), 0),
    files: summaries.flatMap(({ date, revision, files }) => files.map((file) => ({ ...file, date, revision }))),
    missingFiles: isClosed ? (summaries.at(-1)?.missingFiles ?? []) : missingFilesThrough(record, last.date),
    lapsedDecisions: inPeriod.flatMap(({ lapsed }) => lapsed),
  };
}
