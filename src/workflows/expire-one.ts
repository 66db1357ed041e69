import { condition, defineSignal, setHandler } from '@temporalio/workflow';
import type { EntityInput } from '../temporal/entity-workflows.js';
import type { ExpireActivities } from '../activities/expire.js';
import { temporalRunner } from './temporal-runner.js';

/** The app may start the workflow before its transaction has committed the row. */
const WAITS_FOR_THE_ROW_MS = [1000, 5000];
/** Within what Temporal's timers can hold. */
const LONGEST_SLEEP_MS = 365 * 86_400_000;

/** Sleeps until a row's deadline and expires it, unless it was used first. It reads the row anew each time it wakes. */
export async function expireOne(input: EntityInput): Promise<string> {
  const runner = temporalRunner();
  let wasWoken = false;
  setHandler(defineSignal('lookAgain'), () => void (wasWoken = true));
  const waitsForTheRow = input.within ? [] : [...WAITS_FOR_THE_ROW_MS];
  while (!runner.isHistoryLong()) {
    wasWoken = false;
    const standing = await runner.step<ExpireActivities>('Expire the row if it is due').expireEntity(String(input.id));
    const waitMs =
      'waitMs' in standing ? standing.waitMs : standing.outcome === 'not found' ? waitsForTheRow.shift() : undefined;
    if (waitMs === undefined || waitMs > (input.within ?? Infinity)) {
      const outcome = 'outcome' in standing ? standing.outcome : 'put off';
      runner.describe(`Ended: ${outcome}`);
      return outcome;
    }
    const sleepMs = Math.min(waitMs, LONGEST_SLEEP_MS);
    const until = `${new Date(Date.now() + sleepMs).toISOString().slice(0, 19)}Z`;
    runner.describe(`Asleep until ${until}`);
    await condition(() => wasWoken, sleepMs, { summary: `Sleep until ${until}` });
  }
  return runner.continueAsNew(input);
}
