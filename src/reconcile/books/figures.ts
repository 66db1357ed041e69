// What each day came to, in a few sums. The report, the balance proof and the journal are all made from these.
import { and, eq, inArray, isNotNull, sql, type SQL } from 'drizzle-orm';
import { groupedBy } from '../../base/grouped-by.js';
import type { CalendarDate } from '../../calendar/dates.js';
import { type Queryable, rowsOf } from '../../db/database.js';
import { type AdjustmentKind, adjustments, lineTotals } from '../../db/schema/books.js';
import { deliveries, readings, type Side } from '../../db/schema/deliveries.js';
import { accountIn, days, daySources, matchBlocks, movements, rowBlocks, sources } from '../../db/schema/reconcile.js';
import { runs } from '../../db/schema/runs.js';
import { type Amount, formatAmount, isZero, negate, sum } from '../../money/amount.js';
import { type DateRange, includes } from '../coverage/gaps.js';
import { runIds } from '../day.js';
import type { PublishedDay } from '../published.js';
import { FEES_OF_A_LINE } from '../read/row-blocks.js';
import { ROWS_MOVED, SIGN_OF_MOVEMENT, sourceOfRow } from '../rows.js';

export interface Figure {
  /** The business day on which it counts. */
  date: CalendarDate;
  /**
   * The first five are how the open items moved, so a match is negative. A `difference` is theirs less ours, and
   * `ignored` is what `ignoreKinds` left out.
   */
  figure: 'opening' | 'new' | 'corrected' | 'matched' | 'written_off' | 'difference' | 'ignored';
  side: Side;
  /** Each of these three is empty where there is none. */
  source: string;
  account: string;
  /** Of lines, theirs. Of a match, its rule. Of a write-off or a difference, what it is booked as. */
  kind: string;
  currency: string;
  rows: number;
  amount: Amount;
  /** The fees that lines state, and by how much less than `amount` they moved the account's balance. */
  fee: Amount;
  deducted: Amount;
}

/** Selects source_id, account, kind, currency, rows, amount, fee and deducted for some stored sources. */
export function sumsOfSources(sourceIds: SQL): SQL {
  return sql`
    select source_id, account, kind, currency, rows, amount, fee, deducted from ${lineTotals} where source_id = any(${sourceIds})
    union all select source_id, '', '', currency, rows, total, 0, 0 from ${rowBlocks} b
    where source_id = any(${sourceIds}) and not exists (select from ${lineTotals} t where t.source_id = b.source_id)`;
}

function computeFigures(db: Queryable, chain: PublishedDay[]): Promise<(Figure & { runId: number })[]> {
  const inChain = sql`run_id = any(${runIds({ chain })})`;
  const comesOrGoes = sql`m.type in ('repeated', 'added', 'withdrawn')`;
  const ofLines = (value: SQL): SQL => sql`case when ${comesOrGoes} then sign * ${value} else 0 end`;
  return rowsOf(
    db,
    sql`with dated as (select id as run_id, key::date as date from ${runs} where id = any(${runIds({ chain })}) offset 0),
        origins as materialized (
          select s.id as source_id, s.side, s.facts, coalesce(f.source, '') as source, f.opens_day is not null as is_opening
          from ${sources} s left join ${readings} r on r.id = reading_id left join ${deliveries} f on f.id = delivery_id
          where s.id = any(array(select source_id from ${daySources} where ${inChain}
            union select ${sourceOfRow(sql`row_id`)} from ${movements} m where ${inChain} and ${comesOrGoes}))),
        used as materialized (
          select * from (select run_id, source_id from ${daySources} where ${inChain} and not corrects) as uses join dated using (run_id) join origins using (source_id)),
        figures (run_id, date, figure, side, source, account, kind, currency, rows, amount, fee, deducted) as (
          select run_id, date, case when is_opening then 'opening' else 'new' end, side, source, account, kind, currency, rows, amount, fee, deducted
          from used join (${sumsOfSources(sql`array(select source_id from used)`)}) as sums using (source_id)
          union all select run_id, date, 'ignored', side, source, '', '', currency, 0, amount::numeric, 0, 0
          from used, jsonb_each_text(facts -> 'ignored' -> 'totals') as ignored (currency, amount) where not is_opening
          union all select run_id, date, 'matched', unnest(array['ours', 'theirs']), '', '', 'reference', currency, -cardinality(ours), -total, 0, 0
          from ${matchBlocks} join dated using (run_id) where ${inChain}
          union all select m.run_id, m.effective,
            case when m.type = 'repeated' then 'new' when ${comesOrGoes} then 'corrected' when m.type = 'reopened' then coalesce(undone_type, 'matched') else m.type end,
            m.side, case when ${comesOrGoes} then source else '' end, case when ${comesOrGoes} then coalesce(${accountIn(sql`details`)}, '') else '' end,
            coalesce(case when ${comesOrGoes} then details ->> 'kind' when undoes_run is not null then 'reference' else coalesce(undone_rule, rule) end, ''),
            currency, moved, sign * amount, ${ofLines(sql`fee`)}, ${ofLines(sql`deducted`)}
          from (select *, ${SIGN_OF_MOVEMENT} as sign, ${ROWS_MOVED} as moved, ${FEES_OF_A_LINE},
              (select type from ${movements} u where u.id = own.undoes) as undone_type, (select rule from ${movements} u where u.id = own.undoes) as undone_rule
            from ${movements} own where ${inChain}) m left join origins on source_id = ${sourceOfRow(sql`row_id`)}
          union all select run_id, effective, 'difference', 'theirs', '', '', kind, currency, 0, amount, 0, 0 from ${adjustments} where ${inChain})
        select run_id as "runId", to_char(date, 'YYYY-MM-DD') as date, figure, side, source, account, kind, currency,
          sum(rows)::integer as rows, sum(amount) as amount, sum(fee) as fee, sum(deducted) as deducted
        from figures group by 1, 2, 3, 4, 5, 6, 7, 8 order by 2, 3, 4, 5, 6, 7, 8`,
  );
}

/** For days whose rows are about to be deleted. */
export async function keepFigures(tx: Queryable, chain: PublishedDay[]): Promise<void> {
  const byRun = groupedBy(await computeFigures(tx, chain), ({ runId }) => runId);
  for (const { runId } of chain)
    await tx
      .update(days)
      .set({ figures: byRun.get(runId) ?? [] })
      .where(eq(days.runId, runId));
}

/** Those that count within a period. Undefined if 0.1.0 has deleted the rows of one of its days. */
export async function figuresOf(
  db: Queryable,
  chain: PublishedDay[],
  period: DateRange,
): Promise<Figure[] | undefined> {
  // A decision that is made while the newest day is closed is stored with that day, and counts on the next.
  const before = chain.findLast(({ date }) => date < period.from)?.date ?? '';
  const involved = chain.filter(({ date }) => date >= before && date <= period.to);
  const pruned = involved.filter((day) => day.pruned);
  const kept = await db
    .select({ runId: days.runId, figures: days.figures })
    .from(days)
    .where(
      and(
        inArray(
          days.runId,
          pruned.map(({ runId }) => runId),
        ),
        isNotNull(days.figures),
      ),
    );
  const keptIds = new Set(kept.map(({ runId }) => runId));
  const unkept = involved.filter(({ runId }) => !keptIds.has(runId));
  if (unkept.some((day) => day.pruned && day.date >= period.from)) return undefined;
  const all = [...kept.flatMap(({ figures }) => figures as Figure[]), ...(await computeFigures(db, unkept))];
  return all.filter(({ date }) => includes(period, date));
}

export function totalOf(figures: Figure[], field: 'amount' | 'fee' | 'deducted' = 'amount'): Amount {
  return sum(figures.map((figure) => figure[field]));
}

/** The lines and rows that a side has brought in, net of corrections. */
export function isArrival(side: Side): (figure: Figure) => boolean {
  return (one) => one.side === side && (one.figure === 'new' || one.figure === 'corrected');
}

/** What was booked without a counterpart, as theirs less ours, by what it is booked as. */
export function differencesIn(figures: Figure[]): { kind: AdjustmentKind; currency: string; amount: Amount }[] {
  const booked = figures.flatMap(({ figure, side, kind, currency, amount }) => {
    if (figure !== 'difference' && figure !== 'written_off') return [];
    const signed = figure === 'written_off' && side === 'theirs' ? negate(amount) : amount;
    return { kind: (kind || 'write-off') as AdjustmentKind, currency, amount: signed };
  });
  return [...groupedBy(booked, ({ kind, currency }) => `${currency} ${kind}`)]
    .sort(([one], [other]) => one.localeCompare(other))
    .flatMap(([, [first, ...rest]]) => {
      const amount = first && formatAmount(sum([first, ...rest].map((one) => one.amount)), first.currency);
      return first && amount && !isZero(amount) ? { ...first, amount } : [];
    });
}
