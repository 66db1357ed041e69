import { eq, type SQL, sql } from 'drizzle-orm';
import type { CalendarDate } from '../calendar/dates.js';
import { only, type Queryable } from '../db/database.js';
import { days, type Side } from '../db/schema/reconcile.js';
import type { Lane } from '../engine/fence.js';
import { getRun, type Run } from '../engine/runs.js';
import { idArray, publishedDays, type Source, sourcesOf } from './published.js';

/** Everything that a revision of a day is a function of. */
export interface Day {
  run: Run;
  date: CalendarDate;
  openingRunId: number | null;
  lapsed: number[];
  provisional: boolean;
  sources: Source[];
  corrections: Source[];
  /** The current revisions of the days before it, in order, and then itself. */
  chain: { runId: number; date: CalendarDate }[];
}

export async function loadDay(db: Queryable, runId: number): Promise<Day> {
  const run = await getRun(db, runId);
  const settings = only(await db.select().from(days).where(eq(days.runId, runId)));
  const before = (await publishedDays(db, run.jobId)).filter(({ date }) => date < run.key);
  const chain = [...before, { runId, date: run.key }];
  return {
    ...settings,
    run,
    chain,
    date: run.key,
    sources: await sourcesOf(db, runId),
    corrections: await sourcesOf(db, runId, true),
  };
}

export function sourceIds(day: Day, side?: Side): SQL {
  return idArray(day.sources.filter((source) => !side || source.side === side).map(({ id }) => id));
}

/** The runs of the day's chain, from a date on. */
export function runIds({ chain }: Pick<Day, 'chain'>, from: CalendarDate = ''): SQL {
  return idArray(chain.filter(({ date }) => date >= from).map(({ runId }) => runId));
}

/** The lane in which a source is read. */
export function readingOf({ runId, side, id }: Source): Lane {
  return { runId, step: `read ${side}`, part: id };
}

/** The same, as a join of checkpoints `c` with sources `s`. */
export const IS_READING_OF_SOURCE = sql`c.run_id = s.run_id and c.step = 'read ' || s.side and c.part = s.id`;
