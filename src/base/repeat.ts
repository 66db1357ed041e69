import { setTimeout as delay } from 'node:timers/promises';

/** Does one round after another until the signal aborts. Each returns the milliseconds to rest, and must not throw. */
export async function repeat(signal: AbortSignal, round: () => Promise<number>): Promise<void> {
  while (!signal.aborted) await delay(await round(), undefined, { signal }).catch(() => undefined);
}
