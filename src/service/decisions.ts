// What people decide about a reconciliation.
import { only } from '../db/database.js';
import type { Action } from '../db/schema/decisions.js';
import { approve, reject } from '../reconcile/decisions/approve.js';
import { type Closed, closePeriod } from '../reconcile/decisions/close.js';
import { decideOnRows } from '../reconcile/decisions/decide.js';
import type { Decided } from '../reconcile/decisions/decided.js';
import { checkedInput, type DecisionInput } from '../reconcile/decisions/input.js';
import { deciding, type Session } from '../runtime/session.js';
import { publishedOf } from './results.js';

/** Closes all the jobs through one date, or none of them. */
export async function closeJobs(session: Session, jobNames: string[], input: DecisionInput): Promise<Closed[]> {
  const checked = checkedInput('close', input);
  const contexts = [];
  for (const name of new Set(jobNames)) contexts.push(await publishedOf(session, name));
  return closePeriod(session.db, contexts, deciding(session), checked);
}

export async function makeDecision(
  session: Session,
  jobName: string,
  action: Action,
  input: DecisionInput,
): Promise<Decided> {
  if (action === 'close') return only(await closeJobs(session, [jobName], input));
  const checked = checkedInput(action, input);
  const context = await publishedOf(session, jobName);
  if (action === 'approve') return approve(context, deciding(session), checked);
  if (action === 'reject') return reject(context, deciding(session), checked);
  return decideOnRows(context, deciding(session), action, checked);
}
