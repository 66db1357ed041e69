// The bytes of deliveries in the database.
import { promisify } from 'node:util';
import { brotliCompress, brotliDecompress, constants } from 'node:zlib';
import { and, eq } from 'drizzle-orm';
import { LRUCache } from 'lru-cache';
import { Failure } from '../base/errors.js';
import type { Queryable } from '../db/database.js';
import { deliveryBlocks } from '../db/schema/deliveries.js';

/** Stored blocks depend on this number, so it cannot change without a migration. */
const BLOCK_BYTES = 1 << 20;

/** The fastest setting, which still makes a statement four to ten times smaller. */
const COMPRESSION = { params: { [constants.BROTLI_PARAM_QUALITY]: 0 }, chunkSize: BLOCK_BYTES };

const [compress, decompress] = [promisify(brotliCompress), promisify(brotliDecompress)];

/** Passes the pieces on, and keeps them. Once they have ended, `kept.size` is their length and all are stored. */
export async function* keepBytes(
  tx: Queryable,
  deliveryId: number,
  pieces: AsyncIterable<Buffer>,
  kept: { size: number },
): AsyncGenerator<Buffer, void> {
  let number = 0;
  let storing: Promise<unknown> = Promise.resolve();
  /** Compresses this block while the one before it is being written. */
  async function store(block: Buffer): Promise<void> {
    const [values, before] = [{ deliveryId, number: number++ }, storing];
    storing = Promise.all([compress(block, COMPRESSION), before]).then(([bytes]) =>
      tx.insert(deliveryBlocks).values({ ...values, bytes }),
    );
    storing.catch(() => undefined);
    await before;
  }

  let held: Buffer[] = [];
  let heldBytes = 0;
  try {
    for await (const piece of pieces) {
      kept.size += piece.length;
      held.push(piece);
      for (heldBytes += piece.length; heldBytes >= BLOCK_BYTES; heldBytes -= BLOCK_BYTES) {
        const all = heldBytes === piece.length ? piece : Buffer.concat(held);
        held = [all.subarray(BLOCK_BYTES)];
        await store(all.subarray(0, BLOCK_BYTES));
      }
      yield piece;
    }
    if (heldBytes > 0) await store(Buffer.concat(held));
  } finally {
    await storing;
  }
}

export interface KeptBytes {
  read: () => AsyncIterable<Buffer>;
  seekable: { size: number; readPart: (start: number, end: number) => AsyncIterable<Buffer> };
}

export function keptBytes(db: Queryable, deliveryId: number, size: number): KeptBytes {
  // Readers look at a file's beginning several times, and at a zip's end in many small steps.
  const blocks = new LRUCache<number, Buffer>({
    max: 3,
    ignoreFetchAbort: true,
    async fetchMethod(number) {
      const [block] = await db
        .select({ bytes: deliveryBlocks.bytes })
        .from(deliveryBlocks)
        .where(and(eq(deliveryBlocks.deliveryId, deliveryId), eq(deliveryBlocks.number, number)));
      if (!block) throw new Failure('not-proved', `Part of delivery ${deliveryId} is gone from the database`);
      return decompress(block.bytes, { chunkSize: BLOCK_BYTES + 1 });
    },
  });
  async function* readPart(start: number, end: number): AsyncGenerator<Buffer, void> {
    for (let number = Math.floor(start / BLOCK_BYTES); number * BLOCK_BYTES < end; number += 1) {
      const offset = number * BLOCK_BYTES;
      const block = await blocks.forceFetch(number);
      // The next block comes while this one is read. A fault there is thrown when its turn comes.
      if (number > 0 && offset + BLOCK_BYTES < end) blocks.fetch(number + 1).catch(() => undefined);
      yield block.subarray(Math.max(0, start - offset), end - offset);
    }
  }
  return { read: () => readPart(0, size), seekable: { size, readPart } };
}
