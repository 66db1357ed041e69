import { sql } from 'drizzle-orm';
import { type Queryable, rowsOf } from '../../db/database.js';
import { movements, rowBlocks, sources } from '../../db/schema/reconcile.js';
import { type Day, sourceIds } from '../day.js';
import { ROW_COLUMNS, rowIdArray, sourcesInChain, storedRows, UNPACKED_ROW_ID } from '../rows.js';

/**
 * Takes out each of the day's entries that an earlier statement has too, by the bank's id and the same content. Two
 * that look alike within one file are two, so it is the nth of an identity that repeats the nth.
 */
export async function markRepeatedEntries(tx: Queryable, day: Day): Promise<void> {
  const spans = day.sources.flatMap(({ facts }) => facts?.identified ?? []).sort();
  const nearby = sourcesInChain(
    day,
    sql`not s.corrects and s.facts -> 'identified' ->> 0 <= ${spans.at(-1)} collate "C" and s.facts -> 'identified' ->> 1 >= ${spans[0]} collate "C"`,
  );
  const repeats = await rowsOf<{ id: string }>(
    tx,
    sql`with entries as materialized (
          select ${UNPACKED_ROW_ID} as id, source_id, s.side, s.date, s.name, unnest(identities) as identity
          from ${rowBlocks} join ${sources} s on s.id = source_id where source_id = any(${nearby}) and cardinality(${nearby}) > 1),
        shared as (select *, row_number() over (partition by source_id, identity order by id) as nth from entries
          where identity in (select identity from entries group by identity having min(source_id) <> max(source_id)))
        select id from (select id, source_id, row_number() over (partition by side, identity, nth order by date, name) as sighting from shared) as sighted
        where sighting > 1 and source_id = any(${sourceIds(day)})`,
  );
  if (repeats.length === 0) return;
  const rows = storedRows(sourceIds(day), sql`id in (select unnest(${rowIdArray(repeats.map(({ id }) => id))}))`);
  await tx.execute(
    sql`insert into ${movements} (run_id, type, effective, ${ROW_COLUMNS}) select ${day.run.id}, 'repeated', ${day.date}, * from (${rows}) as rows`,
  );
}
