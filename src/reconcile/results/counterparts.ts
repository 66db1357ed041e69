import { type SQL, sql } from 'drizzle-orm';
import { type Database, rowsOf } from '../../db/database.js';
import { sources } from '../../db/schema/reconcile.js';
import { Refusal } from '../../base/errors.js';
import { data, message } from '../../base/message.js';
import type { Day } from '../day.js';
import { formatted, OPEN_ROW, openAsOf, type OpenRow } from './open-rows.js';
import { sourceOfRow } from '../rows.js';

const MOST_COUNTERPARTS = 10;

export interface Counterpart extends OpenRow {
  reference: string;
  why: string;
}

/** The open rows of the other side that are most like one, likeliest first. */
export async function counterpartsOf(db: Database, day: Day, name: string): Promise<Counterpart[]> {
  const open = openAsOf(day.run.id, 'now');
  const named = sql`select * from ${open} o where tag = ${name} or reference = ${name} order by side limit 1`;
  if ((await rowsOf(db, named)).length === 0)
    throw new Refusal('bad-request', message`${data(name)} is no open row; see \`daybreak breaks\``);
  const mentions = (one: string, other: string): SQL =>
    sql.raw(
      `${one}.reference <> '' and position(lower(${one}.reference) in lower(concat(${other}.reference, ' ', ${other}.text))) > 0`,
    );
  const found = await rowsOf<{ row: OpenRow; reference: string; why: string }>(
    db,
    sql`select ${OPEN_ROW} as row, reference, substr(why, 3) as why from (
          select b.*, abs(b.date - a.date) as days_apart, abs(b.amount - a.amount) as off, case
            when a.reference = b.reference and a.reference <> '' then '1 same reference'
            when b.tag = any(a.candidates) then '2 a rule had several to choose from'
            when (${mentions('a', 'b')}) or (${mentions('b', 'a')}) then '3 one mentions the other'
            when (a.amount, a.currency) = (b.amount, b.currency) then '4 same amount'
            when a.currency = b.currency and abs(a.amount - b.amount) <= abs(a.amount) * 0.03 then '5 within 3%' end as why
          from (${named}) a join ${open} b on b.side <> a.side) o join ${sources} s on s.id = ${sourceOfRow(sql`row_id`)}
        where why is not null order by o.why, off, days_apart limit ${MOST_COUNTERPARTS}`,
  );
  return found.map(({ row, ...rest }) => ({ ...formatted(row), ...rest }));
}
