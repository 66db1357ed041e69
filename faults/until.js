import { setTimeout as delay } from 'node:timers/promises';
import pTimeout from 'p-timeout';

const GIVE_UP_AFTER_MS = 300_000;

/** Tries until it gives something, through any outage. `what` completes "Gave up waiting for …". */
export async function until(what, attempt, giveUpAfterMs = GIVE_UP_AFTER_MS) {
  let cause;
  for (const end = Date.now() + giveUpAfterMs; Date.now() < end; await delay(200)) {
    try {
      const value = await pTimeout(Promise.resolve(attempt()), { milliseconds: Math.max(1, end - Date.now()) });
      if (value) return value;
    } catch (error) {
      cause = error;
    }
  }
  throw new Error(`Gave up waiting for ${what}`, { cause });
}
