import { userInfo } from 'node:os';
import { Refusal } from '../base/errors.js';
import { jobOfKind } from '../config/app.js';
import { unpublish, type Unpublished, type UnpublishInput } from '../reconcile/unpublish.js';
import { jobIdOf, type Session } from '../runtime/session.js';

export interface UnpublishOptions extends Omit<UnpublishInput, 'by'> {
  /** The default is the user name of this process. */
  by?: string;
}

export async function unpublishDay(
  session: Session,
  jobName: string,
  { by = userInfo().username, ...options }: UnpublishOptions,
): Promise<Unpublished> {
  const job = jobOfKind(session.app, jobName, 'reconcile');
  const jobId = await jobIdOf(session, job);
  if (jobId === undefined) throw new Refusal('not-reconciled', `${job.name} has not published any day`);
  return unpublish({ db: session.db, job, jobId }, { ...options, by });
}
