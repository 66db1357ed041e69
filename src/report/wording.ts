// How breaks and figures are put to people, on a screen, on a page and in a sheet alike.
import type { BreakKind } from '../db/schema/reconcile.js';
import { formatAmount, negate, sum } from '../money/amount.js';
import type { Break, Member } from '../reconcile/breaks.js';

export const BREAK_TITLES: Record<BreakKind, string> = {
  only_ours: 'Only in ours',
  only_theirs: 'Only in theirs',
  amount_differs: 'Amount differs',
  currency_differs: 'Currency differs',
  duplicate: 'Duplicate',
};

/** Groups the thousands of a count or an exact amount. */
export function grouped(value: number | string): string {
  return String(value).replace(/^-?\d+/, (whole) => whole.replace(/\B(?=(?:\d{3})+$)/g, ','));
}

export function plural(count: number, noun: string, nouns = `${noun}s`): string {
  return `${grouped(count)} ${count === 1 ? noun : nouns}`;
}

export function titleOf({ kind, pending, cancelled }: Break): string {
  return cancelled ? 'Paid, but cancelled' : BREAK_TITLES[kind] + (pending ? ' (pending)' : '');
}

export function placeOf(member: Member | undefined): string {
  return typeof member === 'object' ? `${member.file}:${member.line}` : (member ?? '');
}

export function labelled(member: Member): string {
  return typeof member === 'string' ? `id ${member}` : placeOf(member);
}

export function whereOf({ ours, theirs }: Break): string {
  return [ours, theirs].flatMap((row) => (row ? labelled(row.row) : [])).join(', ');
}

/** Theirs less ours, where that means something. */
export function differenceOf({ kind, ours, theirs }: Break): string {
  const currency = (ours ?? theirs)?.currency ?? '';
  return kind === 'currency_differs'
    ? ''
    : formatAmount(sum([theirs?.amount ?? '0', negate(ours?.amount ?? '0')]), currency);
}

export function sinceOf({ ours, theirs }: Break): string {
  return [ours, theirs].flatMap((row) => row?.date ?? []).sort()[0] ?? '';
}

export function textOf({ ours, theirs }: Break): string {
  return [theirs?.kind && `(${theirs.kind})`, ours?.text, theirs?.text].filter(Boolean).join(' ');
}

/** A break as a row of a spreadsheet. */
export const BREAK_SHEET = {
  columns:
    'kind pending reference since age_days ours ours_amount ours_currency theirs theirs_amount theirs_currency difference id cancelled text assignee notes'.split(
      ' ',
    ),
  row: (item: Break): string[] => [
    ...[item.kind, String(item.pending), item.reference, sinceOf(item), String(item.age)],
    ...[item.ours, item.theirs].flatMap((row) => [placeOf(row?.row), row?.amount ?? '', row?.currency ?? '']),
    ...[
      differenceOf(item),
      item.id,
      String(item.cancelled),
      textOf(item),
      item.assignee ?? '',
      item.notes.map(({ text }) => text).join(' | '),
    ],
  ],
};
