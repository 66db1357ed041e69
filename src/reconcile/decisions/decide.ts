// A decision on rows, from what a person asks for to the record.
import { Refusal } from '../../base/errors.js';
import { plural } from '../../base/wording.js';
import { planForManyRows } from '../../db/many-rows.js';
import type { RowAction, Terms } from '../../db/schema/decisions.js';
import { transaction } from '../../db/transaction.js';
import { loadDay } from '../day.js';
import { closedThrough, requireInStep } from '../published.js';
import type { Published } from '../results/published-days.js';
import { recordRemark } from './attachments.js';
import { carryOut, placeOn, rowsHaveChanged } from './carry-out.js';
import { subjectOf } from './choose-rows.js';
import { recordDecision } from './current.js';
import { type Decided, decidedFrom, selectionOf } from './decided.js';
import { findOpen } from './find-rows.js';
import type { CheckedInput } from './input.js';
import { needsApproval } from './proposals.js';
import { signatureOf } from './signature.js';
import { type Deciding, whenIdle } from './when-idle.js';

/** The others change no figure, so they wait for no run and leave a failed one as it is. */
function movesMoney(action: RowAction, { undoes }: Terms): boolean {
  return ['match', 'unmatch', 'write-off', 'reopen'].includes(undoes ?? action);
}

export async function decideOnRows(
  { db, job, jobId, chain: seen }: Published,
  { actor, onWait, wait: usualWait }: Deciding,
  action: RowAction,
  input: CheckedInput,
): Promise<Decided> {
  const { by, reason, on, dryRun, expect, wait = usualWait } = input;
  // The rows are those that the person sees now, whatever a run that is under way goes on to add.
  const subject = await transaction(db, async (tx) => {
    await planForManyRows(tx);
    return subjectOf(tx, job, await loadDay(tx, seen.at(-1)?.runId ?? 0, seen), action, input);
  });
  const entry = { ...signatureOf(actor, by), ...subject, terms: { ...subject.terms, on }, jobId, action, reason };
  const { when } = placeOn(seen, await closedThrough(db, jobId), on);
  const preview = decidedFrom({ ...entry, ...when, id: 0, gaps: null });
  if (expect !== undefined && (typeof expect === 'string' ? expect : selectionOf(expect)) !== preview.selection)
    throw new Refusal(
      'bad-decision',
      `Those are no longer the rows that were shown, but ${plural(preview.count, 'break')} as they are now; somebody may have just dealt with a part. Look again`,
    );
  if (dryRun) return preview;
  if (!movesMoney(action, entry.terms))
    return decidedFrom(await recordRemark(db, { ...entry, ...when }, input.attachment));

  return whenIdle(db, [jobId], { wait, onWait }, async (tx, ofJobs) => {
    const published = ofJobs.get(jobId) ?? [];
    requireInStep(published, job.name);
    const placement = placeOn(published, await closedThrough(tx, jobId), on);
    const newest = await loadDay(tx, published.at(-1)?.runId ?? 0, published);
    const open = job.approval ? await findOpen(tx, newest, { ...entry, hasSharedIds: false }) : [];
    if (!(await needsApproval(tx, job, newest, open, preview.booked)))
      return decidedFrom(await carryOut(tx, job, placement, entry));
    if (open.length < entry.rows.length) throw rowsHaveChanged();
    const terms = { ...entry.terms, proposes: action };
    return decidedFrom(await recordDecision(tx, { ...entry, ...placement.when, action: 'propose', terms }));
  });
}
