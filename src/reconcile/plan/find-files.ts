import { existsSync, type Stats } from 'node:fs';
import { resolve } from 'node:path';
import { isBusinessDay } from '../../calendar/business-days.js';
import { type CalendarDate, withDate } from '../../calendar/dates.js';
import type { Side } from '../../db/schema/reconcile.js';
import { Refusal } from '../../base/errors.js';
import { isDanglingLink, pathsMatching } from '../../base/glob.js';
import { type FileLocation, stampOf, statOf } from '../../statements/file.js';
import { type FilesSide, type ReconcileJob, SIDES } from '../definition.js';

const MOST_FILES_A_DAY = 1000;
const USUAL_MARKERS = ['.done', '.ok'];
const UPLOADS_IN_PROGRESS = ['.part', '.partial', '.filepart', '.crdownload', '.tmp'];

export interface FoundFile extends FileLocation {
  stamp: string;
  /** Nobody is still writing it. */
  isSettled: boolean;
}

/** What stands in the way of reading a day's files. */
export interface FileProblem {
  side: Side;
  pattern: string;
  state: 'missing' | 'unsettled';
  /** What is wrong. */
  finding: string;
  /** The same, and what to do about it. */
  message: string;
}

export function patternFor(side: FilesSide, date: CalendarDate): string {
  return side.literal ? side.files : withDate(side.files, date);
}

function isSettled(side: FilesSide, path: string, stats: Stats): boolean {
  if (side.marker) return existsSync(path + side.marker);
  // The change time, as a copying tool may set the modification time to the original's.
  return Date.now() - stats.ctimeMs >= side.quietFor || USUAL_MARKERS.some((marker) => existsSync(path + marker));
}

/** A day's files, in name order, and any link among them that leads nowhere. */
async function findFiles(
  root: string,
  side: FilesSide,
  date: CalendarDate,
): Promise<{ files: FoundFile[]; dangling?: string }> {
  const pattern = patternFor(side, date);
  const notStatements = [...USUAL_MARKERS, ...UPLOADS_IN_PROGRESS, ...(side.marker ? [side.marker] : [])];
  const names = side.literal
    ? [pattern]
    : (await pathsMatching(root, pattern)).filter((name) => !notStatements.some((suffix) => name.endsWith(suffix)));
  if (names.length > MOST_FILES_A_DAY) {
    throw new Refusal(
      'missing-file',
      `${pattern} matches over ${MOST_FILES_A_DAY} files; narrow the pattern or join the files`,
    );
  }
  const files: FoundFile[] = [];
  let dangling: string | undefined;
  for (const name of names.sort()) {
    const path = resolve(root, name);
    const stats = await statOf(path);
    if (stats) files.push({ name, path, stamp: stampOf(stats), isSettled: isSettled(side, path, stats) });
    else if (await isDanglingLink(path)) dangling ??= name;
  }
  return { files, dangling };
}

export interface DayFiles {
  files: Record<Side, FoundFile[]>;
  problems: FileProblem[];
  /** The stamp of each file by name. */
  stamps: Record<string, string>;
}

/**
 * What a file must show before it counts as whole: nothing, where a person has named its day; its `marker`, if the side
 * has one; or that, and otherwise that it has been left alone.
 */
export type Proof = 'none' | 'marker' | 'settled';

export async function findDayFiles(job: ReconcileJob, date: CalendarDate, proof: Proof): Promise<DayFiles> {
  const found: DayFiles = { files: { ours: [], theirs: [] }, problems: [], stamps: {} };
  for (const side of SIDES) {
    const source = job[side];
    if ('table' in source) continue;
    const { files, dangling } = await findFiles(job.root, source, date);
    found.files[side] = files;
    for (const { name, stamp } of files) found.stamps[name] = stamp;
    const unsettled =
      proof === 'settled' || (proof === 'marker' && source.marker) ? files.find((file) => !file.isSettled) : undefined;
    const pattern = patternFor(source, date);
    if (dangling) {
      const finding = `${dangling} is a link that leads nowhere`;
      const message = `${finding}; restore its file or remove it, and run ${date} again`;
      found.problems.push({ side, pattern, state: 'missing', finding, message });
    } else if (files.length === 0 && isBusinessDay(job.calendar, date)) {
      const [near] = source.literal
        ? []
        : (await findFiles(job.root, { ...source, files: `${source.files}.*` }, date)).files;
      const path = resolve(job.root, pattern) + (near ? ` (which ${near.name} does not match)` : '');
      const finding = `No file for ${date} at ${path}`;
      const message = `${finding}; put it there and run the day again (a day without payments needs a file with just its header)`;
      found.problems.push({ side, pattern, state: 'missing', finding, message });
    } else if (unsettled) {
      const sign = source.marker ? `has no marker ${unsettled.name}${source.marker}` : 'is still being written';
      found.problems.push({
        side,
        pattern,
        state: 'unsettled',
        finding: `${unsettled.name} ${sign}`,
        message: `${unsettled.name} ${sign}; run ${date} again once it is whole`,
      });
    }
  }
  return found;
}
