// Loads rows for the line rules. Our rows are held in memory, and lines are streamed in pages.
import { type SQL, sql } from 'drizzle-orm';
import { Refusal } from '../../base/errors.js';
import { groupBy } from '../../base/group-by.js';
import { groupThousands } from '../../base/wording.js';
import type { Queryable } from '../../db/database.js';
import type { Side } from '../../db/schema/deliveries.js';
import { CLAIM } from '../../db/schema/open-items.js';
import { pagesOf } from '../../db/stream.js';
import type { Day } from '../day.js';
import type { ReconcileJob } from '../definition.js';
import { findStoredRows } from '../search-index.js';
import { LineEvidence, MAX_ROWS_SEARCHED } from './evidence/line-evidence.js';
import { type Item, OurRows } from './evidence/our-rows.js';
import { spellingsLike } from './evidence/settled.js';
import { customersOfAccounts, knownCustomers, PARTY_ACCOUNT } from './learned-accounts.js';
import { datesSettled } from './active-matches.js';

const MAX_OPEN_ROWS = 250_000;
/** Few, as a line's text may be long. */
const LINES_IN_A_PAGE = 200;

/** Selects one side's rows as `Item`s, oldest first. `rows` has the columns of `matchableRows`. */
function itemsOn(side: Side, rows: SQL): SQL {
  const text = sql`concat_ws(' | ', nullif(reference, ''), text, (select string_agg(value, ' | ') from jsonb_each_text(details -> 'references')))`;
  return sql`
    select jsonb_strip_nulls(jsonb_build_object(
      'id', row_id::text, 'tag', tag, 'date', date, 'reference', reference, 'amount', amount::text, 'currency', currency,
      'text', ${side === 'theirs' ? text : sql`null`},
      'party', details ->> 'party', 'partyAccount', ${PARTY_ACCOUNT}, 'account', account, 'unmatchedBy', unmatched_by,
      'paid', case when paid is not null then jsonb_build_object('amount', paid::text, 'currency', payer_currency) end,
      'isDispute', nullif(is_dispute, false), 'isMatched', nullif(not is_open, false),
      'isClaimed', nullif(claim >= ${CLAIM.tie} or repeats or cancelled, false))) as item
    from (${rows}) as rows where side = ${side} order by date, length(key), key, tag`;
}

/** For each line that fits some open rows, the already settled rows that its text may name. */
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
      references: spellingsLike(rows[0]?.reference ?? '', evidence.line.text ?? '').filter(
        (reference) => !isOpen(reference),
      ),
    };
  });
  const references = asked.flatMap((lookup) => lookup.references);
  const found = references.length ? await findStoredRows(tx, day, references, 'ours') : [];
  if (found.length === 0) return new Map();
  const dates = await datesSettled(
    tx,
    day,
    found.map(({ id }) => id),
  );
  const settled = groupBy(
    found.map((row): Item => ({ ...row, tag: '', party: row.party ?? undefined, settledOn: dates.get(row.id) })),
    ({ reference }) => reference,
  );
  return new Map(
    asked.map((lookup) => [
      lookup.evidence,
      lookup.references.flatMap((reference) => settled.get(reference)?.slice(-MAX_ROWS_SEARCHED) ?? []),
    ]),
  );
}

export async function loadOurRows(tx: Queryable, job: ReconcileJob, day: Day, rows: SQL): Promise<OurRows> {
  const ours = new OurRows(await knownCustomers(tx, day));
  for await (const page of pagesOf<{ item: Item }>(tx, itemsOn('ours', rows))) {
    if (ours.add(page.map(({ item }) => item)).size > MAX_OPEN_ROWS)
      throw new Refusal(
        'bad-rows',
        `${job.name} has over ${groupThousands(MAX_OPEN_ROWS)} rows of ours that are open or that a weaker rule has just matched, which is more than 'remittance' and 'party' compare; split it into jobs by account or currency`,
      );
  }
  return ours;
}

/** Yields the evidence of each line among `rows`, in pages, oldest first. */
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
