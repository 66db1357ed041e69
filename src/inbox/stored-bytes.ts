// Stores each delivered file in the database, as compressed blocks, and reads it back.
import { promisify } from 'node:util';
import { brotliCompress, brotliDecompress, constants } from 'node:zlib';
import { and, eq } from 'drizzle-orm';
import { LRUCache } from 'lru-cache';
import { Failure } from '../base/errors.js';
import { settleAll } from '../base/settle-all.js';
import type { Queryable } from '../db/database.js';
import { deliveryBlocks } from '../db/schema/deliveries.js';

/** Stored blocks depend on this number, so it cannot change without a migration. */
const BLOCK_BYTES = 1 << 19;

const CONCURRENT_BLOCKS = 3;

/** Nearly the fastest setting, which still makes a statement four times smaller or more. */
const COMPRESSION = {
  params: { [constants.BROTLI_PARAM_QUALITY]: 1, [constants.BROTLI_PARAM_LGWIN]: 16 },
  chunkSize: BLOCK_BYTES / 2,
};

const [compress, decompress] = [promisify(brotliCompress), promisify(brotliDecompress)];

/**
 * Stores a stream of bytes while passing it through, so that the caller can hash it in the same pass. When the stream
 * has ended, every block is stored and `counter.size` is the total length.
 */
export async function* storeBytes(
  db: Queryable,
  deliveryId: number,
  pieces: AsyncIterable<Buffer>,
  counter: { size: number },
): AsyncGenerator<Buffer, void> {
  let number = 0;
  const storing: Promise<unknown>[] = [];
  /** Several blocks are compressed and written at once, and the caller waits only for the oldest. */
  async function store(block: Buffer): Promise<void> {
    const values = { deliveryId, number: number++ };
    const stored = compress(block, COMPRESSION).then((bytes) => db.insert(deliveryBlocks).values({ ...values, bytes }));
    // Prevents an unhandled rejection. The error is thrown later, when this block is awaited.
    stored.catch(() => undefined);
    if (storing.push(stored) > CONCURRENT_BLOCKS) await storing.shift();
  }

  let pending: Buffer[] = [];
  let pendingBytes = 0;
  try {
    for await (const piece of pieces) {
      counter.size += piece.length;
      pending.push(piece);
      for (pendingBytes += piece.length; pendingBytes >= BLOCK_BYTES; pendingBytes -= BLOCK_BYTES) {
        const all = pendingBytes === piece.length ? piece : Buffer.concat(pending);
        pending = [all.subarray(BLOCK_BYTES)];
        await store(all.subarray(0, BLOCK_BYTES));
      }
      yield piece;
    }
    if (pendingBytes > 0) await store(Buffer.concat(pending));
  } finally {
    await settleAll(storing);
  }
}

interface StoredBytes {
  read: () => AsyncIterable<Buffer>;
  seekable: { size: number; readPart: (start: number, end: number) => AsyncIterable<Buffer> };
}

/** Opens a stored file of `size` bytes, for reading as a whole or by range. */
export function storedBytes(db: Queryable, deliveryId: number, size: number, isZip: boolean): StoredBytes {
  // Cached, because readers go over a file's beginning several times, and over a zip's end again for each member. No more
  // blocks are kept than that needs, as one that lives long takes a full garbage collection to free.
  const blocks = new LRUCache<number, Buffer>({
    max: isZip ? 2 : 1,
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
      yield block.subarray(Math.max(0, start - offset), end - offset);
    }
  }
  return { read: () => readPart(0, size), seekable: { size, readPart } };
}
