// Brings rows from the database to the rules that take one line at a time. Ours are held in memory, and lines are not.
import { type SQL, sql } from 'drizzle-orm';
import { Refusal } from '../../base/errors.js';
import { groupedBy } from '../../base/grouped-by.js';
import { grouped } from '../../base/wording.js';
import type { Queryable } from '../../db/database.js';
import type { Side } from '../../db/schema/deliveries.js';
import { CLAIM } from '../../db/schema/reconcile.js';
import { pagesOf } from '../../db/stream.js';
import type { Day } from '../day.js';
import type { ReconcileJob } from '../definition.js';
import { storedRowsNamed } from '../row-names.js';
import { LineEvidence, MOST_ROWS_SEARCHED } from './evidence/line-evidence.js';
import { type Item, OurRows } from './evidence/our-rows.js';
import { spellingsLike } from './evidence/settled.js';
import { customersOfAccounts, knownCustomers, PARTY_ACCOUNT } from './learned.js';
import { datesSettled } from './standing.js';

const MOST_OPEN_ROWS = 250_000;
/** Few, as a line's text may be long. */
const LINES_IN_A_PAGE = 200;

/** `rows` is as `freeRows` selects them. */
function itemsOn(side: Side, rows: SQL): SQL {
  const text = sql`concat_ws(' | ', nullif(reference, ''), text, (select string_agg(value, ' | ') from jsonb_each_text(details -> 'references')))`;
  return sql`
    select jsonb_strip_nulls(jsonb_build_object(
      'id', row_id::text, 'tag', tag, 'date', date, 'reference', reference, 'amount', amount::text, 'currency', currency,
      'text', ${side === 'theirs' ? text : sql`null`}, 'party', details ->> 'party', 'partyAccount', ${PARTY_ACCOUNT}, 'account', account, 'apart', apart,
      'paid', case when paid is not null then jsonb_build_object('amount', paid::text, 'currency', payer_currency) end,
      'isDispute', nullif(is_dispute, false), 'isMatched', nullif(not is_open, false), 'isClaimed', nullif(claim >= ${CLAIM.tie} or repeats or cancelled, false))) as item
    from (${rows}) as rows where side = ${side} order by date, length(key), key, tag`;
}

/** The rows that are no longer open, and that each line may name although it fits some that are. */
export async function loadSettledRows(
  tx: Queryable,
  day: Day,
  fits: { evidence: LineEvidence; rows: Item[] }[],
): Promise<Map<LineEvidence, Item[]>> {
  const asked = fits.map(({ evidence, rows }) => {
    const own = new Set(rows.map(({ reference }) => reference));
    const isOpen = (reference: string): boolean =>
      own.has(reference) || evidence.ours.withReference(reference, 1).some(({ isMatched }) => !isMatched);
    return {
      evidence,
      references: spellingsLike(rows[0]?.reference ?? '', evidence.line.text ?? '').filter((one) => !isOpen(one)),
    };
  });
  const references = asked.flatMap((one) => one.references);
  const found = references.length ? await storedRowsNamed(tx, day, references, 'ours') : [];
  if (found.length === 0) return new Map();
  const dates = await datesSettled(
    tx,
    day,
    found.map(({ id }) => id),
  );
  const settled = groupedBy(
    found.map((row): Item => ({ ...row, tag: '', party: row.party ?? undefined, settledOn: dates.get(row.id) })),
    ({ reference }) => reference,
  );
  return new Map(
    asked.map((one) => [
      one.evidence,
      one.references.flatMap((reference) => settled.get(reference)?.slice(-MOST_ROWS_SEARCHED) ?? []),
    ]),
  );
}

export async function loadOurRows(tx: Queryable, job: ReconcileJob, day: Day, rows: SQL): Promise<OurRows> {
  const ours = new OurRows(await knownCustomers(tx, day));
  for await (const page of pagesOf<{ item: Item }>(tx, itemsOn('ours', rows))) {
    if (ours.add(page.map(({ item }) => item)).size > MOST_OPEN_ROWS)
      throw new Refusal(
        'bad-rows',
        `${job.name} has over ${grouped(MOST_OPEN_ROWS)} rows of ours that are open or that a weaker rule has just matched, which is more than 'remittance' and 'party' compare; split it into jobs by account or currency`,
      );
  }
  return ours;
}

/** In pages, oldest first. */
export async function* evidenceOfLines(
  tx: Queryable,
  day: Day,
  ours: OurRows,
  rows: SQL,
): AsyncGenerator<LineEvidence[], void> {
  for await (const page of pagesOf<{ item: Item }>(tx, itemsOn('theirs', rows), LINES_IN_A_PAGE)) {
    const learned = await customersOfAccounts(
      tx,
      day,
      page.flatMap(({ item }) => item.partyAccount ?? []),
    );
    yield page.map(({ item }) => new LineEvidence(ours, item, learned.get(item.partyAccount ?? '')));
  }
}
