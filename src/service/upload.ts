import { validate } from '../base/validate.js';
import { addDays, dayBefore, earliest, latest } from '../calendar/dates.js';
import type { DateRange } from '../reconcile/coverage/gaps.js';
import { type Upload, upload, type UploadInput, uploadInput } from '../reconcile/deliveries/upload.js';
import { datesOutOfStep } from '../reconcile/plan/wanted.js';
import { gatherRecord, type JobRecord } from '../reconcile/record.js';
import { deciding, type Session } from '../runtime/session.js';
import { recordedContext } from './recorded-context.js';
import { requireRole } from './roles.js';
import { planRun, type Started, startRun } from './start-run.js';

export interface Uploaded extends Upload {
  /** The days whose run makes it count. Null if it can only count on a day that is still to be run. */
  toRun: DateRange | null;
}

/** Any run takes in the files of earlier days. The first day of a job is for a person to choose. */
function daysToRun({ job, days, closedThrough }: JobRecord, to: string): DateRange | null {
  const newest = days.at(-1)?.date;
  if (!newest) return null;
  const from = newest > closedThrough ? newest : addDays(newest, 1);
  const last = latest([newest, earliest([to, dayBefore(new Date(), job.timeZone)])]);
  return from <= last ? { from, to: last } : null;
}

export async function uploadStatement(session: Session, jobName: string, input: UploadInput): Promise<Uploaded> {
  requireRole(session, 'preparer');
  const checked = validate(uploadInput, input, 'upload', 'bad-request');
  const context = await recordedContext(session, jobName);
  const record = await gatherRecord(context);
  const uploaded = await upload(context, record, deciding(session), checked);
  return { ...uploaded, toRun: daysToRun(record, uploaded.to) };
}

/** Starts the run that an upload or a withdrawal waits for, if there is one. That takes no operator. */
export async function countFiles(session: Session, jobName: string): Promise<(DateRange & Started) | null> {
  requireRole(session, 'preparer', 'operator');
  const record = await gatherRecord(await recordedContext(session, jobName));
  const unread = record.deliveries.filter(({ state, isUploaded }) => isUploaded && state === 'unread');
  const days = daysToRun(record, latest(['0', ...unread.flatMap(({ takenFor }) => takenFor ?? [])]));
  if (!days || unread.length + datesOutOfStep(record).length === 0) return null;
  return { ...days, ...(await startRun({ ...session, roles: ['operator'] }, planRun(session.app, jobName, days))) };
}
