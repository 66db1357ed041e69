import type { InferSelectModel, SQL } from 'drizzle-orm';
import type { NodePgDatabase } from 'drizzle-orm/node-postgres';
import type { PgColumn, PgTable } from 'drizzle-orm/pg-core';
import type { z } from 'zod';
import type { schedule } from '../calendar/schedule.js';
import type { Transaction } from '../db/transaction.js';
import type { EffectContext } from '../engine/effects.js';
import type { ReadOptions } from '../statements/options.js';

/** What a run is for. It is the same on every attempt, however late. */
export interface Slot {
  /** The slot's name, or the `--id` that the run was given. */
  key: string;
  /** The slot's date in the job's zone. */
  date: string;
  /** The slot before this one. A `where` of `from <= x < to` puts each row in exactly one run. */
  from: Date;
  /** This slot. */
  to: Date;
}

export interface ChunkContext extends Slot {
  /** Writes through it happen exactly once. Anything else that `process` and `write` do may happen again. */
  tx: Transaction;
  /** Aborts at the timeout, when the run is cancelled, and when the worker must stop. */
  signal: AbortSignal;
}

export interface TaskContext extends Slot {
  db: NodePgDatabase;
  /** Aborts at the timeout, when the run is cancelled, and when the worker must stop. */
  signal: AbortSignal;
}

export interface Scheduled {
  schedule?: z.input<typeof schedule>;
  timeZone?: string;
}

export interface TableRead<Table extends PgTable = PgTable> {
  table: Table;
  /** The columns to page by. Together they must be unique and never null, and the job must not change them. */
  key: PgColumn | PgColumn[];
  where?: SQL | ((slot: Slot) => SQL | undefined);
  /** The job is meant to read only the rows that row-level security lets its role see. */
  scopedByPolicy?: boolean;
}

export interface FileRead<Column extends string = string> extends Pick<ReadOptions, 'separator' | 'encoding'> {
  /** A CSV file, relative to the config file. `{date}` is the slot's date. */
  file: string | ((slot: Slot) => string);
  columns: readonly Column[];
}

export type RowOf<Read> =
  Read extends TableRead<infer Table>
    ? InferSelectModel<Table>
    : Read extends FileRead<infer Column>
      ? Record<Column, string>
      : never;

export interface FileExport {
  /** Relative to the config file. `{date}` is the slot's date. Its ending gives the format: `.csv`, `.tsv` or `.jsonl`, and `.gz`. */
  file: string | ((slot: Slot) => string);
  /** Properties that every item has. */
  columns: readonly string[];
  /** False for CSV that only a program reads. By default text such as `=1+1` or `+33 6` gets a `'` before it. */
  escapeFormulas?: boolean;
}

type Kept<Item> = NoInfer<Exclude<Awaited<Item>, null | undefined | void>>;

export interface BatchOptions<Read, Item> extends Scheduled {
  read: Read;
  /** Turns a row into an item. Return nothing to leave the row out. */
  process?: (row: RowOf<Read>, context: ChunkContext) => Item;
  write?: (items: Kept<Item>[], context: ChunkContext) => unknown;
  export?: FileExport;
  /** Reaches outside the database: at least once for each item, and only after it is committed. */
  effect?: (item: Kept<Item>, context: EffectContext & Slot) => unknown;
  /** Calls of `effect` at a time, in each partition. The default is 5. */
  effectConcurrency?: number;
  /** Bad items to set aside before the run fails. The default is 0. */
  skipLimit?: number;
  /** The default finds the best size by itself. */
  chunkSize?: number;
  /** Ranges of the key that run side by side, on any workers. */
  partitions?: number;
  /** Partitions that one worker runs at a time. The default is up to 4. */
  concurrency?: number;
  /** A limit for all partitions together. */
  rowsPerSecond?: number;
  /** For one call of `process`, `write` or `effect`. The default is `'5m'`. */
  timeout?: string;
  /** How long to wait for transactions that were open at the slot's end. The default is `'1m'`. */
  waitForWriters?: string;
}

export interface TaskOptions extends Scheduled {
  run: (context: TaskContext) => unknown;
  /** For each try. The default is `'1h'`. */
  timeout?: string;
  /** Further tries after one that throws, times out or dies with its worker. The default is 2. */
  retries?: number;
}
