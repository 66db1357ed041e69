import { sql, type SQL } from 'drizzle-orm';
import { binaryArray, ELEMENTS, HEADER_BYTES } from '../db/binary-array.js';
import { rowsOf } from '../db/database.js';
import { planForManyRows } from '../db/many-rows.js';
import { transaction } from '../db/transaction.js';
import { qualifiedName } from '../db/user-tables.js';
import { isDue } from './conditions.js';
import type { ExpireContext } from './outbox.js';

/** Bounds the memory, here and on the server. The next sweep finds the rest. */
const MOST_PLACES = 1_000_000;
const PLACES_IN_A_GROUP = 25_000;
const PLACE_BYTES = ELEMENTS.tid.bytes;

/** Some places in one table or partition. */
interface Group {
  /** SQL that is true of that partition's rows. */
  isInPartition: string;
  places: Buffer;
}

export interface Places {
  count: number;
  /** True of the rows at those places. */
  which: SQL;
}

export interface DuePlaces {
  count: number;
  /** The next so many, or as many as are left in one partition. */
  take: (count: number) => Places;
}

/**
 * Where the due rows are, from a single scan. Asking anew for each chunk would step over all that are already expired,
 * and a place that has since come to hold another row does no harm, as the update tests each row again.
 */
export async function scanDuePlaces({ db, job }: ExpireContext, which: SQL, graceMs: number): Promise<DuePlaces> {
  const due = sql`from ${job.table} where ${isDue(job, -graceMs)} and ${which} limit ${MOST_PLACES}`;
  const hasPartitions = sql`(select relhassubclass from pg_class where oid = ${qualifiedName(job.table)}::regclass)`;
  // Each partition numbers its places by itself. Its bounds keep the planner from looking in all the others.
  const found = sql`
    select 'true' as "isInPartition", array(select ctid ${due}) as places where not ${hasPartitions}
    union all select concat('tableoid = ', tableoid, ' and ' || pg_get_partition_constraintdef(tableoid)), array_agg(ctid)
    from (select tableoid, ctid ${due}) as due where ${hasPartitions} group by tableoid`;
  const groups = await transaction(db, async (tx) => {
    await planForManyRows(tx);
    return rowsOf<Group>(
      tx,
      sql`select "isInPartition", substr(array_send(places[first:first + ${PLACES_IN_A_GROUP - 1}]), ${HEADER_BYTES + 1}) as places
          from (select *, generate_series(1, cardinality(places), ${PLACES_IN_A_GROUP}) as first
            from (${found} offset 0) as found) as groups`,
    );
  });
  return {
    count: groups.reduce((count, { places }) => count + places.length / PLACE_BYTES, 0),
    take(count) {
      const [group] = groups;
      if (!group) return { count: 0, which: sql`false` };
      const taken = group.places.subarray(0, count * PLACE_BYTES);
      group.places = group.places.subarray(taken.length);
      if (group.places.length === 0) groups.shift();
      // Behind a subquery, or the planner would count the places and choose to scan the whole table for each chunk.
      const isAtPlace = sql`ctid = any((select ${binaryArray('tid', [taken])})::tid[])`;
      return { count: taken.length / PLACE_BYTES, which: sql`${isAtPlace} and ${sql.raw(group.isInPartition)}` };
    },
  };
}
