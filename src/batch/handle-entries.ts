import type { Transaction } from '../db/transaction.js';

import { BadItem, isolate } from '../engine/isolate.js';
import type { SetAsideItem } from '../engine/set-aside.js';
import type { Stopwatch } from '../engine/stopwatch.js';
import { PermanentFailure, messageOf, errorText } from '../base/errors.js';
import { data, message } from '../base/message.js';
import { settingOf, type StepContext } from './context.js';
import type { ChunkStep } from './definition.js';
import type { ChunkContext } from './options.js';
import type { Entry } from './source.js';

export type Item = Record<string, unknown>;

/** Items, and at the same places the rows that they came from. */
export interface Written {
  items: Item[];
  entries: Entry[];
}

export interface Handled {
  written: Written;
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

export function overSkipLimit(context: StepContext<ChunkStep>, { item, reason }: SetAsideItem): PermanentFailure {
  const { skipLimit } = context.step;
  return new PermanentFailure(
    'skip-limit',
    message`Item ${data(item)} failed with ${errorText(reason)}, and ${settingOf(context)}.skipLimit allows ${skipLimit ? `only ${skipLimit}` : 'none'} to be set aside; fix it or raise the limit, then run the job again to resume`,
  );
}

async function processAll({ process }: ChunkStep, entries: Entry[], context: ChunkContext): Promise<Written> {
  const written: Written = { items: [], entries: [] };
  let turnAt = performance.now();
  let index = -1;
  for (const entry of entries) {
    index += 1;
    try {
      const result: unknown = process ? process(entry.row(), context) : entry.row();
      const isPending = typeof (result as PromiseLike<unknown> | undefined)?.then === 'function';
      const value = (isPending ? await result : result) as Item | null | undefined;
      if (value !== undefined && value !== null) {
        written.items.push(value);
        written.entries.push(entry);
      }
    } catch (error) {
      throw new BadItem(index, error);
    }
    if (index % 16 === 0 && performance.now() - turnAt > LONGEST_WITHOUT_A_TURN_MS) {
      await new Promise(setImmediate);
      context.signal.throwIfAborted();
      turnAt = performance.now();
    }
  }
  return written;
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
      const written = await stopwatch.time('process', () => processAll(step, some, chunkContext));
      // A copy, which `write` is free to sort or empty.
      if (written.items.length)
        await stopwatch.time('write', async () => step.write?.(written.items.slice(), chunkContext));
      return written;
    },
    onBad: (entry, error) => {
      const item = { item: entry.key, reason: messageOf(error), ...entry.toKeep?.() };
      if (setAside.push(item) > allowance) throw overSkipLimit(context, item);
    },
  });
  const [whole] = results.length === 1 ? results : [];
  const written = whole ?? {
    items: results.flatMap(({ items }) => items),
    entries: results.flatMap((some) => some.entries),
  };
  return { written, setAside, rolledBack };
}
