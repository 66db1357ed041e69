import { sql } from 'drizzle-orm';
import { isTransient, serverErrorIn, swallowedError } from '../db/faults.js';
import type { Transaction } from '../db/transaction.js';
import { codeOf, JobError, PermanentFailure, Refusal } from '../base/errors.js';
import { CallTimedOut } from './timeout.js';

// Bad data, a broken constraint, a RAISE in a trigger, and a value or a statement that is too large.
const STATE_OF_AN_ITEM = /^(?:21|22|23|44|P0|54|08P01)/;
const TRANSACTION_ABORTED = '25P02';
/** While the item that hangs is looked for, a group of items gets this share of the timeout, or else a second. */
const SHARE_OF_TIMEOUT_IN_A_SEARCH = 0.1;

/** Thrown by the work to say which item is bad, which saves searching for it. */
export class BadItem extends Error {
  constructor(
    readonly index: number,
    override readonly cause: unknown,
  ) {
    super('An item is bad');
  }
}

/** Whether leaving an item out could mend this. A missing table or a lost connection is no item's fault. */
export function mayBeAnItemsFault(error: unknown): boolean {
  if (isTransient(error) || error instanceof JobError || error instanceof Refusal || error instanceof PermanentFailure)
    return false;
  return !serverErrorIn(error) || STATE_OF_AN_ITEM.test(codeOf(error) ?? '');
}

function explained(error: unknown): unknown {
  return codeOf(error) === TRANSACTION_ABORTED ? swallowedError() : error;
}

export interface Isolation<Item, Result> {
  /** Its writes are undone if it throws, and it is then called again with fewer items. */
  work: (items: Item[], timeout: number) => Promise<Result>;
  /** For one call of the job's code, in milliseconds. */
  timeout: number;
  /** Blames an item that hangs without giving it the whole timeout by itself, as it will get that later. */
  blamesEarly?: boolean;
  /** Stops at a call that hangs, so that the caller can commit and free its locks before the search goes on. */
  stopsAtHang?: boolean;
  /** These items are a group that such a stop has left. */
  isSearching?: boolean;
  /** Throws to give up. */
  onBad: (item: Item, error: unknown) => void;
  signal?: AbortSignal;
  isItemsFault?: (error: unknown) => boolean;
  /** False in a transaction that is not ours, whose deferred constraints may not hold yet. */
  checksConstraints?: boolean;
}

/**
 * Does the work for all items but the bad ones, which it finds by halving. Returns what each call that held gave,
 * and the groups that `stopsAtHang` has left untried.
 */
export async function isolate<Item, Result>(
  tx: Transaction,
  all: Item[],
  isolation: Isolation<Item, Result>,
): Promise<{ results: Result[]; rolledBack: boolean; untried: Item[][] }> {
  const { work, onBad, signal, timeout, blamesEarly, stopsAtHang, isSearching = false } = isolation;
  const { isItemsFault = mayBeAnItemsFault, checksConstraints = true } = isolation;
  const results: Result[] = [];
  const searchTimeout = Math.min(timeout, Math.max(1000, timeout * SHARE_OF_TIMEOUT_IN_A_SEARCH));
  let rolledBack = false;
  let hasHung = isSearching;
  let hasStopped = false;
  const untried: Item[][] = [];

  async function attempt(items: Item[]): Promise<void> {
    if (items.length === 0) return;
    if (hasStopped) return void untried.push(items);
    await tx.execute(
      sql.raw(
        results.length && checksConstraints ? 'savepoint items; set constraints all deferred' : 'savepoint items',
      ),
    );
    try {
      const result = await work(items, hasHung && (items.length > 1 || blamesEarly) ? searchTimeout : timeout);
      // A deferred constraint would otherwise fail the commit, too late to tell which item broke it.
      await tx.execute(sql.raw(`${checksConstraints ? 'set constraints all immediate; ' : ''}release savepoint items`));
      results.push(result);
    } catch (thrown) {
      const error = explained(thrown instanceof BadItem ? thrown.cause : thrown);
      if (signal?.aborted || !isItemsFault(error)) throw error;
      // If the connection is gone this fails too. That will pass, and must not be hidden behind an item's error.
      await tx
        .execute(sql`rollback to savepoint items; release savepoint items`)
        .catch((lost: unknown) => Promise.reject((isTransient(lost) && !isTransient(error) ? lost : error) as Error));
      rolledBack = true;
      const bad = thrown instanceof BadItem ? thrown.index : items.length === 1 ? 0 : undefined;
      hasHung ||= error instanceof CallTimedOut && bad === undefined;
      if (stopsAtHang && error instanceof CallTimedOut) hasStopped = true;
      const cut = bad ?? items.length >> 1;
      await attempt(items.slice(0, cut));
      if (bad !== undefined) onBad(items[bad] as Item, error);
      await attempt(items.slice(bad === undefined ? cut : cut + 1));
    }
  }

  await attempt(all);
  return { results, rolledBack, untried };
}
