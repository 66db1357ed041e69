import type { Slice } from '../engine/chunks.js';
import { type Sender, sendEffects } from '../engine/effects.js';
import type { ExpireContext } from './outbox.js';

/** Sends the job's queued effects, and returns whether none is left. */
export async function sendQueuedEffects(
  slice: Slice,
  { job, outbox }: ExpireContext,
  toTheLast: boolean,
): Promise<boolean> {
  const { effect, effectConcurrency: concurrency, timeout } = job;
  if (!effect) return true;
  const sender: Sender = {
    send: (row, given) => effect(row as Record<string, unknown>, given),
    concurrency,
    limit: { timeout, what: '`effect`', setting: `jobs.${job.name}` },
    allowSetAside: async () => undefined,
  };
  return sendEffects(slice, sender, outbox.checkpointId, toTheLast);
}
