import { unpublish, type Unpublished, type UnpublishInput } from '../reconcile/unpublish.js';
import type { Session } from '../runtime/session.js';
import { recordedContext } from './recorded-context.js';

export interface UnpublishOptions extends Omit<UnpublishInput, 'by'> {
  /** The default is whoever is acting. */
  by?: string;
}

export async function unpublishDay(
  session: Session,
  jobName: string,
  { by = session.actor().name, ...options }: UnpublishOptions,
): Promise<Unpublished> {
  const context = await recordedContext(session, jobName);
  return unpublish(context, { ...options, by });
}
