import { excusable } from '../reconcile/coverage/source-coverage.js';
import { gatherRecord } from '../reconcile/record.js';
import { type Excused, type ExcuseInput, recordExcuse } from '../reconcile/coverage/excuses.js';
import type { Session } from '../runtime/session.js';
import { recordedContext } from './recorded-context.js';

export interface ExcuseOptions extends Omit<ExcuseInput, 'by'> {
  /** The default is whoever is acting. */
  by?: string;
}

export async function excuseAccount(
  session: Session,
  jobName: string,
  { by = session.actor().name, ...options }: ExcuseOptions,
): Promise<Excused> {
  const context = await recordedContext(session, jobName);
  return recordExcuse(context, { ...options, by }, excusable(await gatherRecord(context)));
}
