// Closing a period, or proposing to, and who has signed it.
import { type ReactNode, useState } from 'react';
import { Button } from 'react-aria-components';
import { problemOf } from '../../api/client.js';
import { useChange } from '../../api/queries.js';
import { useHasRole } from '../../app/context.js';
import { decide, titleOfDecision, whoOf } from '../../parts/decisions.js';
import { FormDialog } from '../../parts/dialogs.js';
import { useDraft } from '../../parts/draft.js';
import { ReasonField, Tick } from '../../parts/fields.js';
import { dayOf, timeOf } from '../../parts/figures.js';
import type { Reconciled } from '../../parts/Screen.js';
import { Notice } from '../../parts/states.js';
import { type Decision, Proposal } from '../approvals/Proposal.js';
import type { Period } from './period.js';

/** Closing over gaps is offered only once the server has listed them. */
function CloseDialog({ job, through, onClose }: { job: Reconciled; through: string; onClose: () => void }): ReactNode {
  const remark = useDraft('close');
  const [[accepts, setAccepts], [hasGaps, setHasGaps]] = [useState(false), useState(false)];
  const sending = useChange(
    () =>
      decide(job.name, {
        action: 'close',
        through,
        [accepts ? 'accept' : 'reason']: remark.text.trim() || undefined,
      }).catch((error: Error) => {
        if (problemOf(error)?.gaps) setHasGaps(true);
        throw error;
      }),
    () => {
      remark.clear();
      onClose();
    },
  );
  return (
    <FormDialog
      title={`Close ${job.name} through ${dayOf(through)}`}
      verb={job.needsApproval ? 'Propose' : 'Close the period'}
      sending={sending}
      onClose={onClose}
    >
      <p>
        Our rows are counted again first. A closed period cannot be reopened, and whatever comes later counts in the
        next. Open breaks carry forward.
      </p>
      <ReasonField
        label={accepts ? 'Why it is closed despite the gaps' : 'A remark, if any'}
        draft={remark}
        isRequired={accepts}
      />
      {hasGaps && (
        <Tick isSelected={accepts} onChange={setAccepts}>
          Close over these gaps. The report will always show them.
        </Tick>
      )}
    </FormDialog>
  );
}

export function SignOff({ job, period, waiting }: { job: Reconciled; period: Period; waiting: Decision[] }): ReactNode {
  const [[isAsking, setAsking], mayClose] = [
    useState(false),
    useHasRole('approver', job.needsApproval ? 'preparer' : 'approver'),
  ];
  const through = period.to < job.newestDay ? period.to : job.newestDay;
  const proposals = waiting.filter(({ terms, value }) => terms.proposes === 'close' && String(value) >= period.from);
  const isOpen = through > (job.closedThrough ?? '');
  return (
    <>
      {period.closes.map((close) => (
        <Notice key={close.id} tone="good">
          <strong>{titleOfDecision(close)}</strong>
          <small>
            Signed by {whoOf(close)} · {timeOf(close.at)}
          </small>
        </Notice>
      ))}
      {proposals.map((proposal) => (
        <Proposal key={proposal.id} job={job.name} proposal={proposal} />
      ))}
      {isOpen && proposals.length === 0 && (
        <div className="spread wraps">
          <p className="quiet">
            {job.needsApproval
              ? 'One person proposes the close, and another approves it.'
              : 'An approver closes the period.'}
          </p>
          {mayClose && (
            <Button className="button primary" onPress={() => setAsking(true)}>
              Close through {dayOf(through)}…
            </Button>
          )}
        </div>
      )}
      {isAsking && <CloseDialog job={job} through={through} onClose={() => setAsking(false)} />}
    </>
  );
}
