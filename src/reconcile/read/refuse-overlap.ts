import { resolve } from 'node:path';
import { sql } from 'drizzle-orm';
import { rowsOf } from '../../db/database.js';
import { planForManyRows } from '../../db/many-rows.js';
import { rowBlocks, rows } from '../../db/schema/reconcile.js';
import { transaction } from '../../db/transaction.js';
import type { Slice } from '../../engine/chunks.js';
import { Refusal } from '../../base/errors.js';
import { statOf } from '../../statements/file.js';
import { idArray, type Source, sourcesOf } from '../published.js';

/**
 * Refuses two files of one day that mostly repeat each other, as a correction saved beside the original does: they
 * share half the lines of the smaller one. A single line that a much longer file also has is an ordinary duplicate.
 */
export async function refuseOverlap(
  { db, signal }: Slice,
  root: string,
  runId: number,
  unread: Source[],
): Promise<void> {
  if (unread.length < 2) return;
  const files = [...(await sourcesOf(db, runId)), ...(await sourcesOf(db, runId, true))].filter(({ id }) =>
    unread.some((one) => one.id === id),
  );
  const ids = idArray(files.map(({ id }) => id));
  const overlaps = await transaction(
    db,
    async (tx) => {
      await planForManyRows(tx);
      return rowsOf<{ pair: number[]; shared: string; isWithin: boolean }>(
        tx,
        sql`
          with sizes as (select source_id, sum(rows) as size from ${rowBlocks} where source_id = any(${ids}) group by 1),
          lines as materialized (
            select source_id, reference, amount, currency, count(*) as copies,
              case when reference = '' then concat(date, text) else '' end as particulars
            from ${rows} where source_id = any(${ids}) group by 1, 2, 3, 4, 6),
          pairs as (
            select one.source_id as one, other.source_id as other, sum(least(one.copies, other.copies)) as shared
            from lines one join lines other using (reference, amount, currency, particulars)
            where one.source_id < other.source_id group by 1, 2)
          select array[one, other] as pair, shared, shared = least(a.size, b.size) as "isWithin" from pairs
          join sizes a on a.source_id = one join sizes b on b.source_id = other
          where 2 * shared >= least(a.size, b.size) and (shared > 1 or greatest(a.size, b.size) <= 2)
          order by 1`,
      );
    },
    { signal },
  );
  // Entries with the bank's ids are counted once. Only two versions of one statement that disagree are a problem.
  const overlap = overlaps.find(({ pair, isWithin }) => {
    const [one, other] = files.filter(({ id }) => pair.includes(id)).map(({ facts }) => facts);
    if (!one?.identified || !other?.identified) return true;
    return (
      !isWithin &&
      one.sections.some(
        ({ account, id }) => id && other.sections.some((same) => same.account === account && same.id === id),
      )
    );
  });
  if (!overlap) return;
  const pair = await Promise.all(
    files
      .filter(({ id }) => overlap.pair.includes(id))
      .map(async ({ name }) => ({ name, savedAt: (await statOf(resolve(root, name)))?.mtimeMs ?? 0 })),
  );
  const [older, newer] = pair
    .sort((a, b) => a.savedAt - b.savedAt || a.name.length - b.name.length)
    .map(({ name }) => name);
  throw new Refusal(
    'bad-file',
    `${older} and ${newer} repeat ${overlap.shared} of each other's lines, which would be counted twice; ` +
      `if ${newer} is the correction, remove ${older}`,
    { file: older },
  );
}
