// Compares the `where` that a run began with to the one that the job has now. A run that resumes under a wider `where`
// would miss the rows behind its checkpoint, so only changes that can admit no new row are recognised.
import { and, is, or, SQL } from 'drizzle-orm';
import { compileSql } from '../../db/compile-sql.js';
import type { Casing } from '../../db/database.js';
import { shapeOfSql } from './sql-shape.js';

const NO_CONDITION = 'not set';

export function shapeOf(condition: SQL | undefined, casing: Casing | undefined): string {
  return condition ? shapeOfSql(compileSql(condition, casing)) : NO_CONDITION;
}

/** The arguments, if the condition is Drizzle's `and(…)` or `or(…)`, which builds `(`, a list of them, and `)`. */
function argumentsOf(condition: SQL, join: typeof and, casing: Casing | undefined): SQL[] | undefined {
  const [, list] = condition.queryChunks;
  const parts = is(list, SQL) ? list.queryChunks.filter((chunk) => is(chunk, SQL)) : [];
  return shapeOf(join(...parts), casing) === shapeOf(condition, casing) ? parts : undefined;
}

/**
 * The shapes of the conditions that this one is sure to narrow. `and(a, b, c)` narrows itself, `a`, `b`, `c`,
 * `and(a, b)`, `and(b, c)`, and whatever `a`, `b` or `c` narrows.
 */
function narrowedBy(condition: SQL | undefined, casing: Casing | undefined): string[] {
  const parts = condition && argumentsOf(condition, and, casing);
  if (!parts) return [shapeOf(condition, casing)];
  // Drizzle puts no parentheses around an argument, so an OR written as text would reach over its neighbours.
  const isEnclosed = (part: SQL): boolean => !/\bor\b/i.test(shapeOf(part, casing)) || !!argumentsOf(part, or, casing);
  const found: string[] = [];
  for (let start = 0; start < parts.length; start += 1) {
    for (let end = start + 1; end <= parts.length; end += 1) {
      const [kept, added] = [parts.slice(start, end), parts.toSpliced(start, end - start)];
      if (!added.every(isEnclosed)) continue;
      found.push(...(kept.length === 1 ? narrowedBy(kept[0], casing) : [shapeOf(and(...kept), casing)]));
    }
  }
  return found;
}

/** Whether `condition` admits no row that a condition of the shape `before` left out. */
export function narrows(condition: SQL | undefined, before: string, casing: Casing | undefined): boolean {
  return before === NO_CONDITION || narrowedBy(condition, casing).includes(before);
}
