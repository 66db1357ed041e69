import { isZero } from '../money/amount.js';
import { grouped, plural } from '../base/wording.js';
import { describeGap } from '../reconcile/coverage/gaps.js';
import type { Report } from './facts.js';

const MOST_GAPS_TOLD = 10;

export interface Verdict {
  isClean: boolean;
  headline: string;
  /** Why the figures may be incomplete. */
  doubts: string[];
  /** The doubts, and whatever else a reader should know. */
  remarks: string[];
}

export function periodOf({ from, to }: Report): string {
  return from === to ? from : `${from} to ${to}`;
}

export function verdictOn(report: Report): Verdict {
  const { breaks, pending, rejected, missingFiles, lapsedDecisions, absorbed, rollForward, asOf, to } = report;
  const isExplained = rollForward.every(({ unexplained }) => unexplained.rows === 0 && isZero(unexplained.amount));
  const told = report.gaps;
  const doubts = [
    !isExplained && 'The roll-forward does not add up.',
    ...told.slice(0, MOST_GAPS_TOLD).map((gap) => `${describeGap(gap)}.`),
    told.length > MOST_GAPS_TOLD && `There are ${plural(told.length - MOST_GAPS_TOLD, 'more gap')}.`,
    missingFiles.length > 0 &&
      `${plural(missingFiles.length, 'file is', 'files are')} still missing, the latest being ${missingFiles.at(-1)?.path}.`,
    rejected > 0 && `${plural(rejected, 'unreadable line is', 'unreadable lines are')} in none of these figures.`,
    lapsedDecisions.length > 0 && `The rows of decision ${lapsedDecisions.join(', ')} have changed since it was made.`,
  ].filter((doubt) => doubt !== false);
  const differences = Object.entries(absorbed).map(([currency, amount]) => `${grouped(amount)} ${currency}`);
  const state = breaks.length
    ? plural(breaks.length, 'open break')
    : doubts.length
      ? 'No open breaks, but incomplete'
      : 'Reconciled, with no open breaks';
  return {
    isClean: breaks.length + doubts.length === 0,
    headline: asOf === to ? state : `${state} as of ${asOf}`,
    doubts,
    remarks: [
      ...doubts,
      ...(isExplained ? ['Every row is accounted for.'] : []),
      ...(pending ? [`${plural(pending, 'row is', 'rows are')} still in transit.`] : []),
      ...(report.ignored ? [`${plural(report.ignored, 'line is', 'lines are')} left out for their kind.`] : []),
      ...(differences.length ? [`Matches absorbed differences of ${differences.join(', ')}.`] : []),
      ...(report.isClosed ? ['This period is closed.'] : []),
    ],
  };
}
