import { type SQL, sql } from 'drizzle-orm';
import type { CalendarDate } from '../../calendar/dates.js';
import { type Queryable, rowsOf } from '../../db/database.js';
import { movements, type Side, sources } from '../../db/schema/reconcile.js';
import { runs } from '../../db/schema/runs.js';
import { formatAmount } from '../../money/amount.js';
import { type Day, runIds } from '../day.js';
import { rowsWithReferences } from '../decisions/apply.js';
import { currentDecisions, type Decision, decisionsOf } from '../decisions/current.js';
import { standingPairsOf } from '../match/move-rows.js';
import { openIn } from '../open-items.js';
import { MEMBER, type Member } from './open-rows.js';
import { ROW_COLUMNS, rowIdArray, sourceOfRow } from '../rows.js';

const MOST_ROWS = 200;

export interface TracedRow {
  id: string;
  side: Side;
  row: Member;
  /** Of the file that the line is in. */
  sha256: string | null;
  date: CalendarDate;
  reference: string;
  amount: string;
  currency: string;
  text: string | null;
  /** In order. The last is how it stands now. */
  events: { date: CalendarDate; what: string }[];
}

export interface Trace {
  job: string;
  /** Those with the reference, and those that they were ever matched with. */
  rows: TracedRow[];
  decisions: Omit<Decision, 'jobId' | 'rows' | 'hasSharedIds'>[];
}

const WHAT_HAPPENED = sql.raw(`case type
  when 'matched' then 'matched by ' || case rule when 'manual' then 'hand' else rule end
  when 'added' then 'appeared in an earlier day' when 'withdrawn' then 'changed or went from its source'
  when 'repeated' then 'not counted, as an earlier statement has it' else replace(type, '_', ' ') end
  || coalesce(' (decision ' || decision_id || ')', '')`);

/** The story of the rows with a reference, in the current revision of each day. */
export async function traceReference(db: Queryable, jobName: string, day: Day, reference: string): Promise<Trace> {
  const moved = sql`${movements} where run_id = any(${runIds(day)})`;
  const carriesIt = sql`(reference = ${reference} or tag = ${reference} or details ->> 'group' = ${reference}
    or exists (select from jsonb_each_text(details -> 'references') where value = ${reference}))`;
  const stillOpen = sql`${openIn(day.run.id)} as open`;
  const involved = sql`
    select ${ROW_COLUMNS} from (${rowsWithReferences(day, [reference])}) as stored
    union all select ${ROW_COLUMNS} from ${stillOpen} where ${carriesIt}
    union all select ${ROW_COLUMNS} from ${moved} and type = 'repeated' and ${carriesIt}
    union all select ${ROW_COLUMNS} from ${moved} and match in (select match from ${moved} and ${carriesIt})`;
  const found = await rowsOf<Omit<TracedRow, 'events'> & { rowId: string }>(
    db,
    sql`select distinct on (r.date, r.side, row_id) row_id as "rowId", tag as id, r.side, ${MEMBER} as row, s.file ->> 'sha256' as sha256,
          to_char(r.date, 'YYYY-MM-DD') as date, reference, amount, currency, text
        from (${involved}) as r join ${sources} s on s.id = ${sourceOfRow(sql`row_id`)} order by r.date, r.side, row_id limit ${MOST_ROWS}`,
  );
  const ids = found.map(({ rowId }) => rowId);
  const isFound = sql`row_id = any(${rowIdArray(ids)})`;
  const dateOfRun = (run: SQL): SQL => sql`(select key::date from ${runs} where id = ${run})`;
  const events = await rowsOf<{ rowId: string; date: string; what: string }>(
    db,
    sql`select row_id as "rowId", to_char(date, 'YYYY-MM-DD') as date, what from (
          select unnest(array[ours, theirs]) as row_id, ${dateOfRun(sql`run_id`)} as date, 0 as turn, 'matched by reference' as what
          from (${standingPairsOf(day, ids, found[0]?.date ?? day.date)}) as pairs
          union all select row_id, ${dateOfRun(sql`undoes_run`)}, 0, 'matched by reference' from ${moved} and ${isFound} and undoes_run is not null
          union all select row_id, effective, id, ${WHAT_HAPPENED} from ${moved} and ${isFound}
          union all select row_id, greatest(${day.date}::date, opened_on), 9e18, 'open: ' || case when pending then 'pending' when cancelled then 'for a cancelled payment' else replace(kind, '_', ' ') end
          from ${stillOpen} where ${isFound}) as events order by events.date, turn`,
  );
  const namesOne = sql`exists (select from jsonb_array_elements(${currentDecisions.rows}) as one where one ->> 'reference' = ${reference} or one ->> 'tag' = any(${sql.param(found.map(({ id }) => id))}::text[]))`;
  const made = await decisionsOf(db, day.run.jobId, namesOne);
  return {
    job: jobName,
    rows: found.map(({ rowId, ...row }) => ({
      ...row,
      amount: formatAmount(row.amount, row.currency),
      events: events.filter((event) => event.rowId === rowId).map(({ date, what }) => ({ date, what })),
    })),
    decisions: made.map(({ jobId: _, rows: __, hasSharedIds: ___, ...decision }) => decision),
  };
}
