import type { Transaction } from '../db/transaction.js';
import type { Slice } from '../engine/chunks.js';
import type { SetAsideItem, StoredSetAside } from '../engine/set-aside.js';

export interface Entry {
  /** Names the row for a person, for its idempotency key and for a retry. */
  readonly key: string;
  /** A new object each time, so a `process` that changes it can be called again. Throws if it could not be read. */
  row: () => Record<string, unknown>;
  /** What must be kept if the row is set aside, where it cannot be looked up again. */
  toKeep?: () => Pick<SetAsideItem, 'content' | 'payload'>;
}

export interface Page {
  entries: Entry[];
  bytesPerRow: number;
  isLast: boolean;
  positionAfter: (setAsideKeys: Set<string>) => string | null;
}

/** How a step divides its rows. It is settled once, so every attempt divides them alike. */
export interface StepPlan {
  /** The last key of each partition. Rows that appear beyond the last are not this run's. */
  ends: (string[] | null)[];
  rows: number;
  warnings: string[];
  /** Of a query: where its rows are kept, and the name and the type of each value. */
  snapshot?: { id: string; fields: { name: string; type: number }[] };
}

/** Reads one partition, for one slice. */
export interface Reader {
  /** Does what is slow about the next page and needs no transaction. Returns false if the slice ended first. */
  prepare?: (position: string | null, slice: Pick<Slice, 'signal' | 'isOver' | 'warn'>) => Promise<boolean>;
  read: (tx: Transaction, position: string | null, limit: number) => Promise<Page>;
  /** Called when the page has been written, before the commit. */
  afterWrite?: (tx: Transaction) => Promise<void>;
  close: () => Promise<unknown>;
}

export interface Source {
  /** What it stores belongs to the checkpoint. A dry run has none. */
  plan: (tx: Transaction, checkpointId?: number) => Promise<StepPlan>;
  open: (plan: StepPlan, part: number, mayReadAhead: boolean) => Reader;
  /** The rows of items that were set aside, as they are now. One that is not found is left out. */
  readAgain: (tx: Transaction, items: StoredSetAside[], plan: StepPlan) => Promise<Entry[]>;
}
