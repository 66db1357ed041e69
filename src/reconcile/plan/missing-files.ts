import type { CalendarDate } from '../../calendar/dates.js';
import type { Execution } from '../../db/schema/runs.js';
import { Refusal } from '../../base/errors.js';
import type { ReconcileContext } from '../context.js';
import { findDayFiles } from './find-files.js';
import { recordRefusedDay } from './open-day.js';
import { publishedDays } from '../published.js';

/**
 * Refuses a request, before any of its days is run, if one that was never published lacks a file. The refusal is
 * recorded only by an execution that holds the job's lock.
 */
export async function refuseIfFilesAreMissing(
  context: ReconcileContext,
  dates: CalendarDate[],
  holder?: Execution,
): Promise<void> {
  const published = new Set((await publishedDays(context.db, context.jobId)).map(({ date }) => date));
  for (const date of dates.filter((one) => !published.has(one))) {
    const { problems, stamps } = await findDayFiles(context.job, date, 'none');
    const message = problems[0]?.message;
    if (!message) continue;
    const refusal = new Refusal('missing-file', message);
    throw holder ? await recordRefusedDay(context, { date, stamps, refusal }, holder) : refusal;
  }
}
