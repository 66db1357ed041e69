// Copies the opening position of a table: the rows that were still open before the job's first day. The `opening`
// condition stops being true as they are paid, so the copy is stored as a delivery.
import { getTableName, type SQL, sql } from 'drizzle-orm';
import { Refusal } from '../../base/errors.js';
import { data, message } from '../../base/message.js';
import { type CalendarDate } from '../../calendar/dates.js';
import { onlyRow, type Queryable, queryRows } from '../../db/database.js';
import { deliveries, readings, type Side } from '../../db/schema/deliveries.js';
import { rowBlocks } from '../../db/schema/rows.js';
import { sources } from '../../db/schema/sources.js';
import { transaction } from '../../db/transaction.js';
import type { Slice } from '../../engine/chunks.js';
import { CURRENCY_CODE } from '../../money/currency.js';
import type { ReconcileContext } from '../context.js';
import type { TableSide } from '../definition.js';
import { requireKnownUnits } from '../read/copy-table.js';
import { recordTotals, storeRows } from '../read/row-blocks.js';
import { inChunks, TABLE_COLUMNS } from '../read/table-chunks.js';
import { currencyCodeOf, IS_AN_AMOUNT, tableQuery } from '../read/table-query.js';

/** Stores a chunk of rows, each in the reading's source for its date, and returns how many there were. */
async function storeChunk(
  tx: Queryable,
  chunk: SQL,
  { readingId, side, name, setting }: { readingId: number; side: Side; name: string; setting: string },
): Promise<number> {
  const store = storeRows(sql`source_id`, {
    rows: sql`select * from opening join (table known union all table made) as dates using (date) where is_usable`,
    currencyCode: sql`currency`,
    extras: { keys: sql`key`, instants: sql`at`, details: sql`details` },
  });
  const currency = currencyCodeOf(sql`written_currency collate "C"`);
  const { rows, unusable } = onlyRow(
    await queryRows<{ rows: number; unusable: string | null }>(
      tx,
      sql`with opening as materialized (
            select *, ${currency} as currency,
              (key is not null and ${IS_AN_AMOUNT} and ${currency} ~ ${CURRENCY_CODE.source}) is true as is_usable
            from (${chunk}) as chunk),
          known as (select id as source_id, date from ${sources} where reading_id = ${readingId}),
          made as (
            insert into ${sources} (reading_id, date, side, name, fingerprint)
            select ${readingId}, date, ${side}, ${name}, '' from (select date from opening except select date from known) as new
            returning id as source_id, date),
          stored as (${store})
          select count(*)::integer as rows, min(coalesce(key, 'no id')) filter (where not is_usable) as unusable from opening`,
    ),
  );
  if (unusable === null) return rows;
  throw new Refusal(
    'bad-rows',
    message`${setting}.opening has a row without an id, an amount or a currency code (${data(unusable)}); correct it, or leave it out`,
  );
}

export async function copyOpening(
  { db, job, jobId }: ReconcileContext,
  { signal }: Slice,
  { side, table, firstDay }: { side: Side; table: TableSide; firstDay: CalendarDate },
): Promise<void> {
  const [setting, name, now] = [`jobs.${job.name}.${side}`, getTableName(table.table), new Date()];
  const about = {
    jobId,
    side,
    source: side,
    name,
    origin: 'table',
    format: 'table',
    opensDay: firstDay,
    isWhole: true,
  };
  const facts = {
    format: 'table',
    covers: [],
    isDatedByLines: true,
    isInterim: false,
    hasIdentities: false,
    rejected: 0,
  };
  await transaction(
    db,
    async (tx) => {
      const query = await tableQuery(tx, setting, table, job.timeZone);
      const delivery = onlyRow(
        await tx
          .insert(deliveries)
          .values({ ...about, takenAt: now, seenAt: now })
          .returning(),
      );
      const values = { deliveryId: delivery.id, settings: '', execution: '', readAt: now, facts, isCompared: true };
      const reading = onlyRow(await tx.insert(readings).values(values).returning());
      await inChunks(tx, query.openBefore(firstDay), { ...TABLE_COLUMNS, date: 'date' }, (chunk) =>
        storeChunk(tx, chunk, { readingId: reading.id, side, name, setting }),
      );
      await recordTotals(tx, reading.id);
      const currencies = sql`select distinct currency from ${rowBlocks} join ${sources} on id = source_id where reading_id = ${reading.id}`;
      requireKnownUnits(setting, table, await queryRows<{ currency: string }>(tx, currencies));
    },
    { signal },
  );
}
