import { setTimeout as delay } from 'node:timers/promises';
import { eq, sql } from 'drizzle-orm';
import { rowsOf } from '../db/database.js';
import { runs } from '../db/schema/runs.js';
import type { Slice } from '../engine/chunks.js';
import { sendEffects } from '../engine/effects.js';
import { Superseded } from '../engine/fence.js';
import { getRun } from '../engine/runs.js';
import { settleAll } from '../base/settle-all.js';
import { checkRowsVisible } from './check.js';
import { isDue, msUntilDeadline } from './conditions.js';
import type { Expiry } from './expire-rows.js';
import { isNotBackingOff } from './failing-rows.js';
import type { ExpireContext } from './outbox.js';
import { sweep } from './sweep.js';

/** Rows that are due within this get a workflow. Those further off cost Temporal nothing. */
export const LOOK_AHEAD_MS = 30_000;
/** With more rows than this in the look-ahead, a workflow each could not keep up, and they expire in chunks. */
const MOST_WORKFLOWS = 50;
const LOOK_EVERY_MS = 700;
const SHORTEST_PAUSE_MS = 100;
/** How long a row that has a workflow is left to it. */
const GRACE_MS = 300;
/** Without a good index a look is slow, and must not take more than this share of a connection's time. */
const MOST_TIME_LOOKING = 0.1;
const WATCH_FOR_MS = 120_000;

export interface Watcher {
  /** Starts the row's workflow, or wakes the one that it has. */
  track: (id: string) => void;
  onExpired: (expiry: Expiry) => void;
  onEffectFault: (error: unknown) => void;
}

/** Sends the job's queued effects, and returns whether none is left. */
export async function sendQueuedEffects(
  slice: Slice,
  { job, outbox }: ExpireContext,
  toTheLast: boolean,
): Promise<boolean> {
  const { effect, effectConcurrency: concurrency } = job;
  if (!effect) return true;
  const sender = {
    send: (row, given) => effect(row as Record<string, unknown>, given),
    concurrency,
    allowSetAside: async () => undefined,
  } satisfies Parameters<typeof sendEffects>[1];
  return sendEffects(slice, sender, outbox.checkpointId, toTheLast);
}

async function watchDeadlines(slice: Slice, context: ExpireContext, { track, onExpired }: Watcher): Promise<void> {
  const { db, job, outbox } = context;
  let tracked = new Set<string>();
  while (!slice.isOver()) {
    await checkRowsVisible(db, job);
    const start = performance.now();
    const soon = await rowsOf<{ id: string; until: number }>(
      db,
      sql`select ${job.id}::text as id, ${msUntilDeadline(job)} as until from ${job.table}
          where ${isDue(job, LOOK_AHEAD_MS)} and ${isNotBackingOff(context)} order by ${job.deadline} limit ${MOST_WORKFLOWS + 1}`,
    );
    const lookMs = performance.now() - start;
    const isMass = soon.length > MOST_WORKFLOWS;
    const coming = isMass ? [] : soon.filter(({ id, until }) => until > 0 || tracked.has(id)).map(({ id }) => id);
    for (const id of coming) if (!tracked.has(id)) track(id);
    tracked = new Set(coming);

    const graceOf = ({ id }: { id: string }): number => (tracked.has(id) ? GRACE_MS : 0);
    const overdue = soon.filter((row) => row.until + graceOf(row) <= 0);
    // A watch that was terminated hears of it only with its next heartbeat.
    if (overdue.length && (await getRun(db, outbox.runId)).state !== 'running') throw new Superseded();
    const dealtWith = overdue.length
      ? await sweep(slice, context, { runId: outbox.runId, graceMs: Math.min(...overdue.map(graceOf)), onExpired })
      : 0;
    const untilNext = Math.min(...soon.map((row) => row.until + graceOf(row)).filter((until) => until > 0));
    // A row that is locked stays overdue, and may hide later deadlines from the look.
    const pause = dealtWith ? SHORTEST_PAUSE_MS : Math.min(overdue.length ? GRACE_MS : LOOK_EVERY_MS, untilNext);
    await delay(Math.max(pause, Math.min(lookMs / MOST_TIME_LOOKING, 5000)), undefined, { signal: slice.signal });
  }
}

/** By itself, so that a slow or broken outside system makes no row late. */
async function watchEffects(slice: Slice, context: ExpireContext, { onEffectFault }: Watcher): Promise<void> {
  for (let faults = 0; context.job.effect && !slice.isOver();) {
    faults = await sendQueuedEffects(slice, context, false).then(
      () => 0,
      (error: unknown) => (onEffectFault(error), faults + 1),
    );
    for (let looks = Math.min(2 ** faults, 30); looks > 0 && !slice.isOver(); looks -= 1)
      await delay(LOOK_EVERY_MS, undefined, { signal: slice.signal });
  }
}

/** Keeps the table expired for a couple of minutes. Waiting here and not on timers keeps an idle job out of history. */
export async function watch(slice: Slice, context: ExpireContext, watcher: Watcher): Promise<void> {
  await context.db.update(runs).set({ error: null }).where(eq(runs.id, context.outbox.runId));
  let endsAt = performance.now() + WATCH_FOR_MS;
  const bounded = { ...slice, isOver: () => slice.isOver() || performance.now() > endsAt };
  const loops = [watchDeadlines, watchEffects].map((loop) =>
    loop(bounded, context, watcher).catch((error: unknown) => {
      endsAt = 0;
      throw error;
    }),
  );
  await settleAll(loops);
}
