import { eq, getTableColumns, inArray, type SQL, sql } from 'drizzle-orm';
import { addDays, type CalendarDate, datesFrom } from '../../calendar/dates.js';
import { only, rowsOf } from '../../db/database.js';
import { daySources, rows, type Side, sources } from '../../db/schema/reconcile.js';
import { CURRENCY_CODE } from '../../money/currency.js';
import type { ReconcileContext } from '../context.js';
import { SIDES, type TableSide } from '../definition.js';
import { findDayFiles, type Proof } from './find-files.js';
import { fileSources, type PlannedSource, tableSource } from './plan-sources.js';
import { type PublishedDay, type Source, sourcesOf } from '../published.js';
import { IS_AN_AMOUNT, tableQuery } from '../read/table-query.js';

const CLOSED_DAYS_WATCHED = 400;

export interface CorrectionRequest {
  date: CalendarDate;
  closedThrough: CalendarDate;
  /** Whether to look for new changes, besides keeping those that the day's last revision had found. */
  looksBack: boolean;
  /** Closed days whose tables were asked for again, however long ago they are. */
  reread: CalendarDate[];
  proof: Proof;
}

/** What the days so far hold of one side of one date: its last reading. */
function lastReading(known: Source[], side: Side, date: CalendarDate): Source[] {
  const readings = known.filter((source) => source.side === side && source.date === date);
  const newest = readings.reduce<Source | undefined>((best, one) => (best && best.id > one.id ? best : one), undefined);
  return readings.filter((source) =>
    newest?.corrects ? source.corrects && source.runId === newest.runId : !source.corrects,
  );
}

async function hasTableChanged(
  { db, job }: ReconcileContext,
  side: Side,
  table: TableSide,
  date: CalendarDate,
  stored: Source | undefined,
): Promise<boolean> {
  const digestOf = async (query: SQL): Promise<string> => {
    const hash = sql`hashtextextended(concat(key, ' ', reference, ' ', currency, details), hash_numeric(amount))`;
    return only(
      await rowsOf<{ digest: string }>(
        db,
        sql`select concat(count(*), ' ', sum(${hash})) as digest from (${query}) as day`,
      ),
    ).digest;
  };
  const query = await tableQuery(db, `jobs.${job.name}.${side}`, table, job.timeZone);
  const now = digestOf(
    sql`select * from (${query.rowsOn(date, stored?.window)} offset 0) as day where key is not null and ${IS_AN_AMOUNT} and (currency in ('EUR', 'USD') or currency ~ ${CURRENCY_CODE.source})`,
  );
  const then =
    stored?.digest ??
    digestOf(
      sql`select key, reference, amount, currency, details::text from ${rows} where source_id = ${stored?.id ?? 0}`,
    );
  const [is, was] = await Promise.all([now, then]);
  if (stored && !stored.digest) await db.update(sources).set({ digest: was }).where(eq(sources.id, stored.id));
  return is !== was;
}

/** Earlier days to read once more: a table's within the look-back, and files of the closed period, where they have changed. */
export async function planCorrections(
  context: ReconcileContext,
  published: PublishedDay[],
  request: CorrectionRequest,
): Promise<PlannedSource[]> {
  const { db, job } = context;
  const { date, closedThrough, looksBack, reread, proof } = request;
  const before = published.filter((day) => day.date < date && !day.pruned);
  const [first, opening] = [before[0]?.date, before.at(-1)?.date];
  if (!first || !opening) return [];
  const known = await db
    .select(getTableColumns(sources))
    .from(daySources)
    .innerJoin(sources, eq(sources.id, daySources.sourceId))
    .where(
      inArray(
        daySources.runId,
        before.map(({ runId }) => runId),
      ),
    );
  const replaced = published.find((day) => day.date === date);
  // One that is older than its day's own reading has been overtaken by a revision of that day.
  const isOvertaken = (source: Source): boolean =>
    known.some((one) => one.side === source.side && one.date === source.date && one.id > source.id);
  const kept = (replaced ? await sourcesOf(db, replaced.runId, true) : []).filter((source) => !isOvertaken(source));
  if (!looksBack) return kept;

  const fresh: PlannedSource[] = [];
  const between = (from: CalendarDate, to: CalendarDate): CalendarDate[] =>
    datesFrom(from > first ? from : first, to < opening ? to : opening);
  for (const side of SIDES) {
    const definition = job[side];
    const readingOn = (day: CalendarDate): Source[] => lastReading([...known, ...kept], side, day);
    if ('table' in definition) {
      for (const day of new Set([
        ...reread.filter((one) => one >= first),
        ...between(addDays(date, -job.lookBack), opening),
      ])) {
        if (await hasTableChanged(context, side, definition, day, readingOn(day)[0]))
          fresh.push(tableSource(context, side, definition, day));
      }
      continue;
    }
    for (const day of closedThrough ? between(addDays(closedThrough, -CLOSED_DAYS_WATCHED), closedThrough) : []) {
      const { files, problems } = await findDayFiles(job, day, proof);
      const [found, stored] = [files[side], readingOn(day)];
      const isUntouched = found.every(({ stamp }) => stored.some(({ file }) => file?.stamp === stamp));
      // Files that have gone may only have been archived.
      if (isUntouched || problems.some((lack) => lack.side === side) || found.length < stored.length) continue;
      const now = await fileSources(context, published, { date: day, side, found });
      if (now.some(({ file }) => !stored.some((one) => one.file?.sha256 === file?.sha256))) fresh.push(...now);
    }
  }
  const isReadAgain = (source: Source): boolean =>
    fresh.some((one) => one.side === source.side && one.date === source.date);
  return [...kept.filter((source) => !isReadAgain(source)), ...fresh.map((source) => ({ ...source, corrects: true }))];
}
