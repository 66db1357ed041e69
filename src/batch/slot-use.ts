// How a job's work depends on its slot, which decides what is owed when a slot is missed.
import { type Timetable, timetableOf } from '../calendar/timetable.js';
import type { ChunkStep, StepsJob } from './definition.js';
import type { Slot } from './options.js';

/** Calls the function with a slot that notes whether it is looked at. */
function looksAtSlot(use: (slot: Slot) => unknown): boolean {
  const now = new Date();
  const date = now.toISOString().slice(0, 10);
  let isLookedAt = false;
  const slot = new Proxy<Slot>(
    { key: date, date, from: now, to: now },
    { get: (target, property: keyof Slot) => ((isLookedAt = true), target[property]) },
  );
  try {
    use(slot);
  } catch {
    // The run itself will report that, with a real slot.
  }
  return isLookedAt;
}

/** Whether the step's `where` picks its rows by the slot. */
export function readsWindow({ read }: ChunkStep): boolean {
  return 'table' in read && typeof read.where === 'function' && looksAtSlot(read.where);
}

export function isNamedBySlot(file: string | ((slot: Slot) => string)): boolean {
  return typeof file === 'string' ? file.includes('{date') : looksAtSlot(file);
}

export function readsFileOfSlot({ steps }: StepsJob): boolean {
  return steps.some((step) => step.kind === 'batch' && 'file' in step.read && isNamedBySlot(step.read.file));
}

/** Whether each slot has rows of its own, which no other slot's run would handle. */
export function usesSlot(job: StepsJob): boolean {
  return readsFileOfSlot(job) || job.steps.some((step) => step.kind === 'batch' && readsWindow(step));
}

/** Whether the job has fixed slots, each of which is owed. */
export function followsTimetable(job: StepsJob): boolean {
  return job.schedule ? !job.schedule.after : usesSlot(job);
}

/** The slots that dates name: the schedule's or, if it has no fixed ones, whole days. */
export function timetableOfJob({ schedule, timeZone }: StepsJob): Timetable {
  return timetableOf(schedule?.after ? undefined : schedule, timeZone);
}
