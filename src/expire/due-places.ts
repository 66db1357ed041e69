import { sql, type SQL } from 'drizzle-orm';
import { binaryArray, ELEMENTS, HEADER_BYTES } from '../db/binary-array.js';
import { streamRows } from '../db/stream.js';
import { isDue } from './conditions.js';
import { isNotBackingOff } from './failing-rows.js';
import type { ExpireContext } from './outbox.js';

/** Bounds the server's memory. The next sweep finds the rest. */
const MOST_PLACES = 2_000_000;
const PLACES_IN_A_GROUP = 25_000;
const PLACE_BYTES = ELEMENTS.tid.bytes;

export interface Places {
  count: number;
  array: SQL;
}

/**
 * Where the due rows are, from a single scan. Asking anew for each chunk would step over all that are already expired,
 * and a place that has since come to hold another row does no harm, as the update tests each row again.
 */
export class DuePlaces {
  private readonly groups: AsyncGenerator<{ places: Buffer }, void>;
  private waiting = Buffer.alloc(0);

  constructor(context: ExpireContext, graceMs: number) {
    const { db, job } = context;
    const due = sql`select ctid from ${job.table} where ${isDue(job, -graceMs)} and ${isNotBackingOff(context)} limit ${MOST_PLACES}`;
    const query = sql`
      select substr(array_send(places[first:first + ${PLACES_IN_A_GROUP - 1}]), ${HEADER_BYTES + 1}) as places
      from (select places, generate_series(1, cardinality(places), ${PLACES_IN_A_GROUP}) as first
        from (select array(${due}) as places offset 0) as found) as groups`;
    this.groups = streamRows(db, query, 1);
  }

  /** Whether there are at least this many left. */
  async has(count: number): Promise<boolean> {
    while (this.waiting.length < count * PLACE_BYTES) {
      const { value: group } = await this.groups.next();
      if (!group) return false;
      this.waiting = Buffer.concat([this.waiting, group.places]);
    }
    return true;
  }

  async take(count: number): Promise<Places> {
    await this.has(count);
    const taken = this.waiting.subarray(0, count * PLACE_BYTES);
    this.waiting = this.waiting.subarray(taken.length);
    return { count: taken.length / PLACE_BYTES, array: binaryArray('tid', [taken]) };
  }

  close(): Promise<unknown> {
    return this.groups.return();
  }
}
