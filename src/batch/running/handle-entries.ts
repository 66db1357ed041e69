// Calls a step's `process` and `write` on the rows of one chunk, and sets aside those on which they fail.
import type { PoolClient } from 'pg';
import { errorText, messageOf, PermanentFailure } from '../../base/errors.js';
import { data, message } from '../../base/message.js';
import type { Transaction } from '../../db/transaction.js';
import { BadItem, isolateBadItems } from '../../engine/isolate-bad-items.js';
import { withGuardedTransaction, type GuardOptions } from '../../engine/guarded-transaction.js';
import type { SetAsideItem } from '../../engine/set-aside.js';
import type { Stopwatch } from '../../engine/stopwatch.js';
import { type Call, CallTimedOut } from '../../engine/timeout.js';
import { copyOfSlot, settingOf, type StepContext } from '../context.js';
import type { ChunkStep } from '../definition.js';
import { noteLostWrites } from './lost-writes.js';
import type { Entry } from '../sources/source.js';

/** What `process` makes of a row. */
export type Item = Record<string, unknown>;

/** Items, and at the same indexes the rows that they came from. */
export interface Written {
  items: Item[];
  entries: Entry[];
}

export interface Handled {
  written: Written;
  setAside: SetAsideItem[];
  rolledBack: boolean;
}

/** What the chunk gives to `handleEntries`. */
export interface ChunkEnvironment {
  tx: Transaction;
  signal: AbortSignal;
  stopwatch: Stopwatch;
  /** How many more items may be set aside. */
  allowance: number;
}

/** The event loop must turn for heartbeats to go out, which a `process` that never waits would not let it. */
const LONGEST_WITHOUT_A_TURN_MS = 250;

/** The failure of a run that has one more bad item than its `skipLimit` allows. */
export function overSkipLimit(context: StepContext<ChunkStep>, { item, error }: SetAsideItem): PermanentFailure {
  const { skipLimit } = context.step;
  const limit = `${settingOf(context)}.skipLimit allows ${skipLimit ? `only ${skipLimit}` : 'none'}`;
  return new PermanentFailure(
    'skip-limit',
    message`Item ${data(item)} failed with ${errorText(error)}, and ${limit} to be set aside; fix ${'query' in context.step.read ? 'the job' : 'it'} or raise the limit, then run the job again to resume`,
    { cause: error },
  );
}

function guardOptionsOf(context: StepContext, what: string, timeout: number): GuardOptions {
  return { timeout, what, setting: settingOf(context), onLateWrite: () => noteLostWrites(context) };
}

/**
 * Calls `process` on each row. The calls share one guard on the transaction, as making one costs more than a call does.
 * Each still has the whole timeout.
 */
async function processAll(
  context: StepContext<ChunkStep>,
  entries: Entry[],
  { tx, signal }: ChunkEnvironment,
): Promise<Written> {
  const { process, timeout } = context.step;
  const written: Written = { items: [], entries: [] };
  let index = -1;

  async function processEach(guarded: Transaction, call: Call, client: PoolClient): Promise<void> {
    const chunkContext = { ...copyOfSlot(context.slot), tx: guarded, client, signal: call.signal };
    let turnAt = performance.now();
    for (const entry of entries) {
      index += 1;
      try {
        let result: unknown = process ? process(entry.row(), chunkContext) : entry.row();
        if (typeof (result as PromiseLike<unknown> | undefined)?.then === 'function') {
          call.restartClock();
          result = await result;
          if (call.signal.aborted) return;
        }
        if (result !== undefined && result !== null) {
          written.items.push(result as Item);
          written.entries.push(entry);
        }
      } catch (error) {
        throw new BadItem(index, error);
      }
      if (index % 16 === 0 && performance.now() - turnAt > LONGEST_WITHOUT_A_TURN_MS) {
        call.restartClock();
        await new Promise(setImmediate);
        if (call.signal.aborted) return;
        turnAt = performance.now();
      }
    }
  }

  await withGuardedTransaction(tx, guardOptionsOf(context, '`process`', timeout), signal, processEach).catch(
    (error: unknown) => {
      throw error instanceof CallTimedOut ? new BadItem(index, error) : error;
    },
  );
  return written;
}

/** Processes and writes rows in the transaction, all but the bad ones. */
export async function handleEntries(
  context: StepContext<ChunkStep>,
  entries: Entry[],
  environment: ChunkEnvironment,
): Promise<Handled> {
  const { step, slot } = context;
  const { tx, signal, stopwatch, allowance } = environment;
  const { write } = step;
  const setAside: SetAsideItem[] = [];
  const { results, rolledBack } = await isolateBadItems(tx, entries, {
    signal,
    timeout: step.timeout,
    work: async (group, timeout) => {
      const written = await stopwatch.time('process', () => processAll(context, group, environment));
      if (!write || written.items.length === 0) return written;
      await stopwatch.time('write', () =>
        withGuardedTransaction(tx, guardOptionsOf(context, '`write`', timeout), signal, (guarded, call, client) =>
          // A copy, which `write` is free to sort or empty.
          write(written.items.slice(), { ...copyOfSlot(slot), tx: guarded, client, signal: call.signal }),
        ),
      );
      return written;
    },
    onBad: (entry, error) => {
      const item = { item: entry.key, reason: messageOf(error), error, ...entry.toStore?.() };
      if (setAside.push(item) > allowance) throw overSkipLimit(context, item);
    },
  });
  const [whole] = results.length === 1 ? results : [];
  const written = whole ?? {
    items: results.flatMap(({ items }) => items),
    entries: results.flatMap((group) => group.entries),
  };
  return { written, setAside, rolledBack };
}
