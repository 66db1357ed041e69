import type { BreakFilter } from '../reconcile/results/breaks.js';

/** The filter among a command's options. */
export function filterFrom({
  row,
  kind,
  currency,
  search,
  assignee,
  olderThan,
  youngerThan,
  amount,
  min,
  max,
  pending,
}: BreakFilter): BreakFilter {
  return { row, kind, currency, search, assignee, olderThan, youngerThan, amount, min, max, pending };
}

/** `pending` does not count, as it lets more rows through. */
export function narrows({ pending: _, ...filter }: BreakFilter): boolean {
  return Object.values(filter).some((value) => value !== undefined);
}
