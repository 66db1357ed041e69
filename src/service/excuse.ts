import { Refusal } from '../base/errors.js';
import { jobOfKind } from '../config/app.js';
import { knownAccounts } from '../reconcile/coverage/accounts.js';
import { type Excused, type ExcuseInput, recordExcuse } from '../reconcile/coverage/excuses.js';
import { contextOf, type Session } from '../runtime/session.js';

export interface ExcuseOptions extends Omit<ExcuseInput, 'by'> {
  /** The default is whoever is acting. */
  by?: string;
}

export async function excuseAccount(
  session: Session,
  jobName: string,
  { by = session.actor().name, ...options }: ExcuseOptions,
): Promise<Excused> {
  const job = jobOfKind(session.app, jobName, 'reconcile');
  const context = await contextOf(session, job);
  if (!context.jobId) throw new Refusal('not-reconciled', `${job.name} has not published any day`);
  return recordExcuse(context, { ...options, by }, await knownAccounts(context));
}
