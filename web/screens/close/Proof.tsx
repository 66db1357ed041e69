// From the books, by each reconciling item, to the statements.
import type { ReactNode } from 'react';
import { isZero, negate } from '../../../src/money/amount.js';
import { BOOKED_AS } from '../../parts/decisions.js';
import { Money } from '../../parts/figures.js';
import { Table } from '../../parts/Screen.js';
import type { Period } from './period.js';

const ADJUSTMENTS: Record<string, string> = {
  ...BOOKED_AS,
  conversion: 'Currency conversion',
  deducted: 'Fees taken from lines',
  ignored: 'Lines that are left out',
};

export function Proof({ proof }: { proof: Period['proof'][number] }): ReactNode {
  const { currency, books, openOurs, openTheirs, adjustedBy, statement, unexplained, accounts } = proof;
  const money = (amount: string | null): ReactNode => (
    <td className="number">{amount === null ? 'not stated' : <Money amount={amount} currency={currency} />}</td>
  );
  const line = (title: string, amount: string, className?: string): ReactNode => (
    <tr key={title} className={className}>
      <th scope="row">{title}</th>
      {money(amount)}
    </tr>
  );
  return (
    <>
      <table className="proof" aria-label={`The proof in ${currency}`}>
        <tbody>
          {line('Balance in the books', books, 'total')}
          {line('Open on our side', negate(openOurs))}
          {line('Open on their side', openTheirs)}
          {adjustedBy.map(({ kind, amount }) => line(ADJUSTMENTS[kind] ?? kind, amount))}
          {line('Unexplained', unexplained, isZero(unexplained) ? 'good' : 'bad')}
          {line('Balance on the statements', statement, 'total')}
        </tbody>
      </table>
      <Table
        label={`The accounts in ${currency}`}
        headings={['Account', '>Opening', '>Lines', '>Statement', '>Unexplained']}
      >
        {accounts.map((one) => (
          <tr key={one.source + one.account}>
            <td>{one.account || one.source}</td>
            {money(one.opening)}
            {money(one.lines)}
            {money(one.statement)}
            {money(one.unexplained)}
          </tr>
        ))}
      </Table>
    </>
  );
}
