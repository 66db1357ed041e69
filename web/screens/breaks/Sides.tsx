// The rows at hand, ours beside theirs, and what they differ by.
import { X } from 'lucide-react';
import type { ReactNode } from 'react';
import { Button } from 'react-aria-components';
import { Link } from 'wouter';
import { addTotals, isZero } from '../../../src/money/amount.js';
import { withParams } from '../../app/context.js';
import { dayOf, Money, Sums } from '../../parts/figures.js';
import { differenceOf, paidOf, placeOf, type Row, SIDES } from './rows.js';

const MOST_SHOWN = 6;

interface SidesProps {
  job: string;
  rows: Row[];
  onDrop?: (row: Row) => void;
}

function RowCard({ job, row, onDrop }: Omit<SidesProps, 'rows'> & { row: Row }): ReactNode {
  const { id, reference, whole, currency, party, text, date } = row;
  const paid = paidOf(row);
  return (
    <li>
      <div className="spread">
        <strong>
          <Money {...row} />
        </strong>
        {onDrop && (
          <Button className="button icon" aria-label={`Drop ${reference || 'this row'}`} onPress={() => onDrop(row)}>
            <X aria-hidden />
          </Button>
        )}
      </div>
      {whole && (
        <small>
          left of <Money amount={whole} currency={currency} />
        </small>
      )}
      {paid && (
        <small>
          paid as <Money {...paid} />
        </small>
      )}
      {reference && <div>{reference}</div>}
      {party && <div>{party}</div>}
      {text && <div className="quiet">{text}</div>}
      <small>
        {dayOf(date)} · <Link href={withParams('/search', { job, row: id })}>{placeOf(row)}</Link>
      </small>
    </li>
  );
}

export function Difference({ rows }: { rows: Row[] }): ReactNode {
  const difference = differenceOf(rows);
  const isSettled = difference && isZero(difference.amount);
  return (
    <div className={isSettled ? 'difference good' : 'difference'} role="status">
      <span>{isSettled ? 'Nothing left over' : 'Difference, theirs less ours'}</span>
      <strong>{difference ? <Money {...difference} /> : 'Other currencies'}</strong>
    </div>
  );
}

export function Sides({ rows, ...props }: SidesProps): ReactNode {
  return (
    <div className="sides">
      {Object.entries(SIDES).map(([side, title]) => {
        const own = rows.filter((row) => row.side === side);
        return (
          <div key={side}>
            <div className="spread">
              <h3>{title}</h3>
              {own.length > 1 && (
                <Sums totals={addTotals(own.map(({ currency, amount }) => ({ [currency]: amount })))} />
              )}
            </div>
            <ul>
              {own.slice(0, MOST_SHOWN).map((row) => (
                <RowCard key={row.id} row={row} {...props} />
              ))}
              {own.length > MOST_SHOWN && <li className="lacking">and {own.length - MOST_SHOWN} more</li>}
              {own.length === 0 && <li className="lacking">Nothing on this side</li>}
            </ul>
          </div>
        );
      })}
    </div>
  );
}
