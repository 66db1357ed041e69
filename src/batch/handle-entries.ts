import type { Transaction } from '../db/transaction.js';

import { BadItem, isolate } from '../engine/isolate.js';
import type { SetAsideItem } from '../engine/set-aside.js';
import type { Stopwatch } from '../engine/stopwatch.js';
import { LastingFailure, messageOf, quoted, quotedError } from '../base/errors.js';
import { settingOf, type StepContext } from './context.js';
import type { ChunkStep } from './definition.js';
import type { ChunkContext } from './options.js';
import type { Entry } from './source.js';

/** An item that was written, and the row that it came from. */
export interface Written {
  entry: Entry;
  value: Record<string, unknown>;
}

export interface Handled {
  written: Written[];
  setAside: SetAsideItem[];
  rolledBack: boolean;
}

export interface Handling {
  tx: Transaction;
  signal: AbortSignal;
  stopwatch: Stopwatch;
  /** How many more items may be set aside. */
  allowance: number;
}

/** The event loop must turn for heartbeats to go out, which a `process` that never waits would not let it. */
const LONGEST_WITHOUT_A_TURN_MS = 250;

export function overSkipLimit(context: StepContext<ChunkStep>, { item, reason }: SetAsideItem): LastingFailure {
  const { skipLimit } = context.step;
  return new LastingFailure(
    `Item ${quoted(item)} failed with ${quotedError(reason)}, and ${settingOf(context)}.skipLimit allows ${skipLimit ? `only ${skipLimit}` : 'none'} ` +
      'to be set aside; fix it or raise the limit, then run the job again to resume',
  );
}

async function processAll(
  { process }: ChunkStep,

  entries: Entry[],
  context: ChunkContext,
): Promise<Written[]> {
  const items: Written[] = [];
  let turnAt = performance.now();
  let index = -1;
  for (const entry of entries) {
    index += 1;
    try {
      const result: unknown = process ? process(entry.row(), context) : entry.row();
      const isPending = typeof (result as PromiseLike<unknown> | undefined)?.then === 'function';
      const value = (isPending ? await result : result) as Written['value'] | null | undefined;
      if (value !== undefined && value !== null) items.push({ entry, value });
    } catch (error) {
      throw new BadItem(index, error);
    }
    if (index % 16 === 0 && performance.now() - turnAt > LONGEST_WITHOUT_A_TURN_MS) {
      await new Promise(setImmediate);
      context.signal.throwIfAborted();
      turnAt = performance.now();
    }
  }
  return items;
}

/** Processes and writes rows in the transaction, all but the bad ones. */
export async function handleEntries(
  context: StepContext<ChunkStep>,
  entries: Entry[],
  handling: Handling,
): Promise<Handled> {
  const { step, slot } = context;
  const { tx, signal, stopwatch, allowance } = handling;
  const chunkContext = { ...slot, tx, signal };
  const setAside: SetAsideItem[] = [];
  const { results, rolledBack } = await isolate(tx, entries, {
    signal,
    work: async (some) => {
      const items = await stopwatch.time('process', () => processAll(step, some, chunkContext));
      if (items.length)
        await stopwatch.time('write', async () =>
          step.write?.(
            items.map(({ value }) => value),
            chunkContext,
          ),
        );
      return items;
    },
    onBad: (entry, error) => {
      const item = { item: entry.key, reason: messageOf(error), ...entry.toKeep?.() };
      if (setAside.push(item) > allowance) throw overSkipLimit(context, item);
    },
  });
  return { written: results.length === 1 ? (results[0] ?? []) : results.flat(), setAside, rolledBack };
}
