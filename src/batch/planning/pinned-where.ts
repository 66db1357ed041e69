// The `where` that a step of a run goes by: the job's present one, with the times that the run began with.
import type { SQL } from 'drizzle-orm';
import type { Casing } from '../../db/database.js';
import type { TableReading } from '../definition.js';
import type { Slot } from '../options.js';
import { findNarrowed, timesIn, withTimes } from './where-shape.js';

/** What a run's plan holds of a step's `where`. */
export interface PinnedWhere {
  /** See `shapeOf`. */
  'read.where'?: string;
  /** See `timesIn`. Without them, the step takes the present ones. */
  times?: string[];
}

export function configuredWhere({ where }: TableReading, slot: Slot): SQL | undefined {
  return typeof where === 'function' ? where(slot) : where;
}

/** The times for a condition. Those of the part that was pinned are kept, and only an added condition has its own. */
export function timesFor(where: SQL | undefined, pinned: PinnedWhere | undefined, casing?: Casing): string[] {
  const own = timesIn(where, casing);
  const { 'read.where': shape, times = [] } = pinned ?? {};
  const found = shape === undefined ? undefined : findNarrowed(where, shape, casing);
  return found ? own.toSpliced(found.timesAhead, times.length, ...times) : own;
}

export function whereOfRun(
  read: TableReading,
  slot: Slot,
  pinned: PinnedWhere | undefined,
  casing?: Casing,
): SQL | undefined {
  const where = configuredWhere(read, slot);
  return where && pinned?.times?.length ? withTimes(where, timesFor(where, pinned, casing), casing) : where;
}
