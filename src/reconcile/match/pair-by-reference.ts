// The first pass of matching: one statement that turns the new and carried rows of some partitions into exact pairs and
// open items. Nearly every row has exactly one equal on the other side, and hashing finds those. Only the rest are
// unpacked in full and sorted.
//
//   reference  ours   theirs
//   A          10.00  10.00         paired by hashing
//   B           5.00   5.00, 5.00   the older line is paired by sorting, and the other stays open as a `duplicate`
//   C           7.00   7.50         both stay open, as `amount_differs`
import { type SQL, sql } from 'drizzle-orm';
import { type Side } from '../../db/schema/deliveries.js';
import { matchBlocks, movements } from '../../db/schema/matches.js';
import { openItems } from '../../db/schema/open-items.js';
import { accountIn, rowBlocks } from '../../db/schema/rows.js';
import { sources } from '../../db/schema/sources.js';
import { type Day, sourceIds } from '../day.js';
import { clocksOf, type ReconcileJob } from '../definition.js';
import { endItems, openIn } from '../open-items.js';
import { businessDayOf } from '../read/table-query.js';
import { IS_DISPUTE, ROW_COLUMNS, rowIdOf, TAG, UNPACKED_ROW_ID, withOccurrence } from '../row-sql.js';
import { BREAK_KIND, SAME_REFERENCE } from './classify-breaks.js';

/**
 * The day from which a row is in transit. A payment after the other side's cut-off starts a day later. Of several
 * sources, the earliest cut-off counts.
 */
function sinceOf(job: ReconcileJob): SQL {
  const byTheClocksOf = (side: Side): SQL => {
    const own = clocksOf(job, side).filter(({ timeZone, cutOff }) => cutOff ?? timeZone !== job.timeZone);
    const dates = own.map(({ timeZone, cutOff }) => businessDayOf(sql`at`, timeZone, cutOff));
    return sql`greatest(${sql.join([sql`date`, ...dates], sql`, `)})`;
  };
  return sql`coalesce(since, case when is_ours then ${byTheClocksOf('theirs')} else ${byTheClocksOf('ours')} end)`;
}

/** Orders identical rows in a way that a corrected file does not change. */
const ACCOUNT = sql.raw(`details::jsonb ->> 'account'`);

/**
 * A row that a person has unmatched, or that is partly paid. `match_blocks` can record neither, so it is not paired
 * here.
 */
export const IS_LEFT_TO_THE_RULES = sql.raw('(unmatched_by is not null or whole is not null)');

export interface Pairing {
  /** Some of the day's entries are repeats, and do not count. */
  hasRepeats: boolean;
  /** Only rows of the same account are equal. The rules later pair a row that names no account with one that does. */
  withinAccounts: boolean;
  /** Some rows are chargebacks, which pair only with chargebacks. */
  hasDisputes: boolean;
}

/** The rows that one statement pairs, and when two of them are equal. */
interface Scope {
  day: Day;
  inParts: SQL;
  /** The day before's open rows, with the alias `carried`. */
  carried: SQL;
  hasRepeats: boolean;
  /** Tests whether a row may pair at all. None may unless `reference` is the job's first rule. */
  hasUsableReference: SQL;
  /** What must be equal besides reference, amount and currency. Without it, hashing leaves the details packed. */
  extraKey?: SQL;
}

const andExtraKey = ({ extraKey }: Scope): SQL | undefined => sql`, extra_key`.if(extraKey);

/** The day's blocks that pass a test. The view `rows` is not used, as it unpacks every array, needed or not. */
function blocksWhere({ day }: Scope, test: SQL): SQL {
  return sql`${rowBlocks} join (
      select id as source_id, side = 'ours' as is_ours, case side when 'ours' then 1 else -1 end as sign, date
      from ${sources} where id = any(${sourceIds(day)})) as source using (source_id)
    where source_id = any(${sourceIds(day)}) and ${test}`;
}

/** Adds `extra_key` to `rows`, and leaves out repeated entries. `rowId` gives a row's id from the alias of `rows`. */
function comparable({ day, extraKey, hasRepeats }: Scope, rows: SQL, rowId: (alias: SQL) => SQL): SQL {
  const isNoRepeat = sql`where not exists (
    select from ${movements} where run_id = ${day.run.id} and type = 'repeated' and row_id = ${rowId(sql`all_rows`)})`;
  return sql`(
    select * ${sql`, ${extraKey} as extra_key`.if(extraKey)} from (${rows}) as all_rows ${isNoRepeat.if(hasRepeats)}) as candidates`;
}

/** Only what hashing needs. The id is positive for ours, negative for theirs, and 0 for a row that is left to the rules. */
function narrowRows(scope: Scope, inBucket: SQL): SQL {
  const rows = sql`
    select sign * (${UNPACKED_ROW_ID}) as id, unnest(refs) collate "C" as reference, unnest(amounts) as amount
      ${sql`, unnest(details) as details`.if(scope.extraKey)}
    from ${blocksWhere(scope, inBucket)}
    union all
    select case when ${IS_LEFT_TO_THE_RULES} then 0 when side = 'ours' then row_id else -row_id end, reference collate "C", amount
      ${sql`, details::text`.if(scope.extraKey)}
    from ${scope.carried} where ${inBucket}`;
  return comparable(scope, rows, (alias) => sql`abs(${alias}.id)`);
}

/** Every column that an open item needs, of the rows that pass a test. `tag` and `kind` are null for a new row. */
function fullRows(scope: Scope, test: SQL): SQL {
  const unpacked = sql`
    select source_id, is_ours, currency, part, date, unnest(lines) as line, unnest(refs collate "C") as reference, unnest(amounts) as amount,
      unnest(instants) as at, unnest(keys) as key, unnest(texts) as text, unnest(details) as details
    from ${blocksWhere(scope, scope.inParts)}`;
  const rows = sql`
    select ${rowIdOf(sql`line`)} as id, is_ours, reference, amount, currency collate "C", null::integer[] as unmatched_by, null::numeric as whole,
      part, date, null::date as since, at, key, text, details, null as tag, false as repeats, false as cancelled, null as kind
    from (${unpacked}) as unpacked where ${test}
    union all
    select row_id, side = 'ours', reference collate "C", amount, currency collate "C", unmatched_by, whole,
      part, date, since, null, key, text, details::text, tag, repeats, cancelled, kind
    from ${scope.carried} where ${scope.inParts} and ${test}`;
  return comparable(scope, rows, (alias) => sql`${alias}.id`);
}

/**
 * Step 1. Groups equal rows, one currency of one partition at a time, so that the hash table fits the processor's cache.
 * A group of one positive and one negative id is a pair. The references of all other groups go on to step 2.
 */
function pairByHashing(scope: Scope): SQL {
  const { day, inParts, carried, hasUsableReference } = scope;
  const buckets = sql`
    select part, currency from ${rowBlocks} where source_id = any(${sourceIds(day)}) and ${inParts}
    union select part, currency from ${carried} where ${inParts}`;
  const groups = sql`
    select reference, amount, max(id) as ours, -min(id) as theirs,
      count(*) = 2 and min(id) < 0 and max(id) > 0 and ${hasUsableReference} as is_pair
    from ${narrowRows(scope, sql`part = bucket.part and currency = bucket.currency`)}
    group by reference, amount ${andExtraKey(scope)} offset 0`;
  return sql`
    select * from (${buckets}) as bucket, lateral (
      select array_agg(ours) filter (where is_pair) as ours, array_agg(theirs) filter (where is_pair) as theirs,
        sum(amount) filter (where is_pair) as total, array_agg(reference) filter (where not is_pair) as other_references
      from (${groups}) as equals) as found`;
}

/** Step 2. Ranks equal rows on each side, oldest first. `pairs` is how many of them both sides have. */
function rankTheRest(scope: Scope, hashed: SQL): SQL {
  const equalIn = sql`reference, amount, currency ${andExtraKey(scope)}`;
  const mayPair = sql`${scope.hasUsableReference} and not ${IS_LEFT_TO_THE_RULES}`;
  const oldestFirst = sql`${IS_LEFT_TO_THE_RULES}, date, length(key), key, ${ACCOUNT}, id`;
  const identicalIn = sql`reference, amount, currency, is_ours, tag, date, key, coalesce(text, '')`;
  return sql`
    select *, row_number() over (partition by ${equalIn}, is_ours order by ${oldestFirst}) as rank,
      least(count(*) filter (where is_ours and ${mayPair}) over equal, count(*) filter (where not is_ours and ${mayPair}) over equal) as pairs,
      count(*) over equal as equal_rows,
      row_number() over (partition by ${identicalIn} order by ${ACCOUNT}, id) as occurrence
    from ${fullRows(scope, sql`reference collate "C" in (select unnest(other_references) from ${hashed})`)}
    window equal as (partition by ${equalIn})`;
}

/** Step 3. Pairs the rows of the same rank. A group of just two has been paired by step 1. */
function pairByRank(scope: Scope, ranked: SQL): SQL {
  return sql`
    select currency, amount, min(id) filter (where is_ours) as ours, min(id) filter (where not is_ours) as theirs from ${ranked}
    where rank <= pairs and equal_rows > 2 group by reference, amount, currency ${andExtraKey(scope)}, rank`;
}

function insertPairs({ day }: Scope, hashed: SQL, pairedByRank: SQL): SQL {
  return sql`
    insert into ${matchBlocks} (run_id, currency, ours, theirs, total)
    select ${day.run.id}::integer, currency, ours, theirs, total from ${hashed} where ours is not null
    union all
    select ${day.run.id}, currency, array_agg(ours), array_agg(theirs), sum(amount) from ${pairedByRank} group by currency`;
}

/** Step 4. Gives each unpaired row its tag and its kind of break. A carried row that `is_unchanged` is not stored again. */
function classifyUnpaired(job: ReconcileJob, { day }: Scope, ranked: SQL): SQL {
  const unpaired = sql`
    select part, id as row_id, case when is_ours then 'ours' else 'theirs' end as side, date, ${sinceOf(job)} as since,
      key, reference, amount, currency, text, details::jsonb, unmatched_by, whole, repeats or pairs > 0 as repeats, cancelled,
      occurrence, tag as carried_tag, kind as carried_kind, repeats as carried_repeats
    from ${ranked} where rank > pairs`;
  return sql`
    select *, ${isCarrying(day)} and (kind, repeats) is not distinct from (carried_kind, carried_repeats) as is_unchanged
    from (select *, coalesce(carried_tag, ${withOccurrence(TAG, sql`occurrence`)}) as tag, ${BREAK_KIND} as kind
      from (${unpaired}) as unpaired ${SAME_REFERENCE}) as kinds`;
}

/** Whether the revision reads unchanged open rows from earlier ones, and does not store them all anew. */
function isCarrying({ basis }: Day): boolean {
  return Boolean(basis?.length);
}

/** Ends the carried rows that were paired, or that have changed and are stored anew. */
function endCarried({ day, carried, inParts }: Scope, stillOpen: SQL): SQL {
  const isUnchanged = sql`exists (select from ${stillOpen} o where is_unchanged and o.row_id = carried.row_id)`;
  return endItems(day.run.id, sql`select * from ${carried} where ${inParts} and not ${isUnchanged}`);
}

/** The statement that pairs a range of partitions, both ends included. */
export function pairByReference(
  job: ReconcileJob,
  day: Day,
  [firstPart, lastPart]: [number, number],
  { hasRepeats, withinAccounts, hasDisputes }: Pairing,
): SQL {
  const extraKeys = [withinAccounts && accountIn(sql`details::jsonb`), hasDisputes && IS_DISPUTE].filter(
    (key) => key !== false,
  );
  const scope: Scope = {
    day,
    hasRepeats,
    inParts: sql`part between ${firstPart} and ${lastPart}`,
    carried: sql`${openIn(day.openingRunId)} as carried`,
    hasUsableReference: sql.raw(job.rules[0]?.by === 'reference' ? `reference <> ''` : 'false'),
    extraKey: sql`concat(${sql.join(extraKeys, sql`, `)})`.if(extraKeys.length > 0),
  };
  return sql`
    with hashed as materialized (${pairByHashing(scope)}),
    ranked as materialized (${rankTheRest(scope, sql`hashed`)}),
    paired_by_rank as (${pairByRank(scope, sql`ranked`)}),
    stored_pairs as (${insertPairs(scope, sql`hashed`, sql`paired_by_rank`)}),
    still_open as materialized (${classifyUnpaired(job, scope, sql`ranked`)})
    ${sql`, ended as (${endCarried(scope, sql`still_open`)})`.if(isCarrying(day))}
    insert into ${openItems} (run_id, ${ROW_COLUMNS}, repeats, cancelled, kind)
    select ${day.run.id}, ${ROW_COLUMNS}, repeats, cancelled, kind from still_open where not is_unchanged`;
}
