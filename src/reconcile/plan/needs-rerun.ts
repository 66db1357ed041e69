import { isDeepStrictEqual } from 'node:util';
import type { Run } from '../../engine/runs.js';
import type { DayFiles } from './find-files.js';
import type { DayParams } from './open-day.js';

/** How far back a run looks for files that came late or were corrected. */
export const LOOK_BACK_DAYS = 31;

/** Whether running a day again could come out differently from its last run. */
export function needsRerun({ state, params }: Pick<Run, 'state' | 'params'>, found: DayFiles): boolean {
  if (found.problems.length) return false;
  const { stamps } = params as DayParams;
  if (state === 'failed' || state === 'running') return true;
  // A file that has been archived is no correction. Taking a file out of a published day is left to a person.
  if (state === 'finished' && Object.keys(stamps).some((name) => !(name in found.stamps))) return false;
  return !isDeepStrictEqual(stamps, found.stamps);
}
