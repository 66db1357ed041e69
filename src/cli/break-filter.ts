import type { BreakFilter } from '../reconcile/breaks.js';

/** The filter among a command's options. */
export function filterFrom({
  kind,
  currency,
  search,
  assignee,
  olderThan,
  min,
  max,
  pending,
}: BreakFilter): BreakFilter {
  return { kind, currency, search, assignee, olderThan, min, max, pending };
}
