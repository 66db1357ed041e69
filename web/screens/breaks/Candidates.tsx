// What could settle a break, likeliest first, each with its reasons.
import { useQuery } from '@tanstack/react-query';
import { Check, Minus } from 'lucide-react';
import type { ReactNode } from 'react';
import { Button } from 'react-aria-components';
import { Link } from 'wouter';
import { bodyOf, ofJob } from '../../api/client.js';
import { withParams } from '../../app/context.js';
import { useKey } from '../../parts/keys.js';
import { RowInBrief } from '../../parts/RowInBrief.js';
import { Loaded, Notice } from '../../parts/states.js';
import { type Counterpart, type Row, rowsWith } from './rows.js';

const MOST_SHOWN = 3;

interface CandidatesProps {
  job: string;
  row: Row;
  /** Undefined for somebody who may not decide. */
  onAccept?: (rows: Row[], offer: Counterpart) => void;
  onSelect: (rows: Row[]) => void;
}

function Reasons({ reasons }: Counterpart): ReactNode {
  return (
    <ul className="reasons" aria-label="Reasons">
      {reasons.map(({ text, agrees }) => (
        <li key={text} className={`badge ${agrees === null ? 'plain' : agrees ? 'good' : 'warn'}`}>
          {agrees ? <Check aria-hidden /> : agrees === false && <Minus aria-hidden />}
          {text}
        </li>
      ))}
    </ul>
  );
}

export function Candidates({ job, row, onAccept, onSelect }: CandidatesProps): ReactNode {
  const query = useQuery({
    queryKey: ['counterparts', job, row.id],
    queryFn: ({ signal }) =>
      bodyOf(ofJob.rows[':row'].counterparts.$get({ param: { job, row: row.id } }, { init: { signal } })),
    // What was offered a minute ago may since have been taken, and a key press must never accept that.
    gcTime: 0,
  });
  const accept = onAccept && ((offer: Counterpart) => onAccept(rowsWith(row, offer), offer));
  const [best] = query.data?.found ?? [];
  useKey('a', best && accept && (() => accept(best)));
  return (
    <section className="stack tight" aria-label="Candidates">
      {query.data?.namesSettled.map((reference) => (
        <Notice key={reference} tone="warn">
          <span>
            It names <Link href={withParams('/search', { job, q: reference })}>{reference}</Link>, which is already
            settled. It may be a second payment.
          </span>
        </Notice>
      ))}
      <h3>Candidates</h3>
      {best?.hasRival && <small>Another row fits as well as the first of these.</small>}
      <Loaded query={query}>
        {({ found, whyNone }) =>
          whyNone ? (
            <p className="quiet">{whyNone}</p>
          ) : (
            found.slice(0, MOST_SHOWN).map((offer) => (
              <div
                key={[offer, ...offer.together].map(({ id }) => id).join()}
                className={offer === best ? 'offer best' : 'offer'}
              >
                {[offer, ...offer.together].map((one) => (
                  <RowInBrief key={one.id} row={one} />
                ))}
                <div className="spread">
                  <Reasons {...offer} />
                  <div className="row">
                    <Button className="button" onPress={() => onSelect(rowsWith(row, offer))}>
                      Select
                    </Button>
                    {accept && (
                      <Button className={offer === best ? 'button primary' : 'button'} onPress={() => accept(offer)}>
                        Accept{offer === best && <kbd aria-hidden>a</kbd>}
                      </Button>
                    )}
                  </div>
                </div>
              </div>
            ))
          )
        }
      </Loaded>
    </section>
  );
}
