// Gathers what the published days know of each account, and gives the days that it has no statement for.
import { sql } from 'drizzle-orm';
import { isBusinessDay } from '../../calendar/business-days.js';
import type { CalendarDate } from '../../calendar/dates.js';
import { rowsOf } from '../../db/database.js';
import { daySources, type Side, type SourceFacts, sources } from '../../db/schema/reconcile.js';
import { bareAccount } from '../../statements/accounts.js';
import type { ReconcileContext } from '../context.js';
import { SIDES } from '../definition.js';
import { idArray, type PublishedDay, publishedDays } from '../published.js';
import { excusesOf } from './excuses.js';
import { type AccountHistory, type Gap, holesIn } from './gaps.js';

interface SideAccounts {
  side: Side;
  accounts: Map<string, AccountHistory>;
  /** The days that have any file. */
  delivered: Set<CalendarDate>;
}

async function gather({ db, job, jobId }: ReconcileContext, published: PublishedDay[]): Promise<SideAccounts[]> {
  const files = await rowsOf<{ side: Side; date: CalendarDate; sections: SourceFacts['sections'] | null }>(
    db,
    sql`select side, to_char(date, 'YYYY-MM-DD') as date, facts -> 'sections' as sections from ${sources}
      where file is not null and id in (
        select source_id from ${daySources} where run_id = any(${idArray(published.map(({ runId }) => runId))}))`,
  );
  const excuses = await excusesOf(db, jobId);
  return SIDES.flatMap((side) => {
    const definition = job[side];
    if (!('files' in definition)) return [];
    const accounts = new Map<string, AccountHistory>();
    const historyOf = (account: string): AccountHistory => {
      const history = accounts.get(account) ?? {
        statements: [],
        excuses: excuses.filter((one) => one.account === account),
      };
      accounts.set(account, history);
      return history;
    };
    for (const account of definition.accounts ?? []) historyOf(bareAccount(account)).expectedFrom = published[0]?.date;
    const own = files.filter((file) => file.side === side);
    for (const { date, sections } of own)
      for (const { account, currency, opening, closing } of sections ?? [])
        if (account) historyOf(account).statements.push({ date, currency, opening, closing });
    return [{ side, accounts, delivered: new Set(own.map(({ date }) => date)) }];
  });
}

export async function knownAccounts(context: ReconcileContext): Promise<string[]> {
  const sides = await gather(context, await publishedDays(context.db, context.jobId));
  return sides.flatMap(({ accounts }) => [...accounts.keys()]);
}

/** Up to the newest published day. A day that has no file at all is told of as a missing file, and not here. */
export async function accountGaps(context: ReconcileContext): Promise<Gap[]> {
  const published = await publishedDays(context.db, context.jobId);
  const newest = published.at(-1)?.date;
  if (!newest) return [];
  return (await gather(context, published)).flatMap(({ side, accounts, delivered }) => {
    const isDue = (date: CalendarDate): boolean => delivered.has(date) && isBusinessDay(context.job.calendar, date);
    return [...accounts].flatMap(([account, history]) =>
      holesIn(history, newest, isDue).map((hole): Gap => ({ kind: 'not-covered', source: side, account, ...hole })),
    );
  });
}
