// What a batch needs of its input. A table, a query, a paged API and a file each implement `Source`.
import type { Transaction } from '../../db/transaction.js';
import type { Slice } from '../../engine/chunks.js';
import type { SetAsideItem, StoredSetAside } from '../../engine/set-aside.js';

/** One row of the input. */
export interface Entry {
  /** Names the row for a person, for its idempotency key and for a retry. */
  readonly key: string;
  /**
   * Returns a new object each time, so a `process` that changes it can be called again. Throws if the row could not be
   * read.
   */
  row: () => Record<string, unknown>;
  /** What to store if the row is set aside, for a source that cannot look it up again. */
  toStore?: () => Pick<SetAsideItem, 'content' | 'payload'>;
}

/** The rows of one chunk. */
export interface Page {
  entries: Entry[];
  bytesPerRow: number;
  isLast: boolean;
  /** The checkpoint's position once this page is committed, given the keys of the rows that were set aside. */
  positionAfter: (setAsideKeys: Set<string>) => string | null;
}

/** How a step divides its rows. It is settled once, so every attempt divides them alike. */
export interface Partitioning {
  /** Only for a table: the time that its `where` function goes by, in epoch milliseconds. */
  plannedAt?: number;
  /** The last key of each partition. Rows that appear beyond the last are not this run's. */
  ends: (string[] | null)[];
  /** How many rows there are, or 0 if that is not known. */
  rows: number;
  warnings: string[];
  /** Only for a query: where its rows are stored, and the name and type OID of each column. */
  snapshot?: { id: string; fields: { name: string; type: number }[] };
}

/** Reads one partition, for one slice. */
export interface Reader {
  /** Does the slow part of fetching the next page, outside any transaction. Returns false if the slice ended first. */
  prepare?: (position: string | null, slice: Pick<Slice, 'signal' | 'isOver' | 'warn'>) => Promise<boolean>;
  read: (tx: Transaction, position: string | null, limit: number) => Promise<Page>;
  /** Called when the page has been written, before the commit. */
  afterWrite?: (tx: Transaction) => Promise<void>;
  close: () => Promise<unknown>;
}

export interface Source {
  /**
   * Checks the input and divides it into partitions. What it stores belongs to the checkpoint, of which a dry run has
   * none.
   */
  plan: (tx: Transaction, checkpointId?: number) => Promise<Partitioning>;
  open: (plan: Partitioning, part: number, mayReadAhead: boolean) => Reader;
  /** The rows of items that were set aside, as they are now. One that is not found is left out. */
  readAgain: (tx: Transaction, items: StoredSetAside[], plan: Partitioning) => Promise<Entry[]>;
}
