import { makeDecision } from '../../service/results.js';
import type { Action } from '../../db/schema/reconcile.js';
import { formatAmount } from '../../money/amount.js';
import type { BreakFilter } from '../../reconcile/results/breaks.js';
import { grouped, plural } from '../../base/wording.js';
import { filterFrom, narrows } from '../break-filter.js';
import { appWith, sessionFor } from '../connect.js';
import type { Outcome } from '../exit-codes.js';
import type { CommonOptions, Invocation } from '../invocation.js';
import { printJson, printParagraphs, table } from '../output.js';

const MOST_SHOWN = 20;
const DONE: Record<Action, string> = {
  assign: 'assigned',
  note: 'noted',
  match: 'matched',
  unmatch: 'unmatched',
  'write-off': 'written off',
  reopen: 'reopened',
  close: 'closed',
};

type Options = CommonOptions &
  BreakFilter & { by?: string; reason?: string; to?: string; through?: string; all?: boolean };

export async function decide(
  invocation: Invocation,
  action: Action,
  job: string,
  rows: string[],
  options: Options,
): Promise<Outcome> {
  const { by, reason, to, through } = options;
  const filter = filterFrom(options);
  const isInBulk = options.all ?? narrows(filter);
  const session = await sessionFor(invocation, await appWith(job, options));
  const decided = await makeDecision(session, job, action, {
    by,
    reason,
    to,
    through,
    rows,
    filter: isInBulk ? filter : undefined,
  });

  const what = through
    ? `the days up to ${through} are closed`
    : `${plural(decided.rows.length, 'row')} ${DONE[action]}, counting on ${decided.effective}`;
  const shown = decided.rows
    .slice(0, MOST_SHOWN)
    .map(({ tag, side, date, reference, amount, currency }) => [
      tag,
      side,
      date,
      reference,
      `${grouped(formatAmount(amount, currency))} ${currency}`,
    ]);
  await (options.json
    ? printJson(decided)
    : printParagraphs([
        `Decision ${decided.id}: ${what}.`,
        table(['Id', 'Side', 'Day', 'Reference', '>Amount'], shown),
      ]));
  return {};
}
