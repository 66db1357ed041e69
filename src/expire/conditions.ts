import { type GetColumnData, getTableColumns, is, SQL, sql } from 'drizzle-orm';
import { PgColumn } from 'drizzle-orm/pg-core';
import type { ExpireJob } from './definition.js';

export function hasTimeZone(deadline: PgColumn): boolean {
  return deadline.getSQLType().endsWith('with time zone');
}

/** An instant as the deadline column would hold it. A timestamp without a zone is UTC, as Drizzle writes it. */
function asDeadline({ deadline }: ExpireJob, instant: SQL): SQL {
  return hasTimeZone(deadline) ? instant : sql`(${instant} at time zone 'UTC')`;
}

/** The database's clock, in the form that an index can be searched by. It is never ahead of the true time. */
export function nowFor(job: ExpireJob): SQL {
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

/** By the clock as the row is looked at. `now()` stands still in a transaction, and would let a slow one redeem late. */
export function isLive(job: ExpireJob): SQL {
  return sql`((${job.where}) and (${job.deadline} is null or ${job.deadline} > ${asDeadline(job, sql`clock_timestamp()`)}))`;
}

/** A column as it would be if every overdue row had been expired. */
export function asOfNow<Column extends PgColumn>(job: ExpireJob, column: Column): SQL<GetColumnData<Column>> {
  const [property = ''] = Object.entries(getTableColumns(job.table)).find(([, one]) => one === column) ?? [];
  const value = job.set[property];
  const expired =
    value === undefined ? column : is(value, SQL) || is(value, PgColumn) ? value : sql.param(value, column);
  return sql`(case when ${isDue(job)} then ${expired} else ${column} end)`.mapWith(column);
}
