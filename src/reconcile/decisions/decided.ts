// What a decision came to, as its caller is told.
import type { Action, DecidedRow, Gap } from '../../db/schema/decisions.js';
import { fingerprintOf } from '../../engine/fingerprint.js';
import type { Amount, Totals } from '../../money/amount.js';
import { atStakeIn, halvesAmong } from '../match/allocate.js';
import { bookedBy } from './choose-rows.js';
import type { Decision } from './current.js';

export interface Decided {
  /** 0 for a dry run. */
  id: number;
  action: Action;
  /** A proposal changes nothing until another person approves it. */
  state: 'done' | 'proposed' | 'dry-run';
  /** The business day on which it counts. */
  effective: string;
  rows: DecidedRow[];
  /** How many breaks its rows are, and the money at stake in them, without its sign. */
  count: number;
  sums: Totals;
  /** What it books as a difference or writes off, without its sign. Approval goes by this. */
  booked: Totals;
  /** A fingerprint of its rows, for `expect`. */
  selection: string;
  /** Of a close: the last day, and the gaps that were accepted. */
  through?: string;
  gaps?: Gap[];
}

export function selectionOf(rows: { id: string; amount: Amount }[]): string {
  const withoutZeros = (amount: Amount): Amount => (amount.includes('.') ? amount.replace(/\.?0*$/, '') : amount);
  return fingerprintOf(rows.map(({ id, amount }) => `${id} ${withoutZeros(amount)}`).sort()).slice(0, 12);
}

export function decidedFrom(
  decision: Pick<Decision, 'id' | 'action' | 'effective' | 'rows' | 'terms' | 'value' | 'gaps'>,
): Decided {
  const { id, effective, rows, terms, value, gaps } = decision;
  const action = terms.proposes ?? (decision.action as Action);
  return {
    id,
    action,
    state: id === 0 ? 'dry-run' : terms.proposes ? 'proposed' : 'done',
    effective,
    rows,
    count: rows.length - halvesAmong(rows).pairs.length,
    sums: atStakeIn(rows),
    booked: bookedBy(action, decision),
    selection: selectionOf(rows.map(({ tag, amount }) => ({ id: tag, amount }))),
    ...(action === 'close' && { through: String(value), gaps: gaps ?? [] }),
  };
}
