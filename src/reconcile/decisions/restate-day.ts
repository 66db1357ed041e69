import { eq } from 'drizzle-orm';
import { addDays, type CalendarDate } from '../../calendar/dates.js';
import type { Queryable } from '../../db/database.js';
import { runs } from '../../db/schema/runs.js';
import type { Day } from '../day.js';
import type { ReconcileJob } from '../definition.js';
import { renameOpenRows } from '../match/classify-breaks.js';
import { proveBalanced } from '../publish/prove.js';
import { summarise } from '../publish/summarise.js';
import { countOpen, keepTally, type Tally, tallyOf, withPartChanged } from '../publish/tally.js';
import type { RowKeys } from '../row-keys.js';
import type { DaySummary } from '../summary.js';

/** The day on which a decision counts: `date` or, if that is closed, the first day that is not. */
export function firstOpenDay(date: CalendarDate, closedThrough: CalendarDate): CalendarDate {
  return date <= closedThrough ? addDays(closedThrough, 1) : date;
}

/** How a day stood before a decision moved some of its rows, so that only those are counted again. */
export interface BeforeMoving {
  keys: RowKeys;
  whole: Tally;
  part: Tally;
}

export async function beforeMoving(tx: Queryable, runId: number, keys: RowKeys): Promise<BeforeMoving> {
  return { keys, whole: await tallyOf(tx, runId), part: await countOpen(tx, runId, keys) };
}

/** Proves and sums up a published day again after decisions have moved its rows. A closed day keeps its summary. */
export async function restateDay(
  tx: Queryable,
  job: ReconcileJob,
  day: Day,
  closedThrough: CalendarDate,
  before?: BeforeMoving,
): Promise<void> {
  const isClosed = day.date <= closedThrough;
  // The rows that a closed day's report shows are left as they are.
  await renameOpenRows(tx, day, {
    among: before?.keys,
    onlyOpenedOn: isClosed ? firstOpenDay(day.date, closedThrough) : undefined,
  });
  const counted = await countOpen(tx, day.run.id, before?.keys);
  const open = before ? withPartChanged(before.whole, before.part, counted) : counted;
  await proveBalanced(tx, day, { before: await tallyOf(tx, day.openingRunId), after: open });
  await keepTally(tx, day.run.id, open);
  if (isClosed) return;
  const result = { ...(day.run.result as DaySummary), ...(await summarise(tx, job, day, open)) };
  await tx.update(runs).set({ result }).where(eq(runs.id, day.run.id));
}
