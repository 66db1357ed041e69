import { sql } from 'drizzle-orm';
import { addBusinessDays } from '../calendar/business-days.js';
import { addDays, type CalendarDate } from '../calendar/dates.js';
import { rowsOf } from '../db/database.js';
import type { Side } from '../db/schema/reconcile.js';
import { Refusal } from '../base/errors.js';
import { message, setting } from '../base/message.js';
import { type Amount, formatAmount, isZero, negate, sum, type Totals } from '../money/amount.js';
import { type Break, breaksOf } from '../reconcile/results/breaks.js';
import type { ReconcileContext } from '../reconcile/context.js';
import type { Gap } from '../reconcile/coverage/gaps.js';
import { gapsIn, missingFilesThrough } from '../reconcile/coverage/period.js';
import { loadDay } from '../reconcile/day.js';
import { openAsOf } from '../reconcile/results/open-rows.js';
import { gatherRecord } from '../reconcile/record.js';
import { type PublishedDay, summariesOf } from '../reconcile/published.js';
import type { DaySummary } from '../reconcile/summary.js';

/** A page or a sheet with more would not open. */
const MOST_BREAKS = 500_000;

export const ROLL_FORWARD_COLUMNS = {
  openBefore: 'Open before',
  new: '+ New',
  corrected: '± Corrected',
  matched: '− Matched',
  writtenOff: '− Written off',
  openAfter: '= Open after',
  unexplained: 'Unexplained',
} as const;

export type RollForward = { currency: string; side: Side } & Record<
  keyof typeof ROLL_FORWARD_COLUMNS,
  { rows: number; amount: Amount }
>;

export interface Period {
  from: CalendarDate;
  to: CalendarDate;
  /** The breaks listed are the period's that were still open at the end of this day. */
  asOf: CalendarDate;
}

/** A closed period's figures are the same whenever they are made. Only its gaps can still be closed by what comes later. */
export interface Report extends Period {
  job: string;
  isClosed: boolean;
  /** Every day was run, every account is covered, and no line is unreadable. */
  complete: boolean;
  gaps: Gap[];
  rollForward: RollForward[];
  /** Theirs less ours, over the period's matches. */
  absorbed: Totals;
  /** Our rows, by the rule that matched them. */
  matchedBy: Record<string, number>;
  /** The share of our rows so far in the period that are matched, leaving out those still in transit. */
  matchRates: { date: CalendarDate; rate: number }[];
  pending: number;
  rejected: number;
  /** Lines that `ignoreKinds` left out. */
  ignored: number;
  breaks: Break[];
  files: (DaySummary['files'][number] & { date: CalendarDate; revision: number })[];
  missingFiles: DaySummary['missingFiles'];
  /** The first business day of the period that comes after the last reconciled one. */
  unreconciledFrom: CalendarDate | null;
  lapsedDecisions: number[];
}

interface Line {
  side: Side;
  currency: string;
  movement: 'openBefore' | 'opening' | 'new' | 'corrected' | 'matched' | 'written_off' | 'openAfter';
  rule: string | null;
  date: CalendarDate | null;
  rows: string;
  amount: Amount;
}

function rollForwardOf(lines: Line[], currency: string, side: Side): RollForward {
  const of = (...names: Line['movement'][]): Line[] =>
    lines.filter((line) => line.currency === currency && line.side === side && names.includes(line.movement));
  const figure = (plus: Line[], minus: Line[] = []): RollForward['new'] => ({
    rows: Number(sum([...plus.map(({ rows }) => rows), ...minus.map(({ rows }) => negate(rows))])),
    amount: formatAmount(
      sum([...plus.map(({ amount }) => amount), ...minus.map(({ amount }) => negate(amount))]),
      currency,
    ),
  });
  return {
    currency,
    side,
    openBefore: figure(of('openBefore', 'opening')),
    new: figure(of('new')),
    corrected: figure(of('corrected')),
    matched: figure([], of('matched')),
    writtenOff: figure([], of('written_off')),
    openAfter: figure(of('openAfter')),
    unexplained: figure(of('openAfter'), of('openBefore', 'opening', 'new', 'corrected', 'matched', 'written_off')),
  };
}

/** `moves` are net of matches that were undone, so a row that is matched a second time counts once. */
function matchRatesOf(summaries: DaySummary[], moves: Line[]): Report['matchRates'] {
  return summaries.flatMap(({ date, breaks }) => {
    const matched = Math.max(
      0,
      moves.reduce((count, move) => count - (move.date && move.date <= date ? Number(move.rows) : 0), 0),
    );
    const due = matched + breaks.only_ours + breaks.amount_differs + breaks.currency_differs;
    return due ? [{ date, rate: matched / due }] : [];
  });
}

export async function reportOn(
  context: ReconcileContext,
  chain: PublishedDay[],
  { from, to, asOf }: Period,
): Promise<Report> {
  const { db, job } = context;
  const lastBy = (date: CalendarDate): PublishedDay | undefined => chain.findLast((day) => day.date <= date);
  const inPeriod = chain.filter(({ date }) => date >= from && date <= to);
  const [before, last, listed] = [lastBy(addDays(from, -1)), inPeriod.at(-1), lastBy(asOf)];
  if (!last || !listed) throw new Refusal('not-reconciled', `${job.name} has no reconciled day from ${from} to ${to}`);
  if (inPeriod.some(({ pruned }) => pruned))
    throw new Refusal('bad-request', message`Rows of that period have been deleted under ${setting('retain')}`);

  const lines = await rowsOf<Line>(
    db,
    sql`select side, currency, movement, rule, to_char(date, 'YYYY-MM-DD') as date, sum(rows) as rows, sum(amount) as amount from (
          select side, currency, movement, rule, date, rows, amount from daybreak.report_movements where app = ${job.app} and job = ${job.name} and date between ${from} and ${to}
          union all select side, currency, 'openBefore', null, null, 1, amount from ${openAsOf(before?.runId ?? null, addDays(from, -1))} as o
          union all select side, currency, 'openAfter', null, null, 1, amount from ${openAsOf(last.runId, to)} as o) as lines
        group by 1, 2, 3, 4, 5 order by 2, 1, sum(sum(rows)) over (partition by side, currency, movement, rule)`,
  );
  const currencies = [...new Set(lines.map(({ currency }) => currency))];
  const rollForward = currencies.flatMap((currency) => [
    rollForwardOf(lines, currency, 'ours'),
    rollForwardOf(lines, currency, 'theirs'),
  ]);
  const absorbed = currencies.map((currency): [string, Amount] => {
    const [ours = '0', theirs = '0'] = rollForward
      .filter((line) => line.currency === currency)
      .map(({ matched }) => matched.amount);
    return [currency, formatAmount(sum([theirs, negate(ours)]), currency)];
  });
  const matchedBy: Record<string, number> = {};
  const oursMatched = lines.filter(({ side, movement }) => side === 'ours' && movement === 'matched');
  for (const { rule, rows } of oursMatched) if (rule) matchedBy[rule] = (matchedBy[rule] ?? 0) - Number(rows);

  const breaks: Break[] = [];
  let pending = 0;
  for await (const open of breaksOf(db, job, await loadDay(db, listed.runId), asOf, { pending: true })) {
    if (![open.ours, open.theirs].some((row) => row && row.date <= to)) continue;
    if (open.pending) pending += 1;
    else if (breaks.push(open) > MOST_BREAKS)
      throw new Refusal(
        'bad-request',
        `A report holds at most ${MOST_BREAKS} breaks; use \`daybreak breaks ${job.name} --csv\``,
      );
  }
  const summaries = await summariesOf(db, inPeriod);
  const nextDay = addBusinessDays(job.calendar, last.date, 1);
  const record = await gatherRecord(context);
  const missingFiles = missingFilesThrough(record, last.date);
  const gaps = gapsIn(record, { from, to }, last.date);
  const rejected = summaries.reduce((count, summary) => count + summary.rejected, 0);
  return {
    job: job.name,
    from,
    to,
    asOf,
    isClosed: to <= record.closedThrough,
    complete: gaps.length === 0 && rejected === 0,
    gaps,
    rollForward,
    matchedBy,
    pending,
    breaks,
    unreconciledFrom: nextDay <= to ? nextDay : null,
    absorbed: Object.fromEntries(absorbed.filter(([, amount]) => !isZero(amount))),
    matchRates: matchRatesOf(summaries, oursMatched),
    rejected,
    ignored: summaries.reduce((count, { ignored }) => count + (ignored?.rows ?? 0), 0),
    files: summaries.flatMap(({ date, revision, files }) => files.map((file) => ({ ...file, date, revision }))),
    missingFiles,
    lapsedDecisions: inPeriod.flatMap(({ lapsed }) => lapsed),
  };
}
