// The open rows that a person means by some names or a filter.
import { sql } from 'drizzle-orm';
import { Refusal } from '../../base/errors.js';
import { groupedBy } from '../../base/grouped-by.js';
import { data, message } from '../../base/message.js';
import { type Queryable, rowsOf } from '../../db/database.js';
import type { DecidedRow } from '../../db/schema/decisions.js';
import { READ_BY_FIRST_RELEASE, readings } from '../../db/schema/deliveries.js';
import { type BreakKind, sources } from '../../db/schema/reconcile.js';
import type { Day } from '../day.js';
import type { ReconcileJob } from '../definition.js';
import { openIn } from '../open-items.js';
import { type BreakFilter, breaksQuery } from '../results/breaks.js';
import type { RowKeys } from '../row-keys.js';
import { decisionsNaming } from './current.js';
import { IS_DISPUTE, PAID_AS_JSON, sourceOfRow } from '../rows.js';

/** Over the columns of a row and its typed details. */
export const DECIDED_ROW = sql`jsonb_strip_nulls(jsonb_build_object(
  'tag', tag, 'side', side, 'date', date, 'reference', reference, 'amount', amount::text, 'currency', currency, 'account', account,
  'isDispute', nullif(${IS_DISPUTE}, false), 'paid', ${PAID_AS_JSON}))`;

interface Found {
  row: DecidedRow;
  kind: BreakKind;
  sharedId: string | null;
}

const decided = (found: Found[]): DecidedRow[] => found.map(({ row, kind }) => ({ ...row, kind }));

function openWhere(db: Queryable, day: Day, keys: RowKeys | undefined, which = sql`true`): Promise<Found[]> {
  // 0.1.0 printed one id for all the rows that say the same, and it still names any of those that it stored.
  const sharedId = sql`case when ${sourceOfRow(sql`row_id`)} in (
    select s.id from ${sources} s join ${readings} r on r.id = reading_id where execution = ${READ_BY_FIRST_RELEASE}) then left(tag, 12) end`;
  return rowsOf<Found>(
    db,
    sql`select ${DECIDED_ROW} as row, kind, ${sharedId} as "sharedId" from ${openIn(day.run.id, keys)} as open where ${which} order by row_id`,
  );
}

const HAS_DONE: Record<string, string> = { match: 'has matched it', 'write-off': 'has written it off' };

/** Says who got there first, if a person did. */
async function noLongerOpen(db: Queryable, day: Day, name: string): Promise<Refusal> {
  const made = await decisionsNaming(db, day.run.jobId, [name]);
  const last = made.findLast(({ action }) => !['assign', 'note', 'propose'].includes(action));
  const finding = last && HAS_DONE[last.action];
  return new Refusal(
    'bad-decision',
    finding
      ? message`${data(name)} is no open row: ${data(last.by)} ${finding} (decision ${last.id})`
      : message`${data(name)} is no open row; somebody may have just dealt with it. See \`daybreak breaks\``,
  );
}

/** An id names one row, and may bring the other half of its break. A reference names every open row that has it. */
export async function openRowsNamed(
  db: Queryable,
  day: Day,
  names: string[],
  takesBothHalves: boolean,
): Promise<DecidedRow[]> {
  const direct = await openWhere(db, day, { tags: names, references: names });
  const references = direct.flatMap(({ kind, row }) => (kind.endsWith('differs') ? row.reference : []));
  const found = references.length
    ? await openWhere(db, day, { tags: names, references: [...names, ...references] })
    : direct;
  const [byTag, byReference] = [
    groupedBy(found, ({ row }) => row.tag.slice(0, 12)),
    groupedBy(found, ({ row }) => row.reference),
  ];
  const taken = new Set<Found>();
  for (const name of names) {
    const twins = byTag.get(name.slice(0, 12)) ?? [];
    const own = twins.find(({ row }) => row.tag === name);
    const byId = own && !taken.has(own) ? own : (twins.find((one) => one.sharedId === name && !taken.has(one)) ?? own);
    const isItsHalf = ({ kind, row }: Found): boolean =>
      takesBothHalves && kind.endsWith('differs') && kind === byId?.kind && row.isDispute === byId.row.isDispute;
    const named = byId
      ? [byId, ...(byReference.get(byId.row.reference) ?? []).filter(isItsHalf)]
      : byReference.get(name);
    if (!named) throw await noLongerOpen(db, day, name);
    for (const one of named) taken.add(one);
  }
  return decided([...taken]);
}

export async function openRowsPassing(
  db: Queryable,
  job: ReconcileJob,
  day: Day,
  filter: BreakFilter,
): Promise<DecidedRow[]> {
  const passing = sql`select unnest(row_ids) from (${breaksQuery(job, day, 'now', filter)}) as breaks`;
  const found = await openWhere(db, day, undefined, sql`row_id in (${passing})`);
  if (found.length === 0) throw new Refusal('bad-decision', 'No open break passes that filter');
  return decided(found);
}
