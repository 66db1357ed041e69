// Runs one partition of a batch step: read a page, process and write it, queue its effects and export lines, commit.
import { setTimeout as delay } from 'node:timers/promises';
import { sql } from 'drizzle-orm';
import type { Transaction } from '../../db/transaction.js';
import { ChunkSizer } from '../../engine/chunk-size.js';
import { type ChunkResult, type BetweenChunks, type Chunk, type Slice, runChunks } from '../../engine/chunks.js';
import { queueEffects, sendEffects } from '../../engine/effects.js';
import type { Checkpoint } from '../../engine/fence.js';
import { countUnresolved, type SetAsideItem } from '../../engine/set-aside.js';
import { copyOfSlot, settingOf, type StepContext } from '../context.js';
import type { ChunkStep } from '../definition.js';
import { stageExport } from './export-file.js';
import { handleEntries, type ChunkEnvironment, type Item, overSkipLimit, type Written } from './handle-entries.js';
import type { Reader } from '../sources/source.js';
import { partitioningOf, sourceOf } from './partitioning.js';

/** A step with `rowsPerSecond` commits this many chunks a second, so that the database sees an even load. */
const PACED_CHUNKS_A_SECOND = 10;
/** Keeps the time from a commit to its effects short. */
const MOST_EFFECTS_IN_A_CHUNK = 500;

export function sizerFor(step: ChunkStep, rowsPerSecond = Infinity): ChunkSizer {
  const most = Math.min(
    rowsPerSecond / PACED_CHUNKS_A_SECOND,
    step.effect && !step.chunkSize ? MOST_EFFECTS_IN_A_CHUNK : Infinity,
  );
  return new ChunkSizer({ fixed: step.chunkSize, most });
}

/** Reads, processes and writes the next page. A real run and a dry one differ only in what they do with the result. */
export async function handlePage(
  context: StepContext<ChunkStep>,
  { reader, sizer }: { reader: Reader; sizer: ChunkSizer },
  from: Pick<Checkpoint, 'position' | 'chunkSize'>,
  handling: ChunkEnvironment,
): Promise<ChunkResult & { output: Written; setAside: SetAsideItem[] }> {
  const { tx, stopwatch } = handling;
  const start = performance.now();
  const size = sizer.size(from.chunkSize);
  const { entries, bytesPerRow, isLast, positionAfter } = await stopwatch.time('read', () =>
    reader.read(tx, from.position, size),
  );
  const { written, setAside, rolledBack } = await handleEntries(context, entries, handling);
  await reader.afterWrite?.(tx);
  const wasTooLarge = rolledBack && setAside.length === 0;
  const observed = {
    rows: entries.length,
    ms: performance.now() - start,
    bytesPerRow,
    rolledBack,
    wasTooLarge,
  };
  return {
    position: positionAfter(new Set(setAside.map(({ item }) => item))),
    done: isLast,
    rows: entries.length,
    written: written.items.length,
    output: written,
    setAside,
    rolledBack,
    // A page that was read ahead has the size that was wanted one chunk earlier.
    nextSize: sizer.next(isLast ? size : entries.length, observed),
  };
}

/** Stages written items for the export and queues their effects, in the chunk's transaction. */
export async function queueOutputs(
  tx: Transaction,
  context: StepContext<ChunkStep>,
  checkpointId: number,
  { items, entries }: Written,
): Promise<void> {
  const { job, step, run, slot } = context;
  if (step.export) await stageExport(tx, context, step.export, checkpointId, items);
  if (!step.effect) return;
  const keyed = entries.map(({ key }, index) => ({ key, value: items[index] }));
  await queueEffects(tx, checkpointId, [job.app, job.name, slot.key, run.revision, step.name], keyed);
}

/**
 * Fails the chunk if these items would pass the `skipLimit`. That is for all partitions together, so they count under a
 * lock.
 */
async function requireWithinSkipLimit(
  tx: Transaction,
  context: StepContext<ChunkStep>,
  items: SetAsideItem[],
): Promise<void> {
  const { run, step } = context;
  if (items.length === 0) return;
  await tx.execute(sql`select pg_advisory_xact_lock(hashtextextended('daybreak skips', ${run.id}))`);
  const firstOver = items[Math.max(0, step.skipLimit - (await countUnresolved(tx, run.id, step.name)))];
  if (firstOver) throw overSkipLimit(context, firstOver);
}

/**
 * Sends a lane's effects between its chunks. With `isLimited`, those that are set aside count against the `skipLimit`.
 */
export function effectSender(slice: Slice, context: StepContext<ChunkStep>, isLimited: boolean): BetweenChunks {
  const { step, slot } = context;
  const { effect } = step;
  if (!effect) return async () => true;
  return ({ id, done }) =>
    sendEffects(
      slice,
      {
        send: (value, effectContext) => effect(value as Item, { ...copyOfSlot(slot), ...effectContext }),
        concurrency: step.effectConcurrency,
        limit: { timeout: step.timeout, what: '`effect`', setting: settingOf(context) },
        allowSetAside: async (tx, failed) => (isLimited ? requireWithinSkipLimit(tx, context, failed) : undefined),
      },
      id,
      done,
    );
}

/** Waits before a chunk until the one before it has had its share of time. Time lost is never made up in a burst. */
function pacer(slice: Slice, rowsPerSecond: number): (checkpoint: Checkpoint) => Promise<void> {
  let last: { rows: number; at: number } | undefined;
  return async ({ rows }) => {
    const dueAt = last ? last.at + ((rows - last.rows) / rowsPerSecond) * 1000 : 0;
    if (dueAt > performance.now()) await delay(dueAt - performance.now(), undefined, { signal: slice.signal });
    last = { rows, at: performance.now() };
  };
}

/** Works through one partition of a step, and returns whether it has ended. */
export async function runPartition(slice: Slice, context: StepContext<ChunkStep>, part: number): Promise<boolean> {
  const { run, step } = context;
  const source = sourceOf(context);
  const plan = await partitioningOf(slice, context, source);
  if (part >= plan.ends.length) return true;
  const rowsPerSecond = (step.rowsPerSecond ?? Infinity) / plan.ends.length;
  // Sending and pausing would leave a page that was read ahead to go stale.
  const lane = {
    reader: source.open(plan, part, !step.effect && !step.rowsPerSecond),
    sizer: sizerFor(step, rowsPerSecond),
  };
  const [send, pace] = [effectSender(slice, context, true), pacer(slice, rowsPerSecond)];

  const handleChunk: Chunk = async (tx, from, stopwatch) => {
    const handling = { tx, stopwatch, signal: slice.signal, allowance: step.skipLimit - from.skipped };
    const { output, ...result } = await handlePage(context, lane, from, handling);
    await requireWithinSkipLimit(tx, context, result.setAside);
    await queueOutputs(tx, context, from.id, output);
    return { ...result, expected: Math.ceil(plan.rows / plan.ends.length) };
  };

  const betweenChunks: BetweenChunks = async (checkpoint) => {
    if (!(await send(checkpoint))) return false;
    if (checkpoint.done) return true;
    await pace(checkpoint);
    return lane.reader.prepare?.(checkpoint.position, slice) ?? true;
  };

  try {
    return await runChunks(slice, { runId: run.id, step: step.name, part }, handleChunk, betweenChunks);
  } finally {
    await lane.reader.close();
  }
}
