import type { Transaction } from '../db/transaction.js';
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
}

/** Reads one partition, for one slice. */
export interface Reader {
  read: (tx: Transaction, position: string | null, limit: number) => Promise<Page>;
  /** Called when the page has been written, before the commit. */
  afterWrite?: (tx: Transaction) => Promise<void>;
  close: () => Promise<unknown>;
}

export interface Source {
  plan: (tx: Transaction) => Promise<StepPlan>;
  open: (plan: StepPlan, part: number, mayReadAhead: boolean) => Reader;
  /** The rows of items that were set aside, as they are now. One that is not found is left out. */
  readAgain: (tx: Transaction, items: StoredSetAside[]) => Promise<Entry[]>;
}
