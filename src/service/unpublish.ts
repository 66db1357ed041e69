import { unpublish, type Unpublished, type UnpublishInput } from '../reconcile/unpublish.js';
import type { Session } from '../runtime/session.js';
import { recordedContext } from './recorded-context.js';

export async function unpublishDay(session: Session, jobName: string, options: UnpublishInput): Promise<Unpublished> {
  const context = await recordedContext(session, jobName);
  return unpublish(context, session.actor(), options);
}
