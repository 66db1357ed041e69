// Finds payments, open or settled, by a reference, an amount, a name or words of their text.
import { type SQL, sql } from 'drizzle-orm';
import { z } from 'zod';
import { type Page, pageFrom } from '../../base/page.js';
import type { CalendarDate } from '../../calendar/dates.js';
import { only, type Queryable, rowsOf } from '../../db/database.js';
import { rowBlocks, rowNames, type Side, sources } from '../../db/schema/reconcile.js';
import { type Amount, formatAmount } from '../../money/amount.js';
import { amountsIn } from '../../money/typed-amount.js';
import { openIn } from '../open-items.js';
import { PARTS } from '../read/row-blocks.js';
import { ROW_ID, rowsInBlocks } from '../row-names.js';
import { countedRowsAt, rowIdArray, sourcesInChain } from '../rows.js';
import { amountTermOf, TERMS, wordTermsOf } from '../search-terms.js';
import type { Published } from './published-days.js';

const PAGE_ROWS = 20;
const MOST_PIECES = 12;
/** Rows are unpacked some blocks at a time. Few come first, as a block may hold thousands. */
const FIRST_BLOCKS = 8;
const MOST_BLOCKS = 128;
const ROWS_CHECKED_AT_ONCE = 100;

export const searchRequest = z.strictObject({
  text: z
    .string()
    .trim()
    .min(1, 'must not be empty')
    .max(200)
    .regex(/^[^\0]*$/)
    .refine((text) => text.split(/\s+/).length <= MOST_PIECES, `must have at most ${MOST_PIECES} words`),
  after: z
    .string()
    .regex(/^\d{1,9}_\d{1,2}_\d{1,18}$/, 'must be the `next` of a page')
    .optional(),
});

export interface FoundPayment {
  /** For `trace`. */
  id: string;
  side: Side;
  date: CalendarDate;
  reference: string;
  amount: Amount;
  currency: string;
  party: string | null;
  text: string | null;
  /** A break or in transit, in whole or in part. */
  isOpen: boolean;
}

/** A row must fit each piece of the search, in any one of its readings, by having all the terms of that. */
type Wanted = string[][][];

/** `1 250,00` is one piece. */
function piecesOf(text: string): string[] {
  return text.replace(/(?<!\S)\d{1,3}(?:\s\d{3})+[.,]\d\d\b/g, (amount) => amount.replace(/\s/g, '')).split(/\s+/);
}

async function termsWanted(db: Queryable, text: string): Promise<Wanted> {
  const pieces = piecesOf(text).map((piece) => {
    const amounts = amountsIn(piece);
    // 1001.25 is not meant as the words 1001 and 25.
    const hasCents = amounts.length > 0 && /[.,]\d{1,2}$/.test(piece);
    const readings = [
      ...(hasCents ? [] : [wordTermsOf(sql`${piece}::text`)]),
      ...amounts.map((amount) => sql`array[${amountTermOf(sql`${amount}::numeric`)}]`),
      ...(hasCents || ROW_ID.test(piece) ? [sql`array[${hasCents ? piece : piece.slice(0, 12)}::text]`] : []),
    ];
    return sql`json_build_array(${sql.join(readings, sql`, `)})`;
  });
  const { all } = only(
    await rowsOf<{ all: Wanted }>(db, sql`select json_build_array(${sql.join(pieces, sql`, `)}) as all`),
  );
  return all.map((readings) => readings.filter(({ length }) => length > 0)).filter(({ length }) => length > 0);
}

function fits(wanted: Wanted, terms: SQL, spelled: (term: string) => SQL): SQL {
  const hasAll = (reading: string[]): SQL => sql`${terms} @> array[${sql.join(reading.map(spelled), sql`, `)}]`;
  return sql.join(
    wanted.map((readings) => sql`(${sql.join(readings.map(hasAll), sql` or `)})`),
    sql` and `,
  );
}

interface Block {
  sourceId: number;
  part: number;
}

/** The next blocks that may have such a row, going back from one. Those of a source that is not indexed yet all may. */
function blocksBefore(
  { db, chain }: Published,
  wanted: Wanted,
  { sourceId, part }: Block,
  most: number,
): Promise<Block[]> {
  const next = sql`(source_id, part) < (${sourceId}::integer, ${part}::smallint) order by source_id desc, part desc limit ${most}`;
  const isCounted = sql`source_id + 0 = any(${sourcesInChain({ chain })})`;
  return rowsOf<Block>(
    db,
    sql`select source_id as "sourceId", part from (
          (select source_id, part from ${rowNames} where ${fits(wanted, sql`hashes`, (term) => sql`hashtext(${term})`)} and ${isCounted} and ${next})
          union (select distinct source_id, part from ${rowBlocks}
            where source_id = any(array(select id from ${sources} where not are_names_indexed)) and ${isCounted} and ${next})) as blocks where ${next}`,
  );
}

type Hit = Omit<FoundPayment, 'isOpen'> & { rowId: string; key: string };

/** Leaves out the stored rows that do not count, such as the unchanged ones of a corrected file, and gives twins their ids. */
async function hitsIn({ db, chain }: Published, wanted: Wanted, blocks: Block[], after?: string): Promise<Hit[]> {
  const [sourceId, part, rowId] = after?.split('_') ?? [];
  const comesAfter = sql`((row_id >> 32), part, row_id) < (${sourceId}::bigint, ${part}::smallint, ${rowId}::bigint)`;
  const inOrder = sql`order by row_id >> 32 desc, part desc, row_id desc`;
  const hits: Hit[] = [];
  const rows = rowsInBlocks(blocks.map((block) => ({ sourceId: block.sourceId, parts: [block.part] })));
  const stored = await rowsOf<Pick<Hit, 'rowId' | 'side' | 'date' | 'reference'>>(
    db,
    sql`select row_id as "rowId", side, to_char(date, 'YYYY-MM-DD') as date, reference
        from (select *, ${TERMS} || tag || reference as terms from (${rows}) as rows where ${after ? comesAfter : sql`true`} offset 0) as rows
        where ${fits(wanted, sql`terms`, (term) => sql`${term}::text`)} ${inOrder}`,
  );
  for (let start = 0; start < stored.length && hits.length <= PAGE_ROWS; start += ROWS_CHECKED_AT_ONCE) {
    const some = stored.slice(start, start + ROWS_CHECKED_AT_ONCE);
    const counted = await rowsOf<Hit>(
      db,
      sql`select tag as id, side, to_char(date, 'YYYY-MM-DD') as date, reference, amount, currency, details ->> 'party' as party,
            nullif(text, '') as text, row_id as "rowId", concat_ws('_', row_id >> 32, part, row_id) as key
          from (${countedRowsAt({ chain }, some)}) as counted where row_id = any(${rowIdArray(some.map((row) => row.rowId))}) ${inOrder}`,
    );
    hits.push(...counted);
  }
  return hits;
}

/** What was read last comes first. */
export async function searchPayments(
  published: Published,
  { text, after }: z.output<typeof searchRequest>,
): Promise<Page<FoundPayment>> {
  const { db, chain } = published;
  const wanted = await termsWanted(db, text);
  const [sourceId = 2 ** 31 - 1, part = PARTS] = after?.split('_').map(Number) ?? [];
  const hits: Hit[] = [];
  let from: Block | undefined = wanted.length ? { sourceId, part: part + 1 } : undefined;
  for (let most = FIRST_BLOCKS; from && hits.length <= PAGE_ROWS; most = Math.min(4 * most, MOST_BLOCKS)) {
    const blocks: Block[] = await blocksBefore(published, wanted, from, most);
    if (blocks.length) hits.push(...(await hitsIn(published, wanted, blocks, after)));
    from = blocks[most - 1];
  }
  const { items, next } = pageFrom(hits, ({ key }) => key, PAGE_ROWS);
  const open = await rowsOf<{ id: string }>(
    db,
    sql`select row_id as id from ${openIn(chain.at(-1)?.runId ?? null, { rowIds: items.map(({ rowId }) => rowId) })} as open`,
  );
  const found = items.map(({ rowId, key: _, ...hit }) => ({
    ...hit,
    amount: formatAmount(hit.amount, hit.currency),
    isOpen: open.some(({ id }) => id === rowId),
  }));
  return { items: found, next };
}
