import { sql, type SQL } from 'drizzle-orm';
import { binaryArray, ELEMENTS, HEADER_BYTES } from '../db/binary-array.js';
import { rowsOf } from '../db/database.js';
import { planForManyRows } from '../db/many-rows.js';
import { transaction } from '../db/transaction.js';
import { isDue } from './conditions.js';
import type { ExpireContext } from './outbox.js';

/** Bounds the memory, here and on the server. The next sweep finds the rest. */
const MOST_PLACES = 1_000_000;
const PLACES_IN_A_GROUP = 25_000;
const PLACE_BYTES = ELEMENTS.tid.bytes;

export interface Places {
  count: number;
  array: SQL;
}

export interface DuePlaces {
  count: number;
  /** The next so many, or as many as are left. */
  take: (count: number) => Places;
}

/**
 * Where the due rows are, from a single scan. Asking anew for each chunk would step over all that are already expired,
 * and a place that has since come to hold another row does no harm, as the update tests each row again.
 */
export async function scanDuePlaces({ db, job }: ExpireContext, which: SQL, graceMs: number): Promise<DuePlaces> {
  const due = sql`select ctid from ${job.table} where ${isDue(job, -graceMs)} and ${which} limit ${MOST_PLACES}`;
  const groups = await transaction(db, async (tx) => {
    await planForManyRows(tx);
    return rowsOf<{ places: Buffer }>(
      tx,
      sql`select substr(array_send(places[first:first + ${PLACES_IN_A_GROUP - 1}]), ${HEADER_BYTES + 1}) as places
          from (select places, generate_series(1, cardinality(places), ${PLACES_IN_A_GROUP}) as first
            from (select array(${due}) as places offset 0) as found) as groups`,
    );
  });
  let waiting = Buffer.concat(groups.splice(0).map(({ places }) => places));
  return {
    count: waiting.length / PLACE_BYTES,
    take(count) {
      const taken = waiting.subarray(0, count * PLACE_BYTES);
      waiting = waiting.subarray(taken.length);
      return { count: taken.length / PLACE_BYTES, array: binaryArray('tid', [taken]) };
    },
  };
}
