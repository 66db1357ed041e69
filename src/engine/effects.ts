import { setTimeout as delay } from 'node:timers/promises';
import { deserialize, serialize } from 'node:v8';
import { and, asc, eq, inArray, isNotNull, sql } from 'drizzle-orm';
import pMap from 'p-map';
import { z } from 'zod';
import type { Queryable } from '../db/database.js';
import { effects, setAside } from '../db/schema/runs.js';
import { briefTransaction, type Transaction } from '../db/transaction.js';
import { LastingFailure, messageOf, quotedError } from '../errors.js';
import type { Slice } from './chunks.js';
import { fingerprintOf } from './fingerprint.js';
import { mayBeAnItemsFault } from './isolate.js';
import { IS_UNRESOLVED, saveSetAside, type SetAsideItem } from './set-aside.js';

/** The pauses between an item's tries. */
const BACKOFF_MS = [200, 1000, 3000];
const ITEMS_IN_A_PAGE_FOR_EACH_SENDER = 10;

export const effectConcurrency = z.int().min(1).max(1000).default(5);

export interface EffectContext {
  /** The same on every try for this item, and different for every other. Hand it to the system that you call. */
  idempotencyKey: string;
  signal: AbortSignal;
}

export interface Sender {
  send: (value: unknown, context: EffectContext) => unknown;
  concurrency: number;
  /** Throws if these may not be set aside, which leaves them queued. */
  allowSetAside: (tx: Transaction, failed: SetAsideItem[]) => Promise<void>;
}

type Effect = typeof effects.$inferSelect;

/** Keeps dates, big integers and bytes as they are. */
export function toPayload(value: unknown): Buffer {
  try {
    return serialize(value);
  } catch (error) {
    throw new LastingFailure(`An item must be plain data to be kept for its effect (${quotedError(error)})`);
  }
}

/** Queues effects in the chunk's transaction, so that they exist only if its writes do. `scope` names the work. */
export async function queueEffects(
  tx: Queryable,
  checkpointId: number,
  scope: unknown[],
  items: { key: string; value: unknown }[],
): Promise<void> {
  if (items.length === 0) return;
  await tx.execute(sql`
    insert into ${effects} (checkpoint_id, item, idempotency_key, payload)
    select ${checkpointId}, * from unnest(${sql.param(items.map(({ key }) => key))}::text[],
      ${sql.param(items.map(({ key }) => fingerprintOf([...scope, key])))}::text[],
      ${sql.param(items.map(({ value }) => toPayload(value)))}::bytea[])`);
}

/** Puts effects that were set aside back in a lane's queue, with the keys that they had. */
export async function requeueEffects(tx: Queryable, checkpointId: number, setAsideIds: number[]): Promise<void> {
  if (setAsideIds.length === 0) return;
  await tx.execute(sql`
    with taken as (delete from ${setAside}
      where ${and(inArray(setAside.id, setAsideIds), isNotNull(setAside.idempotencyKey), IS_UNRESOLVED)} returning *)
    insert into ${effects} (checkpoint_id, item, idempotency_key, payload)
    select ${checkpointId}, item, idempotency_key, payload from taken order by id`);
}

async function sendOne({ send }: Sender, { payload, idempotencyKey }: Effect, signal: AbortSignal): Promise<void> {
  for (const pause of [...BACKOFF_MS, undefined]) {
    try {
      await send(deserialize(payload), { idempotencyKey, signal });
      return;
    } catch (error) {
      if (pause === undefined || !mayBeAnItemsFault(error)) throw error;
      await delay(pause, undefined, { signal });
    }
  }
}

async function sendPage(slice: Slice, sender: Sender, checkpointId: number, page: Effect[]): Promise<void> {
  const { db, signal } = slice;
  const sent: number[] = [];
  const failed: { effect: Effect; error: unknown }[] = [];
  const sendUnlessStopping = async (effect: Effect): Promise<void> => {
    // After a failure the rest waits until it is known that the run goes on.
    if (failed.length || signal.aborted || (sent.length && slice.isOver())) return;
    await sendOne(sender, effect, signal).then(
      () => sent.push(effect.id),
      (error: unknown) => failed.push({ effect, error }),
    );
  };
  await pMap(page, sendUnlessStopping, { concurrency: sender.concurrency, signal });
  if (sent.length) await db.delete(effects).where(inArray(effects.id, sent));

  const notAnItems = failed.find(({ error }) => !mayBeAnItemsFault(error));
  if (notAnItems) throw notAnItems.error;
  if (failed.length === 0) return;
  await briefTransaction(db, async (tx) => {
    const ids = failed.map(({ effect }) => effect.id);
    const taken = await tx.delete(effects).where(inArray(effects.id, ids)).returning({ id: effects.id });
    const items = failed
      .filter(({ effect }) => taken.some(({ id }) => id === effect.id))
      .map(({ effect: { item, idempotencyKey, payload }, error }) => ({
        item,
        idempotencyKey,
        payload,
        reason: messageOf(error),
      }));
    await sender.allowSetAside(tx, items);
    await saveSetAside(tx, checkpointId, items);
  });
}

/** Sends a lane's queued effects, each at least once, and returns whether none is left. */
export async function sendEffects(slice: Slice, sender: Sender, checkpointId: number): Promise<boolean> {
  for (let pages = 0; ; pages += 1) {
    const page = await slice.db
      .select()
      .from(effects)
      .where(eq(effects.checkpointId, checkpointId))
      .orderBy(asc(effects.id))
      .limit(sender.concurrency * ITEMS_IN_A_PAGE_FOR_EACH_SENDER);
    if (page.length === 0) return true;
    if (pages > 0 && slice.isOver()) return false;
    await sendPage(slice, sender, checkpointId, page);
  }
}
