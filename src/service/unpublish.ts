import { Refusal } from '../base/errors.js';
import { jobOfKind } from '../config/app.js';
import { unpublish, type Unpublished, type UnpublishInput } from '../reconcile/unpublish.js';
import { contextOf, type Session } from '../runtime/session.js';

export interface UnpublishOptions extends Omit<UnpublishInput, 'by'> {
  /** The default is whoever is acting. */
  by?: string;
}

export async function unpublishDay(
  session: Session,
  jobName: string,
  { by = session.actor().name, ...options }: UnpublishOptions,
): Promise<Unpublished> {
  const job = jobOfKind(session.app, jobName, 'reconcile');
  const context = await contextOf(session, job);
  if (!context.jobId) throw new Refusal('not-reconciled', `${job.name} has not published any day`);
  return unpublish(context, { ...options, by });
}
