// Copies one day of the user's table into `row_blocks`, without the rows leaving the database.
import { eq, type SQL, sql } from 'drizzle-orm';
import { Refusal } from '../../base/errors.js';
import { data, message } from '../../base/message.js';
import { type Queryable, queryRows } from '../../db/database.js';
import { rowBlocks } from '../../db/schema/rows.js';
import { sources } from '../../db/schema/sources.js';
import type { Chunk } from '../../engine/chunks.js';
import type { SetAsideItem } from '../../engine/set-aside.js';
import { CURRENCY_CODE } from '../../money/currency.js';
import type { ReconcileJob, TableSide } from '../definition.js';
import type { Source } from '../published.js';
import { storeRejected, storeRows } from './row-blocks.js';
import { inChunks, TABLE_COLUMNS } from './table-chunks.js';
import { currencyCodeOf, IS_AN_AMOUNT, minorUnitDigits, tableQuery } from './table-query.js';

// Rows that lack something are packed under a reason in place of their currency, so one pass finds them too.
const UNUSABLE = '!';

interface CurrencyCount {
  currency: string;
  rows: number;
  total: string;
}

const rowsIn = (counts: { rows: number }[]): number => counts.reduce((sum, { rows }) => sum + rows, 0);

/**
 * Deletes the blocks that were packed under a reason or a bad currency code, and returns their rows to be set aside.
 */
async function takeOutUnusable(tx: Queryable, source: Source, currencies: string[]): Promise<SetAsideItem[]> {
  const taken = await queryRows<{ key: string | null; reference: string; currency: string }>(
    tx,
    sql`with taken as (
          delete from ${rowBlocks} where source_id = ${source.id} and currency = any(${sql.param(currencies)}::text[]) returning *)
        select unnest(keys) as key, unnest(refs) as reference, currency from taken order by 1`,
  );
  return taken.map(({ key, reference, currency }) => ({
    item: key ?? '',
    reason: currency.startsWith(UNUSABLE)
      ? currency.slice(1)
      : message`${data(currency)} is not a currency code`.render(),
    content: reference,
  }));
}

/** Refuses a table in minor units that has a currency whose digits are not known. */
export function requireKnownUnits(setting: string, side: TableSide, found: { currency: string }[]): void {
  const unknown = side.minorUnits ? found.find(({ currency }) => !minorUnitDigits(side).has(currency)) : undefined;
  if (!unknown) return;
  throw new Refusal(
    'bad-config',
    `The minor unit of ${unknown.currency} is not known; set ${setting}.minorUnits to { ${unknown.currency}: digits }`,
    { settings: [`${setting}.minorUnits`] },
  );
}

/** Packs a chunk of a day's rows into blocks, and returns how many there were. */
async function storeChunk(tx: Queryable, source: Source, chunk: SQL, hasDetails: boolean): Promise<number> {
  const rows = sql`
    select line, key, reference collate "C", amount, at, details,
      case when key is null then ${UNUSABLE + 'the id is null'}
        when ${IS_AN_AMOUNT} is not true then ${UNUSABLE + 'the amount is null or not a number'}
        else coalesce(written_currency, ${UNUSABLE + 'the currency is null'}) end collate "C" as currency
    from (${chunk}) as chunk`;
  const store = storeRows(source.id, {
    rows,
    currencyCode: sql`case when starts_with(currency, ${UNUSABLE}) then currency else ${currencyCodeOf(sql`currency`)} end`,
    extras: { keys: sql`key`, instants: sql`at`, ...(hasDetails && { details: sql`details` }) },
  });
  return rowsIn(await queryRows(tx, sql`${store} returning rows`));
}

/** Copies one day of a table, in one transaction. */
export function copyTable(job: ReconcileJob, side: TableSide, source: Source): Chunk {
  const setting = `jobs.${job.name}.${source.side}`;
  return async (tx, from) => {
    const query = await tableQuery(tx, setting, side, job.timeZone);
    await inChunks(tx, query.rowsOn(source.date, source.window), TABLE_COLUMNS, (chunk) =>
      storeChunk(tx, source, chunk, query.hasDetails),
    );
    const counts = await queryRows<CurrencyCount>(
      tx,
      sql`select currency, sum(rows)::integer as rows, sum(total)::text as total from ${rowBlocks} where source_id = ${source.id} group by currency`,
    );
    const usable = counts.filter(({ currency }) => CURRENCY_CODE.test(currency));
    const unusable = counts.filter((counted) => !usable.includes(counted));
    if (rowsIn(unusable) > side.rejectLimit) {
      throw new Refusal(
        'bad-rows',
        `${source.name} has ${rowsIn(unusable)} rows on ${source.date} without an id, an amount or a currency code; ` +
          `correct them, or raise ${setting}.rejectLimit`,
        { settings: [`${setting}.rejectLimit`] },
      );
    }
    requireKnownUnits(setting, side, usable);
    const setAside = unusable.length
      ? await takeOutUnusable(
          tx,
          source,
          unusable.map(({ currency }) => currency),
        )
      : [];
    const totals = Object.fromEntries(usable.map(({ currency, total }) => [currency, total]));
    if (setAside.length) await storeRejected(tx, source.id, from.id, setAside);
    const facts = side.account ? { notBooked: 0, namesAccounts: true } : null;
    await tx
      .update(sources)
      .set({ totals, facts, rows: rowsIn(usable) })
      .where(eq(sources.id, source.id));
    return { position: null, done: true, rows: rowsIn(usable), setAside };
  };
}
