import type { StandardSchemaV1 } from '@standard-schema/spec';
import type { SQL } from 'drizzle-orm';
import type { NodePgDatabase } from 'drizzle-orm/node-postgres';
import type { PgTable } from 'drizzle-orm/pg-core';
import type { PoolClient } from 'pg';
import type { z } from 'zod';
import type { schedule } from '../calendar/schedule.js';
import type { Condition, SqlText } from '../db/plain-sql.js';
import type { Transaction } from '../db/transaction.js';
import type { ColumnOf, UntypedRow } from '../db/user-tables.js';
import type { EffectContext } from '../engine/effects.js';
import type { ReadOptions } from '../statements/options.js';

export type Params = Record<string, unknown>;

/** A schema for a job's parameters, from any library that follows Standard Schema. */
export type ParamsSchema = StandardSchemaV1<object, object>;

export type ParamsOf<Schema> = Schema extends StandardSchemaV1 ? StandardSchemaV1.InferOutput<Schema> : Params;

/** What a run is for. It is the same on every attempt, however late. */
export interface Slot<Given = Params> {
  /** The slot's name, or the `--id` that the run was given. */
  key: string;
  /** The slot's date in the job's zone. */
  date: string;
  /** The slot before this one. A `where` of `from <= x < to` puts each row in exactly one run. */
  from: Date;
  /** This slot. */
  to: Date;
  /** What the job's `params` made of those that the run was given. */
  params: Given;
}

export interface ChunkContext<Given = Params> extends Slot<Given> {
  /** Writes through it happen exactly once. Anything else that `process` and `write` do may happen again. */
  tx: Transaction;
  /** The same transaction, as a `pg` client. */
  client: PoolClient;
  /** Aborts at the timeout, when the run is cancelled, and when the worker must stop. */
  signal: AbortSignal;
}

export interface TaskContext<Given = Params> extends Slot<Given> {
  db: NodePgDatabase;
  /** Aborts at the timeout, when the run is cancelled, and when the worker must stop. */
  signal: AbortSignal;
}

export interface Scheduled {
  schedule?: z.input<typeof schedule>;
  timeZone?: string;
}

interface PolicyScope {
  /** The job is meant to read only the rows that row-level security lets its role see. */
  scopedByPolicy?: boolean;
}

export interface TableRead<Table extends PgTable = PgTable, Given = Params> extends PolicyScope {
  table: Table;
  /** The columns to page by. Together they must be unique and never null, and the job must not change them. */
  key: ColumnOf<Table> | ColumnOf<Table>[];
  where?: SQL | ((slot: Slot<Given>) => SQL | undefined);
}

export interface NamedTableRead<Given = Params> extends PolicyScope {
  /** Such as `orders` or `shop.orders`, in the case that the database has it. */
  table: string;
  key: string | string[];
  where?: Condition | ((slot: Slot<Given>) => SQL | SqlText | undefined);
}

export type FileName<Given = Params> = string | ((slot: Slot<Given>) => string);

export interface FileRead<Column extends string = string, Given = Params> extends Pick<
  ReadOptions,
  'separator' | 'encoding'
> {
  /** A CSV file, relative to the config file. `{date}` is the slot's date. */
  file: FileName<Given>;
  columns: readonly Column[];
}

/** A Drizzle select, Drizzle's `sql`, a text with its values, or what Kysely's `compile()` gives. */
export type Query = { getSQL: () => SQL } | SqlText | { sql: string; parameters: readonly unknown[] };

export interface QueryContext<Given = Params> extends Slot<Given> {
  /** Builds the query. Daybreak runs it. */
  db: NodePgDatabase;
}

export interface QueryRead<Built extends Query = Query, Given = Params> extends PolicyScope {
  /** It is evaluated once, and a run that resumes gets the rows that it gave then. */
  query: string | ((context: QueryContext<Given>) => Built);
}

export interface PagesContext<Given = Params> extends Slot<Given> {
  /** The `next` of the page before. Undefined for the first. */
  // eslint-disable-next-line @typescript-eslint/no-explicit-any -- Its type is that of `next`, which is inferred from code that uses it.
  cursor: any;
  signal: AbortSignal;
}

export interface FetchedPage<Row> {
  items: readonly Row[];
  /** Any JSON value. The last page has none. */
  next?: unknown;
}

export interface PagesRead<Row = unknown, Given = Params> {
  pages: (context: PagesContext<Given>) => FetchedPage<Row> | PromiseLike<FetchedPage<Row>>;
}

export type RowOfQuery<Built> =
  Built extends PromiseLike<(infer Row)[]> ? Row : Built extends SQL<infer Row extends object> ? Row : UntypedRow;

export interface FileExport<Column extends string = string, Given = Params> {
  /** Relative to the config file. `{date}` is the slot's date. Its ending gives the format: `.csv`, `.tsv` or `.jsonl`, and `.gz`. */
  file: FileName<Given>;
  /** Properties that every item has. */
  columns: readonly Column[];
  /** False for CSV that only a program reads. By default text such as `=1+1` or `+33 6` gets a `'` before it. */
  escapeFormulas?: boolean;
}

type Kept<Item> = NoInfer<Exclude<Awaited<Item>, null | undefined | void>>;

export interface BatchOptions<Read, Item, Row = UntypedRow, Schema = undefined> extends Scheduled {
  /** Checks the parameters of a run. Runs of one slot with other parameters are other runs. */
  params?: Schema;
  read: Read;
  /** Turns a row into an item. Return nothing to leave the row out. */
  process?: (row: Row, context: ChunkContext<ParamsOf<Schema>>) => Item;
  write?: (items: Kept<Item>[], context: ChunkContext<ParamsOf<Schema>>) => unknown;
  export?: FileExport<keyof Kept<Item> & string, ParamsOf<Schema>>;
  /** Reaches outside the database: at least once for each item, and only after it is committed. */
  effect?: (item: Kept<Item>, context: EffectContext & Slot<ParamsOf<Schema>>) => unknown;
  /** Calls of `effect` at a time, in each partition. The default is 5. */
  effectConcurrency?: number;
  /** Bad items to set aside before the run fails. The default is 0. */
  skipLimit?: number;
  /** The default finds the best size by itself. */
  chunkSize?: number;
  /** Ranges of a table's key, or of a query's rows, that run side by side, on any workers. */
  partitions?: number;
  /** Partitions that one worker runs at a time. The default is up to 4. */
  concurrency?: number;
  /** A limit for all partitions together. */
  rowsPerSecond?: number;
  /** For one call of `pages`, `process`, `write` or `effect`. The default is `'5m'`. */
  timeout?: string;
  /** How long to wait for transactions that were open at the slot's end. The default is `'1m'`. */
  waitForWriters?: string;
}

export interface TaskOptions<Schema = undefined> extends Scheduled {
  params?: Schema;
  run: (context: TaskContext<ParamsOf<Schema>>) => unknown;
  /** For each try. The default is `'1h'`. */
  timeout?: string;
  /** Further tries after one that throws, times out or dies with its worker. The default is 2. */
  retries?: number;
}

export interface SequenceOptions<Schema = undefined> extends Scheduled {
  /** Every step gets them. A step that names the same schema gets them with their types. */
  params?: Schema;
  /** No step begins while one before it has items set aside. */
  stopOnSetAside?: boolean;
}
