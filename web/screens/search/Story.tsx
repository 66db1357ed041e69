// Where a payment came from, what it was matched with, and who decided what.
import { useQuery } from '@tanstack/react-query';
import { type ReactNode, useState } from 'react';
import { Button } from 'react-aria-components';
import { Link } from 'wouter';
import { type Answer, bodyOf, ofJob } from '../../api/client.js';
import { useHasRole, withParams } from '../../app/context.js';
import { AttachmentLink, decide, titleOfDecision, whoOf } from '../../parts/decisions.js';
import { ReasonDialog } from '../../parts/dialogs.js';
import { Badge, dayOf, Money, timeOf } from '../../parts/figures.js';
import { Empty, Loaded } from '../../parts/states.js';
import { placeOf, SIDES } from '../breaks/rows.js';
import { OriginalLines } from '../files/OriginalLines.js';

type Traced = Answer<(typeof ofJob.rows)[':row']['story']['$get']>['rows'][number];

const UNDOINGS = [
  {
    action: 'unmatch',
    verb: 'Unmatch',
    after: 'matched',
    effect: 'Every row of the match opens again, and no rule puts them back together.',
  },
  {
    action: 'reopen',
    verb: 'Reopen',
    after: 'written_off',
    effect: 'The write-off is reversed, and the row is a break again.',
  },
] as const;

function RowStory({ job, traced }: { job: string; traced: Traced }): ReactNode {
  const { id, side, reference, party, text, date, events, row, delivery } = traced;
  const mayDecide = useHasRole('preparer');
  const [isAsking, setAsking] = useState(false);
  const [last] = events.slice(-1);
  const isOpen = last?.type === 'open';
  const lastMove = events.at(isOpen ? -2 : -1);
  const undoing = UNDOINGS.find(({ after }) => lastMove?.type === after);
  return (
    <article className="offer">
      <div className="spread">
        <div className="row">
          <Badge>{SIDES[side]}</Badge>
          <strong className="breaks-anywhere">{reference || '(no reference)'}</strong>
        </div>
        <strong>
          <Money {...traced} />
        </strong>
      </div>
      {(party ?? text) && <p className="quiet breaks-anywhere">{[party, text].filter(Boolean).join(' · ')}</p>}
      <ol className="timeline">
        <li>
          <small>{dayOf(date)}</small>
          <span>Read: {placeOf(traced)}</span>
        </li>
        {events.map((event, place) => (
          <li key={place}>
            <small>{dayOf(event.date)}</small>
            <span>
              {event.what}
              {event.why && `: ${event.why}`}
            </span>
          </li>
        ))}
      </ol>
      {delivery !== null && typeof row === 'object' && <OriginalLines job={job} delivery={delivery} line={row.line} />}
      <div className="row">
        {isOpen && (
          <Link className="button" href={withParams('/breaks', { job, row: id, pending: 'true' })}>
            Work on it
          </Link>
        )}
        {mayDecide && undoing && (
          <Button className="button" onPress={() => setAsking(true)}>
            {undoing.verb}…
          </Button>
        )}
      </div>
      {isAsking && undoing && (
        <ReasonDialog
          title={undoing.verb}
          verb={undoing.verb}
          purpose={undoing.action}
          subject={[job, id]}
          onClose={() => setAsking(false)}
          send={(reason) => decide(job, { action: undoing.action, rows: [lastMove?.match ?? id], reason })}
        >
          <p>{undoing.effect}</p>
        </ReasonDialog>
      )}
    </article>
  );
}

export function Story({ job, row }: { job: string; row: string }): ReactNode {
  const query = useQuery({
    queryKey: ['story', job, row],
    queryFn: () => bodyOf(ofJob.rows[':row'].story.$get({ param: { job, row } })),
  });
  return (
    <Loaded query={query}>
      {({ rows, decisions }) => (
        <>
          <h2>Its story in {job}</h2>
          {rows.length === 0 && (
            <Empty title="No row has that id">It may have been corrected since, or be too old to be kept.</Empty>
          )}
          {rows.map((traced) => (
            <RowStory key={traced.id} job={job} traced={traced} />
          ))}
          {decisions.length > 0 && <h3>Decisions</h3>}
          {decisions.map((one) => (
            <div key={one.id} className="note">
              <small>
                No. {one.id} · {whoOf(one)} · {timeOf(one.at)}
              </small>
              <p className="as-typed">
                <strong>
                  {one.terms.proposes && 'Proposed: '}
                  {titleOfDecision(one)}
                </strong>{' '}
                {one.reason}
              </p>
              <AttachmentLink job={job} decision={one.id} name={one.terms.attachment?.name} />
            </div>
          ))}
        </>
      )}
    </Loaded>
  );
}
