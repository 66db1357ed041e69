// Compares the `where` that a run began with to the one that the job has now. A run that resumes under a wider `where`
// would miss the rows behind its checkpoint, so only changes that can admit no new row are recognised.
import { and, is, SQL } from 'drizzle-orm';
import { compileSql } from '../../db/compile-sql.js';
import type { Casing } from '../../db/database.js';
import { shapeOfSql } from './sql-shape.js';

const NO_CONDITION = 'not set';
const OR = /\bor\b/i;
const QUOTED = /'[^']*'|"[^"]*"/g;
const INNERMOST_PARENTHESES = /\([^()]*\)/;
/** A comment, a dollar quote or an escape, within which a parenthesis or a quote may not count. */
const HIDES_PARENTHESES = /--|\/\*|[$\\]/;

export function shapeOf(condition: SQL | undefined, casing: Casing | undefined): string {
  return condition ? shapeOfSql(compileSql(condition, casing)) : NO_CONDITION;
}

/** The arguments, if the condition is Drizzle's `and(…)`, which builds `(`, a list of them, and `)`. */
function argumentsOf(condition: SQL, casing: Casing | undefined): SQL[] | undefined {
  const [, list] = condition.queryChunks;
  const parts = is(list, SQL) ? list.queryChunks.filter((chunk) => is(chunk, SQL)) : [];
  // Anything else may have the same layout, so the parts must build the same condition again.
  return shapeOf(and(...parts), casing) === shapeOf(condition, casing) ? parts : undefined;
}

/** Drizzle puts no parentheses around an argument of `and(…)`, so an OR outside any would reach over its neighbours. */
function mayHaveLooseOr(shape: string): boolean {
  if (!OR.test(shape)) return false;
  if (HIDES_PARENTHESES.test(shape)) return true;
  let outermost = shape.replace(QUOTED, ' ');
  while (INNERMOST_PARENTHESES.test(outermost)) outermost = outermost.replace(INNERMOST_PARENTHESES, ' ');
  return OR.test(outermost);
}

/**
 * The shapes of the conditions that this one is sure to narrow. `and(a, b, c)` narrows itself, `a`, `b`, `c`,
 * `and(a, b)`, `and(b, c)`, and whatever `a`, `b` or `c` narrows.
 */
function narrowedBy(condition: SQL | undefined, casing: Casing | undefined): string[] {
  const parts = condition && argumentsOf(condition, casing);
  if (!parts) return [shapeOf(condition, casing)];
  const found: string[] = [];
  for (let start = 0; start < parts.length; start += 1) {
    for (let end = start + 1; end <= parts.length; end += 1) {
      const [kept, added] = [parts.slice(start, end), parts.toSpliced(start, end - start)];
      if (added.some((part) => mayHaveLooseOr(shapeOf(part, casing)))) continue;
      found.push(...(kept.length === 1 ? narrowedBy(kept[0], casing) : [shapeOf(and(...kept), casing)]));
    }
  }
  return found;
}

/** Whether `condition` admits no row that a condition of the shape `before` left out. */
export function narrows(condition: SQL | undefined, before: string, casing: Casing | undefined): boolean {
  return before === NO_CONDITION || narrowedBy(condition, casing).includes(before);
}
