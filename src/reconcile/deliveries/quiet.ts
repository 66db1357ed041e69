// A file without a marker counts as whole once it has been left alone for a while.
import type { FilesSource } from '../source-settings.js';
import type { NewFile } from './look.js';

/** A person who has just saved a file does not wait long, but somebody else's upload may pause. */
const LONGEST_WAIT_MS = { folder: 2000, server: 15_000 };
/** A server's clock may be off, so its files are always looked at a second time. */
const SECOND_LOOK_MS = 2000;

/** For how long a file must still stay as it is. Undefined if a scheduled run should rather come back later. */
export function quietStillNeeded(source: FilesSource, file: NewFile, scheduled: boolean): number | undefined {
  if (file.isWhole) return 0;
  const quiet = scheduled
    ? source.quietFor
    : Math.min(source.quietFor, LONGEST_WAIT_MS[source.from ? 'server' : 'folder']);
  const left = Math.min(quiet, quiet - (Date.now() - file.changedAt));
  if (scheduled && left > SECOND_LOOK_MS) return undefined;
  return Math.max(0, left, source.from ? Math.min(quiet, SECOND_LOOK_MS) : 0);
}
