// The days for which a source, and each of its accounts, has a statement. It is pure.
import { businessDaysBefore, isBusinessDay } from '../../calendar/business-days.js';
import { addDays, type CalendarDate, datesFrom, earliest, latest } from '../../calendar/dates.js';
import type { Awaited } from '../../db/schema/reconcile.js';
import { accountNumber } from '../../statements/accounts.js';
import { statementSources } from '../definition.js';
import type { Judged } from '../deliveries/judge.js';
import type { JobRecord } from '../record.js';
import type { StatementSource } from '../source-settings.js';
import type { Excuse } from './excuses.js';
import { type DateRange, type Gap, includes, stretchesOf, within } from './gaps.js';
import { type FiledCover, type Link, linksOf } from './statement-series.js';

export interface SourceCoverage {
  source: StatementSource;
  /** The business days for which it has no statement at all. */
  holes: DateRange[];
  /** Those, and what its accounts lack. */
  gaps: Gap[];
  /** Its accounts, each with the first day of the period on which it is expected. */
  accounts: { account: string; from: CalendarDate }[];
  /** Statements that do not follow on although no day between them is lacking. */
  breaks: Link[];
}

function coversOf(source: StatementSource, deliveries: Judged[]): FiledCover[] {
  const read = deliveries.filter(
    ({ state, counts, opensDay }) => (state === 'counted' || counts.length > 0) && !opensDay,
  );
  // An intraday report is not the whole day, unless the source sends nothing else.
  const hasStatements = read.some(({ reading }) => !reading?.facts.isInterim);
  return read.flatMap(({ name: file, reading }) => {
    if (!reading || (hasStatements && reading.facts.isInterim)) return [];
    const { covers, lineDates, isDatedByLines } = reading.facts;
    // A weekly report that is named after one day is for the others too.
    const more = source.arrives !== 'daily' && !isDatedByLines && lineDates;
    return covers.map((cover) => ({
      ...cover,
      file,
      ...(more && { from: earliest([cover.from, more.from]), to: latest([cover.to, more.to]) }),
    }));
  });
}

/** Whether the source's tables have several accounts each. One of those is merely quiet on some days. */
function mixesAccounts(covers: FiledCover[]): boolean {
  const inTables = covers.filter(({ id, account }) => id === undefined && account);
  return inTables.some((one, index) => {
    const next = inTables[index + 1];
    return next && one.file === next.file && one.from === next.from && one.account !== next.account;
  });
}

/** Declared ones, and those that it has had a statement of. */
function accountsOf(source: StatementSource, covers: FiledCover[], isMixed: boolean): string[] {
  const seen = covers.filter(({ id, account }) => account && !(isMixed && id === undefined));
  return [...new Set([...(source.accounts ?? []).map(accountNumber), ...seen.map(({ account }) => account)])];
}

/** For how many accounts the files that name none can vouch on each date: one each, and a fetched day for all. */
function vouchersIn(deliveries: Judged[], period: DateRange): Map<CalendarDate, number> {
  const vouchers = new Map<CalendarDate, number>();
  for (const delivery of deliveries) {
    const { state, keepsDay, other } = delivery;
    const { reading } = (state === 'copy' && other) || delivery;
    const counts = state === 'counted' || (state === 'copy' && reading?.days.every(({ rows }) => rows === 0));
    const unnamed = counts ? (reading?.facts.covers ?? []).filter(({ account }) => !account) : [];
    for (const date of datesIn(period, unnamed))
      vouchers.set(date, (vouchers.get(date) ?? 0) + (keepsDay ? Infinity : 1));
  }
  return vouchers;
}

/** An excuse without an end lasts until the next statement. */
function excusedRanges(excuses: Excuse[], covers: FiledCover[], period: DateRange): DateRange[] {
  return excuses.map(({ from, to }) => {
    const [next] = covers.flatMap((cover) => (cover.from > from ? cover.from : [])).sort();
    return { from, to: to ?? next ?? period.to };
  });
}

function between({ before, after }: Link): DateRange {
  return { from: addDays(before.to, 1), to: addDays(after.from, -1) };
}

function datesIn(period: DateRange, ranges: DateRange[]): Set<CalendarDate> {
  return new Set(within(period, ranges).flatMap(({ from, to }) => datesFrom(from, to)));
}

function describeBreak({ before, after, brokenBy }: Link): string {
  return brokenBy === 'balance'
    ? `${after.file} does not open where ${before.file} closed`
    : `${after.file} has number ${after.number} after ${before.number}`;
}

/** Statements after the period's end may still close a hole within it. */
export function coverageOf(record: JobRecord, source: StatementSource, period: DateRange): SourceCoverage {
  const isDue = (date: CalendarDate): boolean => isBusinessDay(record.job.calendar, date);
  const deliveries = record.deliveries.filter((one) => one.side === source.side && one.source === source.name);
  const covers = coversOf(source, deliveries);
  const excusesOf = (name: string): Excuse[] => record.excuses.filter(({ account }) => account === accountNumber(name));
  const excusedWholly = excusedRanges(excusesOf(source.name), covers, period);
  const checksBalances = !('checkBalances' in source) || source.checkBalances;

  /** Files that name no account are a series of their own. */
  function follow(account: string): { covered: Set<CalendarDate>; breaks: Link[] } {
    const own = covers.filter((cover) => cover.account === account);
    const links = linksOf(own, isDue);
    const broken = links.filter(({ brokenBy }) => brokenBy && (checksBalances || brokenBy === 'balance'));
    const inDoubt = datesIn(period, broken.map(between));
    const excused = [...excusedWholly, ...excusedRanges(account ? excusesOf(account) : [], own, period)];
    const covered = datesIn(period, [...own, ...excused]);
    for (const date of datesIn(period, links.map(between))) if (!inDoubt.has(date)) covered.add(date);
    const breaks = broken.filter((link) => {
      const { before, after } = link;
      const hasHole = stretchesOf(between(link), isDue, (date) => !covered.has(date)).length > 0;
      // That nothing was owed for some days explains a number that was skipped, but not a balance that has moved.
      const explains = (range: DateRange): boolean =>
        link.brokenBy === 'balance' ? includes(range, after.from) : range.from <= after.from && range.to >= before.to;
      const isExcused = excused.some(explains);
      return checksBalances && !hasHole && !isExcused && includes(period, after.from);
    });
    return { covered, breaks };
  }

  const unnamed = follow('');
  const declared = (source.accounts ?? []).map(accountNumber);
  const [isMixed, vouchers] = [mixesAccounts(covers), vouchersIn(deliveries, period)];
  const followed = accountsOf(source, covers, isMixed).map((account) => {
    const firstSeen = earliest(covers.flatMap((cover) => (cover.account === account ? cover.from : [])));
    const from = declared.includes(account) ? period.from : latest([firstSeen, period.from]);
    return { account, from, ...follow(account) };
  });
  const silentOn = (date: CalendarDate): number =>
    followed.filter(({ from, covered }) => from <= date && !covered.has(date)).length;
  const vouched = new Set(
    [...unnamed.covered].filter((date) => isMixed || silentOn(date) <= (vouchers.get(date) ?? 1)),
  );
  const accounts = followed.map(({ covered, ...one }) => {
    const isCovered = (date: CalendarDate): boolean => covered.has(date) || vouched.has(date);
    return { ...one, isCovered, holes: stretchesOf({ ...period, from: one.from }, isDue, (date) => !isCovered(date)) };
  });

  const delivered = datesIn(period, covers);
  const expectedOn = (date: CalendarDate): typeof accounts => accounts.filter(({ from }) => from <= date);
  const isLacking = (date: CalendarDate): boolean =>
    !delivered.has(date) &&
    !unnamed.covered.has(date) &&
    !(expectedOn(date).length > 0 && expectedOn(date).every(({ isCovered }) => isCovered(date)));
  const breaks = [unnamed, ...accounts].flatMap((one) => one.breaks);
  const gap = { kind: 'not-covered', source: source.name } as const;
  const gaps = [
    ...stretchesOf(period, isDue, (date) => isLacking(date) && expectedOn(date).length === 0).map((hole) => ({
      ...gap,
      ...hole,
    })),
    ...accounts.flatMap(({ account, holes }) => holes.map((hole) => ({ ...gap, account, ...hole }))),
    ...breaks.map((link) => {
      const [from = '', to = ''] = [link.before.to, link.after.from].sort();
      return { ...gap, account: link.after.account || undefined, from, to, finding: describeBreak(link) };
    }),
  ];
  return { source, holes: stretchesOf(period, isDue, isLacking), gaps, accounts, breaks };
}

export function coverageOfAll(record: JobRecord, period: DateRange): SourceCoverage[] {
  return statementSources(record.job).map((source) => coverageOf(record, source, period));
}

/** The dates, up to a day, whose rows could still settle in a weekly or monthly statement that has not come. */
export function awaitedOn({ job }: JobRecord, coverage: SourceCoverage[], date: CalendarDate): Awaited {
  const awaited: Awaited = {};
  for (const { source, gaps } of coverage.filter(({ source }) => source.arrives !== 'daily')) {
    for (const gap of gaps.filter(({ from, finding }) => from <= date && !finding)) {
      const from = addDays(businessDaysBefore(job.calendar, gap.from, job.settlesWithin + 1), 1);
      // A gap ends on a business day, and the days off after it wait too.
      let to = gap.to < date ? gap.to : date;
      while (to < date && !isBusinessDay(job.calendar, addDays(to, 1))) to = addDays(to, 1);
      (awaited[source.side === 'ours' ? 'theirs' : 'ours'] ??= []).push({ from, to });
    }
  }
  return awaited;
}

/** What a person may excuse: each account that is declared or was seen, and each source. */
export function excusable({ job, deliveries }: JobRecord): string[] {
  const sources = statementSources(job);
  const seen = deliveries.flatMap(({ reading }) => reading?.facts.covers.map(({ account }) => account) ?? []);
  const all = [...seen, ...sources.flatMap(({ accounts = [] }) => accounts), ...sources.map(({ name }) => name)];
  return [...new Set(all.filter(Boolean).map(accountNumber))];
}
