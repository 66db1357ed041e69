// Finds the due rows of a sweep in one scan, as their physical addresses (`ctid`), and hands those out chunk by chunk.
import { sql, type SQL } from 'drizzle-orm';
import { queryRows } from '../db/database.js';
import { planForManyRows } from '../db/planner-settings.js';
import { transaction } from '../db/transaction.js';
import { qualifiedName } from '../db/user-tables.js';
import { isDue } from './conditions.js';
import type { ExpireContext } from './outbox.js';

/** Bounds the memory, here and on the server. The next sweep finds the rest. */
const MOST_CTIDS = 1_000_000;
/** The ctids are held as one text for each group, as a million separate strings would take three times the memory. */
const CTIDS_IN_A_GROUP = 100_000;

/** Some rows of one table or partition. */
interface Group {
  /** SQL that is true of that partition's rows. */
  isInPartition: string;
  count: number;
  /** As an array literal has them, such as `"(0,1)","(0,2)","(1,1)"`. */
  ctids: string;
}

/** The rows of one chunk. */
export interface CtidChunk {
  count: number;
  /** True of the rows at those ctids. */
  which: SQL;
}

export interface DueCtids {
  count: number;
  /** Takes the next `count` rows, or as many as are left in the current group. */
  take: (count: number) => CtidChunk;
}

/** Removes a group's first ctids, and returns them as an array literal. */
function takeArray(group: Group, count: number): string {
  let end = 0;
  for (let index = 0; index < count; index += 1) end = group.ctids.indexOf(')', end) + ')"'.length;
  const array = `{${group.ctids.slice(0, end)}}`;
  group.ctids = group.ctids.slice(end + ','.length);
  group.count -= count;
  return array;
}

/**
 * Scans for the due rows once, as a query for each chunk would step over all that are already expired. A ctid that has
 * since come to hold another row does no harm, as the update tests each row again.
 */
export async function scanDueCtids({ db, job }: ExpireContext, which: SQL, graceMs: number): Promise<DueCtids> {
  const due = sql`from ${job.table} where ${isDue(job, -graceMs)} and ${which} limit ${MOST_CTIDS}`;
  const hasPartitions = sql`(select relhassubclass from pg_class where oid = ${qualifiedName(job.table)}::regclass)`;
  // One array for a plain table, or one for each partition, as a ctid is unique only within its partition. The
  // partition's bounds keep the planner from searching all the others.
  const found = sql`
    select 'true' as "isInPartition", array(select ctid ${due}) as ctids where not ${hasPartitions}
    union all select concat('tableoid = ', tableoid, ' and ' || pg_get_partition_constraintdef(tableoid)), array_agg(ctid)
    from (select tableoid, ctid ${due}) as due where ${hasPartitions} group by tableoid`;
  const groups = await transaction(db, async (tx) => {
    await planForManyRows(tx);
    return queryRows<Group>(
      tx,
      sql`select "isInPartition", cardinality(slice) as count, concat('"', array_to_string(slice, '","'), '"') as ctids
          from (select "isInPartition", ctids[first:first + ${CTIDS_IN_A_GROUP - 1}] as slice
            from (select *, generate_series(1, cardinality(ctids), ${CTIDS_IN_A_GROUP}) as first
              from (${found} offset 0) as found) as starts offset 0) as groups`,
    );
  });
  return {
    count: groups.reduce((total, { count }) => total + count, 0),
    take(count) {
      const [group] = groups;
      if (!group) return { count: 0, which: sql`false` };
      const taken = Math.min(count, group.count);
      const array = takeArray(group, taken);
      if (group.count === 0) groups.shift();
      // The array is behind a subquery, or the planner would count it and choose to scan the whole table for each
      // chunk.
      const hasCtid = sql`ctid = any((select ${array}::tid[])::tid[])`;
      return { count: taken, which: sql`${hasCtid} and ${sql.raw(group.isInPartition)}` };
    },
  };
}
