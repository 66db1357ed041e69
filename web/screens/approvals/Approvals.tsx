// What waits for a second person in any job, and the log of what has been decided.
import { type ReactNode, useState } from 'react';
import { Button } from 'react-aria-components';
import { Link } from 'wouter';
import { CAN_BE_UNDONE } from '../../../src/reconcile/decisions/undoable.js';
import { bodyOf, ofJob } from '../../api/client.js';
import { usePages } from '../../api/queries.js';
import { useApp, useHasRole, withParams } from '../../app/context.js';
import { AttachmentLink, decide, titleOfDecision, whoOf } from '../../parts/decisions.js';
import { ReasonDialog } from '../../parts/dialogs.js';
import { Badge, Sums, timeOf } from '../../parts/figures.js';
import { Card, isReconciled, JobTabs, Screen, Table, useChosen } from '../../parts/Screen.js';
import { Empty, PagedList } from '../../parts/states.js';
import { type Decision, Proposal, useWaitingProposals } from './Proposal.js';

const TONES = { waiting: 'info', approved: 'good', rejected: 'bad', withdrawn: 'plain', undone: 'plain' } as const;

function Waiting({ job }: { job: string }): ReactNode {
  return (
    <PagedList pages={useWaitingProposals(job)} empty={null}>
      {(proposals) => proposals.map((proposal) => <Proposal key={proposal.id} job={job} proposal={proposal} />)}
    </PagedList>
  );
}

function Log({ job }: { job: string }): ReactNode {
  const mayUndo = useHasRole('preparer');
  const [undoing, setUndoing] = useState<Decision>();
  const pages = usePages(['decisions', job], (after) =>
    bodyOf(ofJob.decisions.$get({ param: { job }, query: { after } })),
  );
  const rowOf = (one: Decision): ReactNode => {
    const {
      id,
      action,
      state,
      lapsed,
      rows: [first],
      rowCount,
    } = one;
    return (
      <tr key={id}>
        <td className="number quiet">{id}</td>
        <td className="prose">
          {titleOfDecision(one)}{' '}
          {state !== 'made' && <Badge tone={TONES[state]}>{action === 'propose' ? `proposal ${state}` : state}</Badge>}{' '}
          {lapsed && <Badge tone="warn">its rows have changed</Badge>}
          <small className="as-typed">{one.reason}</small>
          <AttachmentLink job={job} decision={id} name={one.terms.attachment?.name} />
        </td>
        <td>
          {first && (
            <Link href={withParams('/search', { job, row: first.tag })}>{first.reference || '(no reference)'}</Link>
          )}
          {rowCount > 1 && <small>and {rowCount - 1} more</small>}
        </td>
        <td className="number">
          <Sums totals={one.booked} />
        </td>
        <td className="prose">
          {whoOf(one)}
          <small>{timeOf(one.at)}</small>
        </td>
        <td className="number">
          {mayUndo && state === 'made' && CAN_BE_UNDONE.includes(action) && (
            <Button className="button" aria-label={`Undo decision ${id}`} onPress={() => setUndoing(one)}>
              Undo…
            </Button>
          )}
        </td>
      </tr>
    );
  };
  return (
    <>
      <PagedList pages={pages} empty={<Empty title="Nobody has decided anything yet" />}>
        {(decisions) => (
          <Table label="Decisions" headings={['>No.', 'Decision', 'Rows', '>Booked', 'By', '>Action']}>
            {decisions.map(rowOf)}
          </Table>
        )}
      </PagedList>
      {undoing && (
        <ReasonDialog
          title={`Undo decision ${undoing.id}`}
          verb="Undo"
          purpose="undo"
          subject={undoing.id}
          onClose={() => setUndoing(undefined)}
          send={(reason) => decide(job, { action: 'undo', decision: undoing.id, reason })}
        >
          <p>
            {titleOfDecision(undoing)}, by {whoOf(undoing)}. It stays on the record.
          </p>
        </ReasonDialog>
      )}
    </>
  );
}

export function Approvals(): ReactNode {
  const jobs = useApp().reconciliations.filter(isReconciled);
  const chosen = useChosen(jobs);
  return (
    <Screen title="Approvals">
      {chosen ? (
        <>
          <Card title="Waiting for a second person">
            {jobs.map(({ name }) => (
              <Waiting key={name} job={name} />
            ))}
            <p className="quiet if-alone">Nothing waits.</p>
          </Card>
          <Card title="Every decision" beside={<JobTabs jobs={jobs} />}>
            <Log key={chosen.name} job={chosen.name} />
          </Card>
        </>
      ) : (
        <Empty title="No day has been reconciled yet" />
      )}
    </Screen>
  );
}
