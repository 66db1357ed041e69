// What a rule that takes one line at a time makes of it.
import { LineEvidence } from '../evidence/line-evidence.js';
import type { Item } from '../evidence/our-rows.js';

export type LineOutcome =
  /** The line settles these rows or, as a `part`, some of the one. Of two lines that want one row, the lower `rank` gets it. */
  | { is: 'match'; rows: Item[]; rank: number; isPart?: true }
  /** It has several fits, or else something speaks against the likeliest. No weaker rule guesses at such a line. */
  | { is: 'tie' | 'doubt'; offers: Item[][] }
  | { is: 'nothing' };

export type LineRule = (evidence: LineEvidence) => LineOutcome;
