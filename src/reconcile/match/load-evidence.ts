// Brings rows from the database to the rules that take one line at a time. Ours are held in memory, and lines are not.
import { type SQL, sql } from 'drizzle-orm';
import { Refusal } from '../../base/errors.js';
import { grouped } from '../../base/wording.js';
import { type Queryable, rowsOf } from '../../db/database.js';
import type { Side } from '../../db/schema/deliveries.js';
import { pagesOf } from '../../db/stream.js';
import type { Day } from '../day.js';
import type { ReconcileJob } from '../definition.js';
import { openIn } from '../open-items.js';
import { LineEvidence } from './evidence/line-evidence.js';
import { type Item, OurRows } from './evidence/our-rows.js';
import { customersOfAccounts, knownCustomers, PARTY_ACCOUNT } from './learned.js';
import { standingMovements } from './standing.js';

/** They take some 60 MB. */
const MOST_OPEN_ROWS = 100_000;
const DAYS_OF_LOOK_ALIKES = 92;

/** `rows` is as `freeRows` selects them. */
function itemsOn(side: Side, rows: SQL): SQL {
  const text = sql`concat_ws(' | ', nullif(reference, ''), text, (select string_agg(value, ' | ') from jsonb_each_text(details -> 'references')))`;
  return sql`
    select jsonb_strip_nulls(jsonb_build_object(
      'id', row_id::text, 'tag', tag, 'date', date, 'reference', reference, 'amount', amount::text, 'currency', currency,
      'text', ${side === 'theirs' ? text : sql`null`}, 'party', details ->> 'party', 'partyAccount', ${PARTY_ACCOUNT}, 'account', account, 'apart', apart,
      'paid', case when paid is not null then jsonb_build_object('amount', paid::text, 'currency', payer_currency) end,
      'isDispute', nullif(is_dispute, false), 'isMatched', nullif(not is_open, false), 'isClaimed', nullif(claim > 1 or repeats or cancelled, false))) as item
    from (${rows}) as rows where side = ${side} order by date, length(key), key, tag`;
}

/** Our rows that were settled lately, and that have the customer and the amount of one that is open. */
export async function loadLookAlikes(tx: Queryable, day: Day, weakness: number): Promise<Item[]> {
  const found = await rowsOf<{ item: Item }>(
    tx,
    sql`select jsonb_build_object('id', row_id::text, 'tag', tag, 'date', date, 'reference', reference, 'amount', amount::text, 'currency', currency,
          'party', details ->> 'party', 'isMatched', true, 'isClaimed', true, 'settledOn', effective) as item
        from ${standingMovements({ chain: day.chain.slice(-DAYS_OF_LOOK_ALIKES) })} and type = 'matched' and side = 'ours'
          and whole is null and coalesce(weakness, 0) <= ${weakness}
          and (details ->> 'party', amount) in (select party, amount from ${openIn(day.run.id)} as open where side = 'ours')
        order by id desc limit ${MOST_OPEN_ROWS / 5}`,
  );
  return found.map(({ item }) => item);
}

/** `items` are any others to hold. */
export async function loadOurRows(
  tx: Queryable,
  job: ReconcileJob,
  day: Day,
  rows: SQL,
  items: Item[] = [],
): Promise<OurRows> {
  const others = items.length;
  // Rows of one day, currency or customer share one string for it.
  const texts = new Map<string, string>();
  const shared = (text: string): string => texts.get(text) ?? (texts.set(text, text), text);
  for await (const page of pagesOf<{ item: Item }>(tx, itemsOn('ours', rows))) {
    for (const { item } of page)
      items.push(Object.assign(item, { date: shared(item.date), party: item.party && shared(item.party) }));
    if (items.length - others > MOST_OPEN_ROWS)
      throw new Refusal(
        'bad-rows',
        `${job.name} has over ${grouped(MOST_OPEN_ROWS)} open rows of ours, which is more than 'remittance', 'party' and \`counterparts\` compare; split it into jobs by account or currency`,
      );
  }
  return new OurRows(items, await knownCustomers(tx, day));
}

/** Oldest first. */
export async function* evidenceOfLines(
  tx: Queryable,
  day: Day,
  ours: OurRows,
  rows: SQL,
): AsyncGenerator<LineEvidence, void> {
  for await (const page of pagesOf<{ item: Item }>(tx, itemsOn('theirs', rows))) {
    const learned = await customersOfAccounts(
      tx,
      day,
      page.flatMap(({ item }) => item.partyAccount ?? []),
    );
    for (const { item } of page) yield new LineEvidence(ours, item, learned.get(item.partyAccount ?? ''));
  }
}
