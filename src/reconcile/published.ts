import { and, asc, desc, eq, getTableColumns, type SQL, sql } from 'drizzle-orm';
import type { CalendarDate } from '../calendar/dates.js';
import type { Queryable } from '../db/database.js';
import { days, daySources, sources } from '../db/schema/reconcile.js';
import { runs } from '../db/schema/runs.js';

export type Source = typeof sources.$inferSelect;

export interface PublishedDay {
  runId: number;
  date: CalendarDate;
  openingRunId: number | null;
  provisional: boolean;
  pruned: boolean;
  publishedAt: Date | null;
}

/** The current revision of each published day, in date order. */
export function publishedDays(db: Queryable, jobId: number): Promise<PublishedDay[]> {
  return db
    .selectDistinctOn([runs.key], {
      runId: runs.id,
      date: runs.key,
      openingRunId: days.openingRunId,
      provisional: days.provisional,
      pruned: days.pruned,
      publishedAt: runs.endedAt,
    })
    .from(runs)
    .innerJoin(days, eq(days.runId, runs.id))
    .where(and(eq(runs.jobId, jobId), eq(runs.state, 'finished')))
    .orderBy(asc(runs.key), desc(runs.revision));
}

/** The first day that was computed from a revision of the day before which has since been replaced. */
export function firstStaleDay(published: PublishedDay[]): PublishedDay | undefined {
  return published.find((day, index) => day.openingRunId !== (published[index - 1]?.runId ?? null));
}

export function sourcesOf(db: Queryable, runId: number): Promise<Source[]> {
  return db
    .select(getTableColumns(sources))
    .from(daySources)
    .innerJoin(sources, eq(sources.id, daySources.sourceId))
    .where(eq(daySources.runId, runId))
    .orderBy(asc(sources.date), asc(sources.side), asc(sources.name));
}

export function idArray(ids: number[]): SQL {
  return sql`${sql.param(ids)}::integer[]`;
}
