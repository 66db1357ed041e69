import { resolve } from 'node:path';
import { getTableName, is, SQL, sql } from 'drizzle-orm';
import { PgColumn, PgDialect } from 'drizzle-orm/pg-core';
import { type CalendarDate, datesFrom } from '../../calendar/dates.js';
import { rowsOf } from '../../db/database.js';
import { daySources, rowBlocks, type Side, sources, type StoredFile } from '../../db/schema/reconcile.js';
import { fingerprintOf } from '../../engine/fingerprint.js';
import { Refusal } from '../../base/errors.js';
import { statOf, surveyFile } from '../../statements/file.js';
import { readOptions } from '../../statements/options.js';
import type { ReconcileContext } from '../context.js';
import { SIDES, type TableSide } from '../definition.js';
import { type DayFiles, findDayFiles, type FoundFile, type Proof } from './find-files.js';
import { idArray, type PublishedDay, type Source } from '../published.js';
import { tableQuery } from '../read/table-query.js';

/** A source that a run will use: one that is already stored if it has an id, or else one to read. */
export type PlannedSource = Pick<Source, 'date' | 'side' | 'name' | 'fingerprint' | 'file'> & {
  id?: number;
  corrects?: boolean;
};

export function tableSource(
  { job }: ReconcileContext,
  side: Side,
  table: TableSide,
  date: CalendarDate,
): PlannedSource {
  const settings = Object.entries(table).map(([setting, value]) => {
    if (setting === 'table') return getTableName(table.table);
    if (is(value, SQL)) return new PgDialect().sqlToQuery(value).sql;
    return is(value, PgColumn) ? value.name : value;
  });
  return {
    date,
    side,
    name: getTableName(table.table),
    fingerprint: fingerprintOf([settings, job.timeZone]),
    file: null,
  };
}

/** The published day, other than `date`, that has counted a file with this content and still has a claim to it. */
async function otherDayWith(
  { db, job }: ReconcileContext,
  published: PublishedDay[],
  { date, side }: PlannedSource,
  sha256: string,
): Promise<{ date: string; name: string } | undefined> {
  const [other] = await rowsOf<{ date: string; name: string }>(
    db,
    sql`select to_char(s.date, 'YYYY-MM-DD') as date, s.name from ${sources} s join ${daySources} d on d.source_id = s.id
      where s.file ->> 'sha256' = ${sha256} and s.side = ${side} and s.date <> ${date}
        and d.run_id = any(${idArray(published.map(({ runId }) => runId))})
        and exists (select from ${rowBlocks} where source_id = s.id) limit 1`,
  );
  if (!other) return undefined;
  // If that day's file has been replaced, two files were swapped and are being put right.
  const path = resolve(job.root, other.name);
  const replaced = (await statOf(path)) && (await surveyFile({ path, name: other.name })).sha256 !== sha256;
  return replaced ? undefined : other;
}

/** One source for each distinct content among a side's files. */
export async function fileSources(
  context: ReconcileContext,
  published: PublishedDay[],
  { date, side, found }: { date: CalendarDate; side: Side; found: FoundFile[] },
): Promise<PlannedSource[]> {
  const { rejectLimit: _, ...options } = readOptions.strip().parse(context.job[side]);
  const planned = new Map<string, PlannedSource>();
  let repeat: Refusal | undefined;
  for (const location of found) {
    const { sha256, isUtf8, isZip, lineCount } = await surveyFile(location);
    if (planned.has(sha256)) continue;
    const file: StoredFile = { sha256, isUtf8, isZip, lineCount, stamp: location.stamp };
    const source = { date, side, name: location.name, fingerprint: fingerprintOf([sha256, options]), file };
    const other = await otherDayWith(context, published, source, sha256);
    if (other)
      repeat = new Refusal(
        'bad-file',
        `${location.name} is the same file as ${other.name}, which is counted on ${other.date}; replace it with the file for ${date}`,
        { file: location.name },
      );
    else planned.set(sha256, source);
  }
  if (repeat && planned.size === 0) throw repeat;
  return [...planned.values()];
}

/** A day's own sources as they are now. Files that have all been archived since `stored` was read are not missed. */
export async function planOwnSources(
  context: ReconcileContext,
  published: PublishedDay[],
  { date, found, stored }: { date: CalendarDate; found: DayFiles; stored: Source[] },
): Promise<PlannedSource[]> {
  const planned: PlannedSource[] = [];
  for (const side of SIDES) {
    const definition = context.job[side];
    const lack = found.problems.find((one) => one.side === side);
    const archived = stored.filter((source) => source.side === side && source.file);
    if ('table' in definition) {
      await tableQuery(context.db, `jobs.${context.job.name}.${side}`, definition, context.job.timeZone);
      planned.push(tableSource(context, side, definition, date));
    } else if (found.files[side].length === 0 && archived.length) planned.push(...archived);
    else if (lack) throw new Refusal('missing-file', lack.message);
    else planned.push(...(await fileSources(context, published, { date, side, found: found.files[side] })));
  }
  return planned;
}

/** What there is of the unreconciled days before a day, so that their rows carry forward although a file is missing. */
export async function planGapSources(
  context: ReconcileContext,
  published: PublishedDay[],
  { from, to, stored, proof }: { from: CalendarDate; to: CalendarDate; stored: Source[]; proof: Proof },
): Promise<PlannedSource[]> {
  if (from > to) return [];
  const { db, job } = context;
  const planned: PlannedSource[] = stored.filter(({ date }) => date >= from && date <= to);
  const isNew = (side: Side) => (date: CalendarDate) => !stored.some((one) => one.side === side && one.date === date);
  for (const side of SIDES) {
    const definition = job[side];
    if ('table' in definition) {
      const query = await tableQuery(db, `jobs.${job.name}.${side}`, definition, job.timeZone);
      const dates = (await query.datesWithRows(from, to)).filter(isNew(side)).sort();
      planned.push(...dates.map((date) => tableSource(context, side, definition, date)));
      continue;
    }
    for (const date of datesFrom(from, to).filter(isNew(side))) {
      try {
        const { files, problems } = await findDayFiles(job, date, proof);
        if (problems.some((lack) => lack.side === side)) continue;
        planned.push(...(await fileSources(context, published, { date, side, found: files[side] })));
      } catch (error) {
        // The day's own run reports this. Here the file only counts as lacking.
        if (!(error instanceof Refusal)) throw error;
      }
    }
  }
  return planned;
}
