import { ChevronLeft, ChevronRight } from 'lucide-react';
import type { ReactNode } from 'react';
import { Button } from 'react-aria-components';
import { useParams } from '../app/context.js';
import { monthOf } from './figures.js';

/** The month that the address names, or else that of a date. */
export function useMonth(usualDate: string): string {
  const [{ month = '' }] = useParams();
  return /^\d{4}-(?:0[1-9]|1[0-2])$/.test(month) ? month : usualDate.slice(0, 7);
}

function monthsOn(month: string, step: number): string {
  const first = new Date(`${month}-01`);
  first.setUTCMonth(first.getUTCMonth() + step);
  return first.toISOString().slice(0, 7);
}

/** `from` and `to` are dates that bound the choice. */
export function MonthSteps({ month, from, to }: { month: string; from: string; to: string }): ReactNode {
  const [, setParams] = useParams();
  const step = (by: number) => () => setParams({ month: monthsOn(month, by) });
  return (
    <div className="row month-steps">
      <Button
        className="button icon"
        aria-label="The month before"
        isDisabled={month <= from.slice(0, 7)}
        onPress={step(-1)}
      >
        <ChevronLeft aria-hidden />
      </Button>
      <strong aria-live="polite">{monthOf(month)}</strong>
      <Button
        className="button icon"
        aria-label="The month after"
        isDisabled={month >= to.slice(0, 7)}
        onPress={step(1)}
      >
        <ChevronRight aria-hidden />
      </Button>
    </div>
  );
}
