// Money, dates and states, written the same way everywhere.
import type { ReactNode } from 'react';
import { grouped } from '../../src/base/wording.js';
import { type Amount, formatAmount, isZero, type Totals } from '../../src/money/amount.js';

const DAY = new Intl.DateTimeFormat('en-GB', { dateStyle: 'medium', timeZone: 'UTC' });
const SHORT_DAY = new Intl.DateTimeFormat('en-GB', { day: 'numeric', month: 'short', timeZone: 'UTC' });
const MONTH = new Intl.DateTimeFormat('en-GB', { month: 'long', year: 'numeric', timeZone: 'UTC' });
const INSTANT = new Intl.DateTimeFormat('en-GB', { dateStyle: 'medium', timeStyle: 'short' });

export const dayOf = (date: string): string => DAY.format(new Date(date));
export const shortDayOf = (date: string): string => SHORT_DAY.format(new Date(date));
export const monthOf = (month: string): string => MONTH.format(new Date(`${month}-01`));
export const daysOf = (from: string, to: string): string => DAY.formatRange(new Date(from), new Date(to));
export const READERS_ZONE = INSTANT.resolvedOptions().timeZone;
/** In the reader's own time zone. */
export const timeOf = (instant: string): string => INSTANT.format(new Date(instant));

export const figureOf = (amount: Amount, currency: string): string =>
  grouped(formatAmount(amount, currency)).replace('-', isZero(amount) ? '' : '−');

export function inWords(totals: Totals): string {
  return Object.entries(totals)
    .map(([currency, amount]) => `${figureOf(amount, currency)} ${currency}`)
    .join(', ');
}

export function Money({ amount, currency }: { amount: Amount; currency: string }): ReactNode {
  return (
    <span className="money">
      {figureOf(amount, currency)} <small>{currency}</small>
    </span>
  );
}

/** Currencies are never added up. */
export function Sums({ totals }: { totals: Totals }): ReactNode {
  const all = Object.entries(totals);
  if (all.length === 0) return <span className="quiet">–</span>;
  return (
    <span className="sums">
      {all.map(([currency, amount]) => (
        <Money key={currency} amount={amount} currency={currency} />
      ))}
    </span>
  );
}

export type Tone = 'good' | 'warn' | 'bad' | 'info' | 'plain';

export function Badge({ tone = 'plain', children }: { tone?: Tone; children: ReactNode }): ReactNode {
  return <span className={`badge ${tone}`}>{children}</span>;
}

const VERDICTS = {
  reconciled: ['good', 'Reconciled'],
  breaks: ['warn', 'Open breaks'],
  incomplete: ['bad', 'Incomplete'],
} as const;

export function VerdictBadge({ state }: { state: keyof typeof VERDICTS }): ReactNode {
  return <Badge tone={VERDICTS[state][0]}>{VERDICTS[state][1]}</Badge>;
}

export function Figure({ label, children }: { label: string; children: ReactNode }): ReactNode {
  return (
    <div>
      <dt>{label}</dt>
      <dd>{children}</dd>
    </div>
  );
}
