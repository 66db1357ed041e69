// The days of a table that a run copies, or takes from an earlier revision.
import { eq, getTableName, is, SQL, sql } from 'drizzle-orm';
import { PgColumn } from 'drizzle-orm/pg-core';
import { addDays, type CalendarDate, datesFrom } from '../../calendar/dates.js';
import { onlyRow, type Queryable, queryRows } from '../../db/database.js';
import { type SideAndDate } from '../../db/schema/days.js';
import { rows } from '../../db/schema/rows.js';
import { sources } from '../../db/schema/sources.js';
import { fingerprintOf } from '../../engine/fingerprint.js';
import { CURRENCY_CODE } from '../../money/currency.js';
import { compileSql } from '../../db/compile-sql.js';
import type { ReconcileContext } from '../context.js';
import { type ReconcileJob, SIDES, tableOf, type TableSide } from '../definition.js';
import { IS_AN_AMOUNT, tableQuery } from '../read/table-query.js';
import { CountedInputs, type Input, type JobRecord, keyOf } from '../job-record.js';
import type { DayToCompute } from './decide.js';

/** One day of a table. With an `id` its copy is already stored, and without one it is to be made. */
export interface TableDay extends SideAndDate {
  id?: number;
  corrects: boolean;
}

export function fingerprintOfTable(job: ReconcileJob, table: TableSide): string {
  const settings = Object.entries(table)
    .filter(([setting]) => setting !== 'openingBalance')
    .map(([setting, value]) => {
      if (setting === 'table') return getTableName(table.table);
      if (is(value, SQL)) return compileSql(value);
      return is(value, PgColumn) ? value.name : value;
    });
  return fingerprintOf([settings, job.timeZone]);
}

/** Whether a table's rows of a date differ from a stored copy, by their count and a sum of their hashes. */
export async function hasTableChanged(
  { db, job }: { db: Queryable; job: ReconcileJob },
  { side, date }: SideAndDate,
  storedId: number | undefined,
): Promise<boolean> {
  const table = tableOf(job, side);
  if (!table) return false;
  const digestOf = async (query: SQL): Promise<string> => {
    const hash = sql`hashtextextended(concat(key, ' ', reference, ' ', currency, details), hash_numeric(amount))`;
    const digest = sql`select concat(count(*), ' ', sum(${hash})) as digest from (${query}) as day`;
    return onlyRow(await queryRows<{ digest: string }>(db, digest)).digest;
  };
  const [stored] = await db
    .select()
    .from(sources)
    .where(eq(sources.id, storedId ?? 0));
  const query = await tableQuery(db, `jobs.${job.name}.${side}`, table, job.timeZone);
  // Listing the commonest currencies spares most rows the regular expression.
  const hasCurrency = sql`(currency in ('EUR', 'USD') or currency ~ ${CURRENCY_CODE.source})`;
  const now = digestOf(sql`
    select * from (${query.rowsOn(date, stored?.window)} offset 0) as day where key is not null and ${IS_AN_AMOUNT} and ${hasCurrency}`);
  const then =
    stored?.digest ??
    digestOf(
      sql`select key, reference, amount, currency, details::text from ${rows} where source_id = ${stored?.id ?? 0}`,
    );
  const [is, was] = await Promise.all([now, then]);
  if (stored && !stored.digest) await db.update(sources).set({ digest: was }).where(eq(sources.id, stored.id));
  return is !== was;
}

/** The sides and dates, among `dates`, whose rows differ from what has been counted. */
export async function changedTableDays(
  context: { db: Queryable; job: ReconcileJob },
  counted: CountedInputs,
  dates: CalendarDate[],
): Promise<SideAndDate[]> {
  const changed: SideAndDate[] = [];
  for (const side of SIDES) {
    for (const sideDate of [...new Set(dates)].map((date) => ({ side, date }))) {
      const [stored] = counted.on(sideDate);
      if (stored?.isTableDay !== false && (await hasTableChanged(context, sideDate, stored?.id)))
        changed.push(sideDate);
    }
  }
  return changed;
}

/** The day's own date, and the skipped dates before it. */
async function ownDays({ db, job }: ReconcileContext, day: DayToCompute, stored: Input[]): Promise<TableDay[]> {
  const { date, from, tables } = day;
  const isKept = (input: Input): boolean =>
    tables === 'stored' || (input.date < date && (tables === 'own' || !input.isTableDay));
  const planned: TableDay[] = stored.filter((input) => input.date >= from && isKept(input));
  const isKnown = (sideDate: SideAndDate): boolean => planned.some((tableDay) => keyOf(tableDay) === keyOf(sideDate));
  for (const side of SIDES) {
    const table = tableOf(job, side);
    if (!table) continue;
    const query = await tableQuery(db, `jobs.${job.name}.${side}`, table, job.timeZone);
    const skipped = from < date ? (await query.datesWithRows(from, addDays(date, -1))).sort() : [];
    const sideDates = [...skipped, date].map((day) => ({ side, date: day, corrects: false }));
    planned.push(...sideDates.filter((sideDate) => !isKnown(sideDate)));
  }
  return planned;
}

/**
 * The table days that a revision uses: its own, and as corrections the earlier ones that have changed. `reread` are
 * closed days that were asked for again, which are compared even beyond the look-back.
 */
export async function planTableDays(
  context: ReconcileContext,
  record: JobRecord,
  day: DayToCompute,
  reread: CalendarDate[],
): Promise<TableDay[]> {
  const { job } = context;
  const before = record.days.filter(({ date }) => date < day.date);
  const first = before.find(({ pruned }) => !pruned)?.date ?? day.from;
  // A side that has since become a table keeps what its files had.
  const stored = (record.days.find(({ date }) => date === day.date)?.inputs ?? []).filter(
    (input) => input.isTableDay || (tableOf(job, input.side) && input.date >= day.from),
  );
  const own = await ownDays(
    context,
    day,
    stored.filter(({ corrects }) => !corrects),
  );
  if (!day.previous) return own;

  const counted = new CountedInputs(before);
  // A correction is obsolete once the day that it corrects has a newer copy of its own.
  const kept = stored.filter(
    (input) => input.corrects && input.date < day.from && counted.on(input).every(({ id }) => id < input.id),
  );
  counted.add({ inputs: kept, corrected: [] });
  const lookedBack = day.looksBack
    ? [...reread, ...datesFrom(addDays(day.date, -job.lookBack), day.previous.date)]
    : [];
  const changed = await changedTableDays(
    context,
    counted,
    lookedBack.filter((date) => date >= first),
  );
  const unchanged = kept.filter((input) => !changed.some((sideDate) => keyOf(sideDate) === keyOf(input)));
  return [...own, ...unchanged, ...changed.map((sideDate) => ({ ...sideDate, corrects: true }))];
}
