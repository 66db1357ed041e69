import { eq } from 'drizzle-orm';
import { addDays, type CalendarDate } from '../../calendar/dates.js';
import type { Queryable } from '../../db/database.js';
import type { DecidedRow } from '../../db/schema/decisions.js';
import { runs } from '../../db/schema/runs.js';
import type { Day } from '../day.js';
import type { ReconcileJob } from '../definition.js';
import { renameOpenRows } from '../match/classify-breaks.js';
import { proveBalanced } from '../publish/prove.js';
import { summarise } from '../publish/summarise.js';
import type { DaySummary } from '../summary.js';

/** The day on which a decision counts: `date` or, if that is closed, the first day that is not. */
export function firstOpenDay(date: CalendarDate, closedThrough: CalendarDate): CalendarDate {
  return date <= closedThrough ? addDays(closedThrough, 1) : date;
}

/** Proves and sums up a published day again after decisions have moved its rows. A closed day keeps its summary. */
export async function restateDay(
  tx: Queryable,
  job: ReconcileJob,
  day: Day,
  closedThrough: CalendarDate,
  moved?: DecidedRow[],
): Promise<void> {
  const isClosed = day.date <= closedThrough;
  // The rows that a closed day's report shows are left as they are.
  await renameOpenRows(tx, day, {
    among: moved,
    onlyOpenedOn: isClosed ? firstOpenDay(day.date, closedThrough) : undefined,
  });
  await proveBalanced(tx, day);
  if (isClosed) return;
  const result = { ...(day.run.result as DaySummary), ...(await summarise(tx, job, day)) };
  await tx.update(runs).set({ result }).where(eq(runs.id, day.run.id));
}
