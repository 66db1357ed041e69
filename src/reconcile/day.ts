import { eq, type SQL, sql } from 'drizzle-orm';
import type { CalendarDate } from '../calendar/dates.js';
import { only, type Queryable, rowsOf } from '../db/database.js';
import { type Awaited, days, daySources, type Side, type SideAndDate, sources } from '../db/schema/reconcile.js';
import { getRun, type Run } from '../engine/runs.js';
import { chainTo, daysLeadingTo, idArray, type PublishedDay, type Source, sourcesOf } from './published.js';

/** Everything that a revision of a day is a function of. */
export interface Day {
  run: Run;
  date: CalendarDate;
  openingRunId: number | null;
  lapsed: number[];
  basis: number[] | null;
  provisional: boolean;
  awaited: Awaited;
  sources: Source[];
  /** The earlier days that it corrects, and its later readings of them. */
  corrected: SideAndDate[];
  corrections: Source[];
  /** The revisions that it was computed from, in order, and then itself. */
  chain: { runId: number; date: CalendarDate }[];
}

/** `known` saves a query where the caller has the revisions that lead to this one. */
export async function loadDay(db: Queryable, runId: number, known?: PublishedDay[]): Promise<Day> {
  const run = await getRun(db, runId);
  const settings = only(await db.select().from(days).where(eq(days.runId, runId)));
  const before = known
    ? chainTo(known, settings.openingRunId)
    : await daysLeadingTo(db, run.jobId, settings.openingRunId);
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

/** Rows then match only within an account. */
export async function bothSidesNameAccounts(db: Queryable, day: Day): Promise<boolean> {
  const sides = sql`select distinct side from ${sources} s join ${daySources} d on d.source_id = s.id
    where d.run_id = any(${runIds(day)}) and facts ? 'namesAccounts'`;
  return (await rowsOf(db, sides)).length === 2;
}
