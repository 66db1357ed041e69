// What the statements say that each of their accounts held, before the job's first day and at the end of another.
import { sql } from 'drizzle-orm';
import { groupedBy } from '../../base/grouped-by.js';
import type { CalendarDate } from '../../calendar/dates.js';
import { type Queryable, rowsOf } from '../../db/database.js';
import { sources } from '../../db/schema/reconcile.js';
import { type Amount, negate, sum } from '../../money/amount.js';
import type { DateRange } from '../coverage/gaps.js';
import { type FiledCover, outermost } from '../coverage/statement-series.js';
import type { Judged } from '../deliveries/judge.js';
import { idArray } from '../published.js';
import { Counted, type DayOnRecord, type JobRecord } from '../record.js';
import { sumsOfSources } from './figures.js';

export interface StatedBalance {
  source: string;
  account: string;
  currency: string;
  /** Undefined if its first statement does not say. */
  opening?: Amount;
  /** The first day of that statement. */
  since?: CalendarDate;
  closing: Amount;
}

type Stating = FiledCover & { delivery: Judged; currency: string };

/** Only the deliveries that those days were computed from, so that a closed period's balances stay what they were. */
function statementsUsed({ deliveries }: JobRecord, published: DayOnRecord[], { from, to }: DateRange): Stating[] {
  const used = new Set(new Counted(published).inputs.map(({ deliveryId }) => deliveryId));
  return deliveries
    .filter(
      ({ id, side, opensDay, reading }) => used.has(id) && side === 'theirs' && !opensDay && !reading?.facts.isInterim,
    )
    .flatMap((delivery) =>
      (delivery.reading?.facts.covers ?? []).flatMap(({ currency, ...cover }) =>
        currency && cover.closing !== undefined ? { ...cover, currency, delivery, file: delivery.name } : [],
      ),
    )
    .filter(({ delivery }) => delivery.reading?.facts.covers.some((cover) => cover.from <= to && cover.to >= from));
}

/** By how much a statement's file moves its account's balance on some of its days. */
async function movedOn(
  db: Queryable,
  { delivery, account, currency }: Stating,
  isWanted: (date: CalendarDate) => boolean,
): Promise<Amount> {
  const ids = (delivery.reading?.days ?? []).filter(({ date }) => isWanted(date)).map(({ sourceId }) => sourceId);
  if (ids.length === 0) return '0';
  const moved = await rowsOf<{ amount: Amount }>(
    db,
    sql`select amount - deducted as amount from (${sumsOfSources(idArray(ids))}) as sums where (account, currency) = (${account}, ${currency})
        union all select (facts -> 'ignored' -> 'totals' ->> ${currency})::numeric from ${sources}
        where id = any(${idArray(ids)}) and facts -> 'ignored' -> 'totals' ? ${currency} and ${new Set(delivery.reading?.facts.covers.map((cover) => cover.account)).size === 1}`,
  );
  return sum(moved.map(({ amount }) => amount));
}

/** A file may run past either end of the period. Its own lines then say what the balance was there. */
export async function statedBalances(
  db: Queryable,
  record: JobRecord,
  published: DayOnRecord[],
  period: DateRange,
): Promise<StatedBalance[]> {
  const byAccount = groupedBy(statementsUsed(record, published, period), ({ delivery, account, currency }) =>
    JSON.stringify([delivery.source, account, currency]),
  );
  const balances: StatedBalance[] = [];
  for (const all of byAccount.values()) {
    const inFileOf = (one: Stating | undefined): Stating[] => all.filter(({ delivery }) => delivery === one?.delivery);
    const last = outermost(
      inFileOf(
        outermost(
          all.filter(({ from }) => from <= period.to),
          'closing',
        ),
      ),
      'closing',
    );
    const first = outermost(
      inFileOf(
        outermost(
          all.filter(({ to }) => to >= period.from),
          'opening',
        ),
      ),
      'opening',
    );
    if (!last?.closing) continue;
    const { delivery, account, currency } = last;
    const closing = sum([last.closing, negate(await movedOn(db, last, (date) => date > period.to))]);
    const opening = first?.opening && sum([first.opening, await movedOn(db, first, (date) => date < period.from)]);
    balances.push({ source: delivery.source, account, currency, opening, since: first?.from, closing });
  }
  return balances;
}
