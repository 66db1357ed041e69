// Finds the rows of a decision again, in any revision, by what was recorded of them.
import { type SQL, sql } from 'drizzle-orm';
import { groupedBy } from '../../base/grouped-by.js';
import { type Queryable, rowsOf } from '../../db/database.js';
import type { DecidedRow } from '../../db/schema/decisions.js';
import { type BreakKind, typedDetails } from '../../db/schema/reconcile.js';
import { type Amount, areEqual } from '../../money/amount.js';
import type { Day } from '../day.js';
import { openIn } from '../open-items.js';
import { countedRowsAt, PAID_AS_JSON, withdrawnRows } from '../rows.js';
import type { Decision } from './current.js';

export type FoundRow = DecidedRow & { id: string };

interface Candidate {
  id: string;
  tag: string;
  amount: Amount;
  account: string | null;
  kind: BreakKind | null;
  repeats: boolean | null;
  paid: DecidedRow['paid'] | null;
}

type OnRows = Pick<Decision, 'rows' | 'hasSharedIds'>;
type Test = (row: DecidedRow, candidate: Candidate) => boolean;

/** One of `among` for each row that still has one. */
async function pick(tx: Queryable, { rows, hasSharedIds }: OnRows, among: SQL, passes: Test): Promise<FoundRow[]> {
  const tag = hasSharedIds ? sql`left(tag, 12)` : sql`tag`;
  const candidates = await rowsOf<Candidate>(
    tx,
    sql`select row_id as id, ${tag} as tag, amount, account, kind, repeats, ${hasSharedIds ? sql`null` : PAID_AS_JSON} as paid from (${among}) as rows
        where ${tag} in (select unnest(${sql.param(rows.map((row) => row.tag))}::text[])) order by row_id`,
  );
  const byTag = groupedBy(candidates, (one) => one.tag);
  return rows.flatMap((row) => {
    const alike = byTag.get(row.tag) ?? [];
    const index = alike.findIndex((one) => (!row.account || row.account === one.account) && passes(row, one));
    return index < 0 ? [] : alike.splice(index, 1).map(({ id }) => ({ ...row, id }));
  });
}

const isAsItWas: Test = (row, { amount, paid }) =>
  areEqual(row.amount, amount) &&
  row.paid?.currency === paid?.currency &&
  areEqual(row.paid?.amount ?? '0', paid?.amount ?? '0');

/** A write-off is of a break. One that has gained or lost its other half, or the line that it repeated, is another. */
export const isTheSameBreak: Test = (row, candidate) => {
  const [was, is] = [row.kind, candidate.kind].map((kind) => kind?.endsWith('differs'));
  return isAsItWas(row, candidate) && (was ?? is) === is && (row.kind !== 'duplicate' || candidate.repeats === true);
};

const openAmong = (day: Day, { rows }: OnRows): SQL => openIn(day.run.id, { tags: rows.map(({ tag }) => tag) });

export function findOpen(tx: Queryable, day: Day, decided: OnRows, passes: Test = isAsItWas): Promise<FoundRow[]> {
  return pick(tx, decided, sql`select * from ${openAmong(day, decided)} as open`, passes);
}

/** Those of which any part is matched or written off. */
export function findClosed(tx: Queryable, day: Day, decided: OnRows): Promise<FoundRow[]> {
  const closed = sql`
    select *, ${typedDetails(sql`details`)}, null as kind, null as repeats from (${countedRowsAt(day, decided.rows)}) as counted
    where row_id not in (select row_id from ${openAmong(day, decided)} as open where whole is null) and row_id not in (${withdrawnRows(day)})`;
  return pick(tx, decided, closed, () => true);
}
