// The present breaks, a page at a time and in sums.
import { sql } from 'drizzle-orm';
import { z } from 'zod';
import { type Page, PAGE_SIZE, pageFrom } from '../../base/page.js';
import type { CalendarDate } from '../../calendar/dates.js';
import { rowsOf } from '../../db/database.js';
import { queuedBreaks } from '../../db/schema/queue.js';
import { addTotals, type Amount, type Totals } from '../../money/amount.js';
import type { ReconcileContext } from '../context.js';
import {
  agesOn,
  type Break,
  type BreakFilter,
  breakFilter,
  breakFrom,
  type ListedBreak,
  passes,
} from '../results/breaks.js';
import { refreshQueue } from './refresh.js';

const ORDERS = {
  oldest: { column: 'since', type: 'text', isFalling: false },
  newest: { column: 'since', type: 'text', isFalling: true },
  largest: { column: 'at_stake', type: 'numeric', isFalling: true },
};

export const queueOrder = z.enum(['oldest', 'newest', 'largest']);

export const queueRequest = breakFilter
  .extend({
    order: queueOrder.default('oldest'),
    after: z.string().optional(),
  })
  .refine(
    ({ order, after }) =>
      !after || (order === 'largest' ? /^\d+(?:\.\d+)?_\d{1,18}$/ : /^[\d-]{10}_\d{1,18}$/).test(after),
    '`after` must be the `next` of a page in the same order',
  );

export type QueueRequest = z.input<typeof queueRequest>;

export async function queuePage(
  context: ReconcileContext,
  { order, after, ...filter }: z.output<typeof queueRequest>,
): Promise<Page<Break>> {
  const { db, job, jobId } = context;
  const date = await refreshQueue(context);
  const { column, type, isFalling } = ORDERS[order];
  const [value, rowId] = after?.split('_') ?? [];
  const [by, way] = [sql.raw(column), sql.raw(isFalling ? 'desc' : 'asc')];
  const comesAfter = sql`(${by}, row_id) ${sql.raw(isFalling ? '<' : '>')} (${value}::${sql.raw(type)}, ${rowId}::bigint)`;
  const found = await rowsOf<{ listed: ListedBreak; key: string }>(
    db,
    sql`select listed, ${by} || '_' || row_id as key from ${queuedBreaks}
        where job_id = ${jobId} and ${passes(job, date, filter)} and ${after ? comesAfter : sql`true`}
        order by ${by} ${way}, row_id ${way} limit ${PAGE_SIZE + 1}`,
  );
  const [{ items, next }, ageOf] = [pageFrom(found, ({ key }) => key), agesOn(job, date)];
  return { items: items.map(({ listed }) => breakFrom(listed, ageOf)), next };
}

/** So many breaks, and the money at stake in them, without its sign. */
export interface Stake {
  count: number;
  atStake: Totals;
}

export interface AgedStake extends Stake {
  /** In business days. */
  age: number;
  pending: boolean;
}

export function addStakes(stakes: Stake[]): Stake {
  return {
    count: stakes.reduce((count, one) => count + one.count, 0),
    atStake: addTotals(stakes.map(({ atStake }) => atStake)),
  };
}

/** Of the breaks that pass a filter, in groups of one age. */
export async function stakesIn(context: ReconcileContext, filter: BreakFilter): Promise<AgedStake[]> {
  const { db, job, jobId } = context;
  const date = await refreshQueue(context);
  const found = await rowsOf<{ since: CalendarDate; pending: boolean; currency: string; count: number; total: Amount }>(
    db,
    sql`select since, pending, stake_currency as currency, count(*)::integer, sum(at_stake) as total from ${queuedBreaks}
        where job_id = ${jobId} and ${passes(job, date, filter)} group by 1, 2, 3 order by 3`,
  );
  const ageOf = agesOn(job, date);
  return found.map(({ since, pending, currency, count, total }) => ({
    age: ageOf(since),
    pending,
    count,
    atStake: { [currency]: total },
  }));
}
