import { and, eq, inArray } from 'drizzle-orm';
import { daySources, type Side, sources } from '../../db/schema/reconcile.js';
import { type Slice, workThrough } from '../../engine/chunks.js';
import { waitForWriters } from '../../engine/open-writers.js';
import { getRun } from '../../engine/runs.js';
import { Refusal } from '../../base/errors.js';
import { copyTable } from './copy-table.js';
import { readingOf } from '../day.js';
import { type ReconcileJob, SIDES } from '../definition.js';
import { plainWindow } from '../plan/day-window.js';
import { type Source, sourcesOf } from '../published.js';
import { refuseOverlap } from './refuse-overlap.js';
import { storeFile } from './store-file.js';

async function readSource(slice: Slice, job: ReconcileJob, source: Source): Promise<boolean> {
  const lane = readingOf(source);
  const side = job[source.side];
  const { file } = source;
  if ('table' in side && !file) {
    const end = new Date((source.window ?? plainWindow({ job }, source.side, source.date)).to);
    // A day that is not over is provisional, and is copied again.
    if (end <= new Date())
      await waitForWriters(slice, end, { waitMs: job.waitForWriters, setting: `jobs.${job.name}` });
    return workThrough(slice, lane, copyTable(job, side, source));
  }
  if ('files' in side && file)
    return storeFile(slice, lane, {
      root: job.root,
      source: { ...source, file },
      options: side,
      needsReferences: job.rules.every(({ by }) => by === 'reference'),
    });
  throw new Refusal(
    'plan-changed',
    `jobs.${job.name}.${source.side} changed between a table and files during the run; run the day with --again`,
  );
}

async function readDate(slice: Slice, job: ReconcileJob, runId: number, ofDate: Source[]): Promise<boolean> {
  const unread = ofDate.filter((source) => source.totals === null);
  for (const source of unread) {
    if (!(await readSource(slice, job, source))) return false;
    if (source !== unread.at(-1) && slice.isOver()) return false;
  }
  // Files that were all stored by an earlier revision have passed this check together.
  if (ofDate.some((source) => source.runId === runId)) await refuseOverlap(slice, job.root, runId, ofDate);
  return true;
}

async function readSide(slice: Slice, job: ReconcileJob, runId: number, side: Side): Promise<boolean> {
  const { db } = slice;
  const { key: ownDate } = await getRun(db, runId);
  const all = [...(await sourcesOf(db, runId)), ...(await sourcesOf(db, runId, true))].filter(
    (source) => source.side === side,
  );
  for (const { date, corrects } of new Map(
    all.map((source) => [`${source.date} ${source.corrects}`, source]),
  ).values()) {
    const ofDate = all.filter((source) => source.date === date && source.corrects === corrects);
    try {
      if (!(await readDate(slice, job, runId, ofDate))) return false;
    } catch (error) {
      // The other side's refusal, which has stopped this one.
      slice.signal.throwIfAborted();
      if (!(error instanceof Refusal) || date === ownDate || corrects || 'table' in job[side]) throw error;
      // A bad file of an earlier, unreconciled day must not hold this one up. It counts as lacking.
      const ids = ofDate.map(({ id }) => id);
      await db.delete(daySources).where(and(eq(daySources.runId, runId), inArray(daySources.sourceId, ids)));
      await db.delete(sources).where(and(eq(sources.runId, runId), inArray(sources.id, ids)));
    }
  }
  return true;
}

/** Stores whatever the run has not stored yet, both sides at once, and returns whether that is all of it. */
export async function readSides(slice: Slice, job: ReconcileJob, runId: number): Promise<boolean> {
  const failing = new AbortController();
  const tablesBeingCopied = new Set(SIDES.filter((side) => 'table' in job[side]));
  const reading = SIDES.map((side) => {
    // A copy cannot be cut short, so the other side may as well go on for as long as it lasts.
    const isOver = (): boolean => slice.isOver() && [...tablesBeingCopied].every((one) => one === side);
    return readSide({ ...slice, isOver, signal: AbortSignal.any([slice.signal, failing.signal]) }, job, runId, side)
      .catch((error: unknown) => failing.abort(error))
      .finally(() => tablesBeingCopied.delete(side));
  });
  const ended = await Promise.all(reading);
  failing.signal.throwIfAborted();
  return ended.every(Boolean);
}
