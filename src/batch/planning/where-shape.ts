// Compares the `where` that a run began with to the one that the job has now. A run that resumes under a wider `where`
// would miss the rows behind its checkpoint, so only changes that can admit no new row are recognised.
import { and, is, or, SQL } from 'drizzle-orm';
import type { Casing } from '../../db/database.js';
import { shapeOf } from '../../db/sql-shape.js';

/** The arguments, if the condition is Drizzle's `and(…)` or `or(…)`, which builds `(`, a list of them, and `)`. */
function argumentsOf(condition: SQL, join: typeof and, casing: Casing | undefined): SQL[] | undefined {
  const [, list] = condition.queryChunks;
  const parts = is(list, SQL) ? list.queryChunks.filter((chunk) => is(chunk, SQL)) : [];
  return shapeOf(join(...parts), casing) === shapeOf(condition, casing) ? parts : undefined;
}

/**
 * The shapes of the conditions that this one is sure to narrow. `and(a, b, c)` narrows `a`, `b`, `c`, `and(a, b)`,
 * `and(b, c)`, and no `where` at all.
 */
export function shapesNarrowedBy(condition: SQL | undefined, casing: Casing | undefined): string[] {
  const parts = condition ? (argumentsOf(condition, and, casing) ?? [condition]) : [];
  // Drizzle puts no parentheses around an argument, so an OR written as text would reach over its neighbours.
  const isEnclosed = (part: SQL): boolean => !/\bor\b/i.test(shapeOf(part, casing)) || !!argumentsOf(part, or, casing);
  const wider: (SQL | undefined)[] = [undefined];
  for (let start = 0; start < parts.length; start += 1) {
    for (let end = start + 1; end <= parts.length; end += 1) {
      const added = [...parts.slice(0, start), ...parts.slice(end)];
      if (added.every(isEnclosed)) wider.push(and(...parts.slice(start, end)));
    }
  }
  return wider.map((condition) => shapeOf(condition, casing));
}
