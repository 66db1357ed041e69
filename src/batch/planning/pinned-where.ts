// The `where` that a step goes by. One that is a function may read the clock, and a cut-off that moved on during a run
// would leave rows out. So a step keeps the times that the function gave when the step was planned. In any other `where`,
// a changed time is an edit like any other.
import type { SQL } from 'drizzle-orm';
import type { Casing } from '../../db/database.js';
import type { TableReading } from '../definition.js';
import type { Slot } from '../options.js';
import { type Narrowed, narrowedBy, shapeOf, withAnyTimes, withoutTimes } from './where-shape.js';
import { timesIn, withTimes } from './where-times.js';

/** A `where` as it was when its step was planned. */
export interface PinnedWhere {
  shape: string;
  times: string[];
}

function configuredWhere({ where }: TableReading, slot: Slot): SQL | undefined {
  return typeof where === 'function' ? where(slot) : where;
}

/** Undefined if it has no times. */
export function pinWhere(where: SQL | undefined, casing: Casing | undefined): PinnedWhere | undefined {
  const times = timesIn(where, casing);
  return times.length ? { shape: shapeOf(where, casing), times } : undefined;
}

/** Finds an earlier condition within the present one. Of two that differ only in their times, either could be meant. */
function findEarlier(where: SQL | undefined, shape: string, casing: Casing | undefined): Narrowed | undefined {
  const [first, ...others] = narrowedBy(where, casing).filter((now) => withoutTimes(now.shape) === withoutTimes(shape));
  return others.length > 0 && shape !== withoutTimes(shape) ? undefined : first;
}

/** Whether the step's `where` admits no row that the `where` of the shape `before` left out. */
export function narrows(read: TableReading, slot: Slot, before: string, casing: Casing | undefined): boolean {
  const where = configuredWhere(read, slot);
  if (before === shapeOf(undefined, casing)) return true;
  if (typeof read.where === 'function') return findEarlier(where, before, casing) !== undefined;
  return narrowedBy(where, casing).some(({ shape }) => shape === before);
}

/** The shape for a run's plan. That of a function leaves out its times, or it would differ at each call. */
export function shapeToPin(read: TableReading, slot: Slot, casing: Casing | undefined): string {
  const shape = shapeOf(configuredWhere(read, slot), casing);
  return typeof read.where === 'function' ? withAnyTimes(shape) : shape;
}

/** The present `where`, with the pinned times. A condition that has been added since has its own. */
export function whereOfStep(
  read: TableReading,
  slot: Slot,
  pinned: PinnedWhere | undefined,
  casing: Casing | undefined,
): SQL | undefined {
  const where = configuredWhere(read, slot);
  const found = typeof read.where === 'function' && pinned && findEarlier(where, pinned.shape, casing);
  if (!where || !found) return where;
  const times = timesIn(where, casing).toSpliced(found.timesAhead, pinned.times.length, ...pinned.times);
  return withTimes(where, times, casing);
}
