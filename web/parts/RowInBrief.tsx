import type { ReactNode } from 'react';
import { dayOf, Money } from './figures.js';

interface InBrief {
  reference: string;
  date: string;
  amount: string;
  currency: string;
  party?: string | null;
  text?: string | null;
}

export function RowInBrief({ row }: { row: InBrief }): ReactNode {
  const { reference, party, text, date } = row;
  return (
    <div className="in-brief">
      <div>
        <div>{[reference, party].filter(Boolean).join(' · ') || '(no reference)'}</div>
        <small>{[dayOf(date), text].filter(Boolean).join(' · ')}</small>
      </div>
      <Money {...row} />
    </div>
  );
}
