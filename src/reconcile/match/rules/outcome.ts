// What a rule that takes one line at a time makes of it.
import { LineEvidence } from '../evidence/line-evidence.js';
import type { Item } from '../evidence/our-rows.js';

/** The order in which lines get a row that several of them want. */
export const RANK = { fromItsCustomer: 0, exact: 1, instalments: 2, short: 3, mistyped: 4, part: 5, unnamed: 6 };

/** The line settles these rows or, as a part, some of the one. */
export interface Fit {
  rows: Item[];
  rank: number;
  /** It is no evidence of whose account the line came from. */
  isGuessed?: boolean;
}

export type LineOutcome = (
  | ({ is: 'match' } & Fit)
  /** It is for one of these, so weaker rules leave both the line and them alone. */
  | { is: 'tie'; offers: Item[][] }
  /** Something speaks against the likeliest. `amount-and-date` does not guess at such a line. */
  | { is: 'doubt'; offers: Item[][] }
  | { is: 'nothing' }
) & {
  /** It names just this row, and is less. Lines like that settle it if they add up to it, whatever else they fit. */
  instalmentOf?: Item;
};

export type LineRule = (evidence: LineEvidence) => LineOutcome;
