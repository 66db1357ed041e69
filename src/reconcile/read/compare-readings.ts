// Counts the lines that each new reading shares with the other deliveries of its source, day by day.
import { eq, sql } from 'drizzle-orm';
import { rowsOf } from '../../db/database.js';
import { planForManyRows } from '../../db/many-rows.js';
import { type Overlap, readings } from '../../db/schema/deliveries.js';
import { rowBlocks, sources } from '../../db/schema/reconcile.js';
import { transaction } from '../../db/transaction.js';
import type { Slice } from '../../engine/chunks.js';
import type { ReadDelivery } from '../deliveries/overlap.js';
import type { Delivery } from '../deliveries/stored.js';
import { idArray } from '../published.js';

interface SharedDay {
  later: ReadDelivery;
  earlier: ReadDelivery;
  date: string;
  sourceIds: number[];
}

/** A file under a name with a date is replaced by its next version, so the two need no comparing. */
function sharedDaysOf(deliveries: Delivery[]): SharedDay[] {
  const read = deliveries.filter((one): one is ReadDelivery =>
    Boolean(one.reading && !one.withdrawnBy && !one.opensDay),
  );
  const byDay = new Map<string, { delivery: ReadDelivery; sourceId: number }[]>();
  const shared: SharedDay[] = [];
  for (const later of read.sort((one, other) => one.reading.id - other.reading.id)) {
    for (const { date, sourceId } of later.reading.days.filter(({ rows }) => rows > 0)) {
      const key = JSON.stringify([later.side, later.source, date]);
      const others = byDay.get(key) ?? [];
      for (const { delivery: earlier, sourceId: earlierId } of later.reading.overlaps ? [] : others)
        if (earlier.name !== later.name || !(earlier.namedDate ?? later.namedDate))
          shared.push({ later, earlier, date, sourceIds: [earlierId, sourceId] });
      others.push({ delivery: later, sourceId });
      byDay.set(key, others);
    }
  }
  return shared;
}

/** Lines are the same if their reference, amount, currency and account are and, without a reference, their date and text. */
function countShared(sourceIds: number[]): ReturnType<typeof sql> {
  return sql`
    with lines as materialized (
      select source_id, day, reference, amount, currency, count(*) as copies,
        concat(details::jsonb ->> 'account', case when reference = '' then concat(date, text) end) as particulars
      from (select source_id, s.date as day, currency, unnest(refs) collate "C" as reference, unnest(amounts) as amount,
          unnest(dates) as date, unnest(texts) as text, unnest(details) as details
        from ${rowBlocks} join ${sources} s on s.id = source_id where source_id = any(${idArray(sourceIds)})) as unpacked
      group by 1, 2, 3, 4, 5, 7)
    select concat(one.source_id, ',', other.source_id) as pair, sum(least(one.copies, other.copies))::integer as shared
    from lines one join lines other using (day, reference, amount, currency, particulars)
    where one.source_id <> other.source_id group by 1`;
}

export async function compareReadings({ db, signal }: Slice, deliveries: Delivery[]): Promise<void> {
  const fresh = deliveries.flatMap(({ reading }) => (reading && !reading.overlaps ? reading.id : []));
  if (fresh.length === 0) return;
  const days = sharedDaysOf(deliveries);
  await transaction(
    db,
    async (tx) => {
      await planForManyRows(tx);
      const ids = [...new Set(days.flatMap(({ sourceIds }) => sourceIds))];
      const counts = ids.length ? await rowsOf<{ pair: string; shared: number }>(tx, countShared(ids)) : [];
      const sharedBy = new Map(counts.map(({ pair, shared }) => [pair, shared]));
      const overlaps = new Map(fresh.map((id) => [id, new Map<number, Overlap>()]));
      for (const { later, earlier, date, sourceIds } of days) {
        const [own, readingId] = [overlaps.get(later.reading.id), earlier.reading.id];
        const overlap = own?.get(readingId) ?? { readingId, shared: {} };
        overlap.shared[date] = sharedBy.get(String(sourceIds)) ?? 0;
        own?.set(readingId, overlap);
      }
      for (const [id, own] of overlaps)
        await tx
          .update(readings)
          .set({ overlaps: [...own.values()] })
          .where(eq(readings.id, id));
    },
    { signal },
  );
}
