import { sql } from 'drizzle-orm';
import type { Queryable } from './database.js';

/**
 * The planner cannot see into arrays, so it takes a million packed rows for a few hundred, and would loop or sort where
 * it should hash. Ruling those out inflates its costs, which must not then set off the compiler.
 */
export const PLAN_FOR_MANY_ROWS = [
  'enable_nestloop = off',
  'enable_mergejoin = off',
  'enable_sort = off',
  'jit = off',
  "work_mem = '64MB'",
]
  .map((setting) => `set local ${setting}`)
  .join('; ');

export async function planForManyRows(tx: Queryable): Promise<void> {
  await tx.execute(sql.raw(PLAN_FOR_MANY_ROWS));
}
