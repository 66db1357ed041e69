// How breaks are put to people, on a screen, on a page and in a sheet alike.
import type { BreakKind } from '../db/schema/reconcile.js';
import { formatAmount, negate, sum } from '../money/amount.js';
import type { Break } from '../reconcile/results/breaks.js';
import type { Member } from '../reconcile/results/open-rows.js';

export const BREAK_TITLES: Record<BreakKind, string> = {
  only_ours: 'Only in ours',
  only_theirs: 'Only in theirs',
  amount_differs: 'Amount differs',
  currency_differs: 'Currency differs',
  duplicate: 'Duplicate',
};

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
