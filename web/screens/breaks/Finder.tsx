// Finds further open rows, in transit too, without leaving the place in the queue.
import { useQuery } from '@tanstack/react-query';
import { type ReactNode, useRef, useState } from 'react';
import { amountsIn } from '../../../src/money/typed-amount.js';
import { bodyOf, ofJob } from '../../api/client.js';
import { SearchBox, Tick } from '../../parts/fields.js';
import { Badge } from '../../parts/figures.js';
import { useKey } from '../../parts/keys.js';
import { Loaded } from '../../parts/states.js';
import { RowInBrief } from '../../parts/RowInBrief.js';
import { type Row, rowsOf, SIDES } from './rows.js';

const MOST_SHOWN = 12;

interface FinderProps {
  job: string;
  atHand: Row[];
  onChange: (row: Row, isSelected: boolean) => void;
}

/** A number may be an amount, or part of a reference. */
async function rowsFor(job: string, typed: string): Promise<Row[]> {
  const filters = [...(amountsIn(typed).length ? [{ amount: typed }] : []), { search: typed }];
  const pages = await Promise.all(
    filters.map((filter) => bodyOf(ofJob.breaks.$get({ param: { job }, query: { ...filter, pending: 'true' } }))),
  );
  return [...new Map(pages.flatMap(({ items }) => items.flatMap(rowsOf)).map((row) => [row.id, row])).values()];
}

export function Finder({ job, atHand, onChange }: FinderProps): ReactNode {
  const [typed, setTyped] = useState('');
  const input = useRef<HTMLInputElement>(null);
  const text = typed.trim();
  const query = useQuery({ queryKey: ['finder', job, text], queryFn: () => rowsFor(job, text), enabled: text !== '' });
  useKey('f', () => input.current?.focus());
  return (
    <section className="stack tight" aria-label="Find the other side">
      <h3>
        Find the other side <kbd aria-hidden>f</kbd>
      </h3>
      <SearchBox label="Open rows by amount, reference or name" value={typed} onChange={setTyped} inputRef={input} />
      {text && (
        <Loaded query={query}>
          {(rows) => (
            <div className="found">
              {rows.slice(0, MOST_SHOWN).map((row) => (
                <Tick
                  key={row.id}
                  isSelected={atHand.some(({ id }) => id === row.id)}
                  onChange={(isOn) => onChange(row, isOn)}
                >
                  <Badge>{SIDES[row.side]}</Badge>
                  <RowInBrief row={row} />
                </Tick>
              ))}
              {rows.length === 0 && <p className="quiet">No open row has that.</p>}
              {rows.length > MOST_SHOWN && <p className="quiet">There are more. Type more to narrow them down.</p>}
            </div>
          )}
        </Loaded>
      )}
    </section>
  );
}
