import type { BreakKind } from '../../db/schema/reconcile.js';
import { formatAmount, negate, sum } from '../../money/amount.js';
import type { Break, Match, Member, OpenRow } from '../../reconcile/results.js';
import type { Listing } from '../listing.js';
import { grouped } from '../output.js';

export const BREAK_TITLES: Record<BreakKind, string> = {
  only_ours: 'Only in ours',
  only_theirs: 'Only in theirs',
  amount_differs: 'Amount differs',
  currency_differs: 'Currency differs',
  duplicate: 'Duplicate',
};

function placeOf(member: Member | undefined): string {
  return typeof member === 'object' ? `${member.file}:${member.line}` : (member ?? '');
}

function labelled(member: Member): string {
  return typeof member === 'string' ? `id ${member}` : placeOf(member);
}

function money(row: Pick<OpenRow, 'amount' | 'currency'> | null): string {
  return row ? `${grouped(row.amount)} ${row.currency}` : '';
}

/** Theirs less ours, where that means something. */
function differenceOf({ kind, ours, theirs }: Break): string {
  const currency = (ours ?? theirs)?.currency ?? '';
  return kind === 'currency_differs'
    ? ''
    : formatAmount(sum([theirs?.amount ?? '0', negate(ours?.amount ?? '0')]), currency);
}

function sinceOf({ ours, theirs }: Break): string {
  return [ours, theirs].flatMap((row) => row?.date ?? []).sort()[0] ?? '';
}

export const BREAKS: Listing<Break> = {
  none: 'No open breaks.',
  headings: ['Break', 'Reference', '>Ours', '>Theirs', 'Since', 'Where'],
  row: (item) => [
    BREAK_TITLES[item.kind] + (item.pending ? ' (pending)' : ''),
    item.reference || '(none)',
    money(item.ours),
    money(item.theirs),
    sinceOf(item),
    [item.ours, item.theirs].flatMap((row) => (row ? labelled(row.row) : [])).join(', '),
  ],
  csv: {
    columns:
      'kind pending reference since age_days ours ours_amount ours_currency theirs theirs_amount theirs_currency difference'.split(
        ' ',
      ),
    row: (item) => [
      item.kind,
      String(item.pending),
      item.reference,
      sinceOf(item),
      String(item.age),
      ...[item.ours, item.theirs].flatMap((row) => [placeOf(row?.row), row?.amount ?? '', row?.currency ?? '']),
      differenceOf(item),
    ],
  },
};

export const MATCHES: Listing<Match> = {
  none: 'No matches.',
  headings: ['Matched on', 'Reference', '>Amount', 'Ours', 'Theirs', 'Rule'],
  row: (match) => [
    match.date,
    match.reference,
    money(match),
    match.ours.map(labelled).join(', '),
    match.theirs.map(labelled).join(', '),
    match.rule,
  ],
  csv: {
    columns: ['date', 'reference', 'amount', 'currency', 'ours', 'theirs', 'rule'],
    row: ({ date, reference, amount, currency, ours, theirs, rule }) => [
      date,
      reference,
      amount,
      currency,
      ours.map(placeOf).join(' '),
      theirs.map(placeOf).join(' '),
      rule,
    ],
  },
};
