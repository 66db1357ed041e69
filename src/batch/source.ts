import type { Transaction } from '../db/transaction.js';
import type { StoredSetAside } from '../engine/set-aside.js';

export interface Entry {
  /** Names the row for a person, for its idempotency key and for a retry. */
  key: string;
  /** As it was read. */
  values: Record<string, unknown>;
  /** Why the row could not be read. */
  fault?: string;
}

export interface Page {
  entries: Entry[];
  isLast: boolean;
  positionAfter: (setAsideKeys: Set<string>) => string | null;
}

/** How a step divides its rows. It is settled once, so every attempt divides them alike. */
export interface StepPlan {
  /** What positions are relative to. A run cannot resume once it has changed. */
  paging: string;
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
  paging: string;
  plan: (tx: Transaction) => Promise<StepPlan>;
  open: (plan: StepPlan, part: number, mayReadAhead: boolean) => Reader;
  /** The rows of items that were set aside, as they are now. One that is not found is left out. */
  readAgain: (tx: Transaction, items: StoredSetAside[]) => Promise<Entry[]>;
  /** The row for the job's code: a new object each time, so a `process` that changes it can safely be called again. */
  rowOf: (values: Entry['values']) => Record<string, unknown>;
  /** Whether `readAgain` needs the row itself to have been kept. */
  keepsRows: boolean;
}
