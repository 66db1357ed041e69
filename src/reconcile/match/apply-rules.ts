// Runs each kind of rule in its own way.
import type { Queryable } from '../../db/database.js';
import type { Day } from '../day.js';
import type { ReconcileJob, Rule } from '../definition.js';
import { matchLines } from './match-lines.js';
import { matchTies } from './match-ties.js';
import { byAmountAndDate } from './rules/amount-and-date.js';
import { byGroup } from './rules/group.js';
import { byParty } from './rules/party.js';
import { byReferenceInText } from './rules/reference-in-text.js';
import { byExactReference, byReference } from './rules/reference.js';
import { byRemittance } from './rules/remittance.js';

export function pairExactly(tx: Queryable, job: ReconcileJob, day: Day, weakness: number): Promise<void> {
  return matchTies(tx, job, day, { rule: 'reference', weakness }, byExactReference());
}

export async function applyRule(
  tx: Queryable,
  job: ReconcileJob,
  day: Day,
  rule: Rule,
  weakness: number,
): Promise<void> {
  const atWork = { rule: rule.by, weakness };
  if (rule.by === 'party') return matchLines(tx, job, day, atWork, byParty);
  if (rule.by === 'amount-and-date')
    return matchTies(tx, job, day, atWork, await byAmountAndDate(tx, job, day, rule.within ?? job.settlesWithin));
  const { by, tolerance, as = tolerance?.endsWith('%') ? 'discount' : 'rounding' } = rule;
  if (by === 'remittance')
    return matchLines(tx, job, day, { ...atWork, as }, (evidence) => byRemittance(evidence, tolerance));
  const ties = { reference: byReference, 'reference-in-text': byReferenceInText, group: byGroup }[by](tolerance);
  return matchTies(tx, job, day, { ...atWork, as }, ties);
}
