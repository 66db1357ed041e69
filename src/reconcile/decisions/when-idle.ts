// A decision about money changes what the next day starts from, so it is made between runs.
import { setTimeout as delay } from 'node:timers/promises';
import { Failure } from '../../base/errors.js';
import type { CalendarDate } from '../../calendar/dates.js';
import type { Database } from '../../db/database.js';
import { planForManyRows } from '../../db/many-rows.js';
import { transaction, type Transaction } from '../../db/transaction.js';
import { lockJob } from '../../engine/jobs.js';
import { emptyRunIn, unfinishedRuns } from '../../engine/runs.js';
import { firstStaleDay, type PublishedDay, publishedDays } from '../published.js';
import type { Actor } from './signature.js';

const LOOK_EVERY_MS = 250;
/** A run that revises several days is between two of them for no longer than this. */
const BETWEEN_DAYS_MS = 30_000;

export interface Patience {
  /** For how long to wait, in milliseconds. */
  wait: number;
  /** Told once, of the day that is being waited for. */
  onWait?: (date: CalendarDate) => void;
}

export interface Deciding extends Patience {
  actor: Actor;
}

async function dayUnderWay(
  tx: Transaction,
  jobId: number,
  published: PublishedDay[],
): Promise<CalendarDate | undefined> {
  const unfinished = await unfinishedRuns(tx, jobId);
  const running = unfinished.find(({ state }) => state === 'running');
  if (running) return running.key;
  const stale = firstStaleDay(published);
  const isMoving = published.some(({ publishedAt }) => Date.now() - Number(publishedAt) < BETWEEN_DAYS_MS);
  return stale && isMoving && !unfinished.some(({ key }) => key === stale.date) ? stale.date : undefined;
}

/** What a run that failed halfway has stored started from what is about to change. It stays on record as failed. */
async function emptyFailedRuns(tx: Transaction, jobId: number): Promise<void> {
  for (const { id, state } of await unfinishedRuns(tx, jobId)) if (state === 'failed') await emptyRunIn(tx, id, state);
}

/** Does some work in one transaction, in which no day of these jobs is being run and nobody else decides. It gets each job's published days. */
export async function whenIdle<Result>(
  db: Database,
  jobIds: number[],
  { wait, onWait }: Patience,
  work: (tx: Transaction, published: Map<number, PublishedDay[]>) => Promise<Result>,
): Promise<Result> {
  const until = Date.now() + wait;
  for (let looks = 0; ; looks += 1) {
    const outcome = await transaction(db, async (tx): Promise<{ busyWith: CalendarDate } | { result: Result }> => {
      const published = new Map<number, PublishedDay[]>();
      for (const jobId of jobIds.toSorted((one, other) => one - other)) {
        await lockJob(tx, jobId);
        const own = await publishedDays(tx, jobId);
        published.set(jobId, own);
        const busyWith = await dayUnderWay(tx, jobId, own);
        if (busyWith) return { busyWith };
      }
      for (const jobId of jobIds) await emptyFailedRuns(tx, jobId);
      await planForManyRows(tx);
      return { result: await work(tx, published) };
    });
    if ('result' in outcome) return outcome.result;
    if (Date.now() >= until)
      throw new Failure(
        'blocked',
        `${outcome.busyWith} is being reconciled; try again when that run has finished or been cancelled`,
      );
    if (looks === 0) onWait?.(outcome.busyWith);
    await delay(LOOK_EVERY_MS);
  }
}
