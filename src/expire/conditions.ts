import { type GetColumnData, getTableColumns, is, SQL, sql } from 'drizzle-orm';
import { alias, PgColumn, type PgTable } from 'drizzle-orm/pg-core';
import type { ExpireJob } from './definition.js';

export function hasTimeZone(deadline: PgColumn): boolean {
  return deadline.getSQLType().endsWith('with time zone');
}

/** An instant as the deadline column would hold it. A timestamp without a zone is UTC, as Drizzle writes it. */
function asDeadline({ deadline }: ExpireJob, instant: SQL): SQL {
  return hasTimeZone(deadline) ? instant : sql`(${instant} at time zone 'UTC')`;
}

/** The database's clock, in the form that an index can be searched by. It is never ahead of the true time. */
function nowFor(job: ExpireJob): SQL {
  return asDeadline(job, sql`statement_timestamp()`);
}

export function isDue(job: ExpireJob, withinMs = 0): SQL {
  const ahead = sql` + ${withinMs}::float8 * interval '1 millisecond'`.if(withinMs);
  return sql`((${job.where}) and ${job.deadline} <= ${nowFor(job)}${ahead})`;
}

/** Milliseconds until the deadline; below zero once it has passed. */
export function msUntilDeadline(job: ExpireJob): SQL<number> {
  return sql<number>`((extract(epoch from ${job.deadline}) - extract(epoch from statement_timestamp())) * 1000)::float8`;
}

/**
 * It locks the row, and only then reads the clock. `now()` stands still in a transaction, and an `UPDATE` that has
 * waited for a lock does not test its condition again unless the row has changed: either would let a row be used late.
 */
export function isLive(job: ExpireJob): SQL {
  const sameRow = alias(job.table, 'daybreak_same_row');
  const sameId = getTableColumns<PgTable>(sameRow)[propertyOf(job, job.id)];
  const lock = sql`select from ${job.table} as ${sameRow} where ${sameId} = ${job.id} for no key update`;
  const isInTime = sql`${job.deadline} is null or ${job.deadline} > ${asDeadline(job, sql`clock_timestamp()`)}`;
  return sql`((${job.where}) and case when exists (${lock}) then ${isInTime} else false end)`;
}

function propertyOf({ table }: ExpireJob, column: PgColumn): string {
  return Object.entries(getTableColumns(table)).find(([, one]) => one === column)?.[0] ?? '';
}

/** A column as it would be if every overdue row had been expired. */
export function asOfNow<Column extends PgColumn>(job: ExpireJob, column: Column): SQL<GetColumnData<Column>> {
  const value = job.set[propertyOf(job, column)];
  const expired =
    value === undefined ? column : is(value, SQL) || is(value, PgColumn) ? value : sql.param(value, column);
  return sql`(case when ${isDue(job)} then ${expired} else ${column} end)`.mapWith(column);
}
