// The balance proof: from the books, by each reconciling item, to what the statements say.
import { sql } from 'drizzle-orm';
import { grouped } from '../../base/wording.js';
import type { CalendarDate } from '../../calendar/dates.js';
import { type Queryable, rowsOf } from '../../db/database.js';
import type { AdjustmentKind } from '../../db/schema/books.js';
import type { Gap } from '../../db/schema/decisions.js';
import type { Side } from '../../db/schema/deliveries.js';
import { addTotals, type Amount, formatAmount, isZero, negate, sum, type Totals } from '../../money/amount.js';
import { type ReconcileJob, SIDES } from '../definition.js';
import type { PublishedDay } from '../published.js';
import { firstDayOf, type JobRecord, withInputs } from '../record.js';
import { openAsOf } from '../results/open-rows.js';
import { type StatedBalance, statedBalances } from './balances.js';
import { differencesIn, type Figure, figuresOf, isArrival, totalOf } from './figures.js';

/** opening + lines + unexplained = statement */
export interface AccountProof {
  source: string;
  account: string;
  /** Null if its statements do not say. Without `statement`, the account counts with its lines alone. */
  opening: Amount | null;
  /** All that has moved its balance since the job's first day. */
  lines: Amount;
  statement: Amount | null;
  unexplained: Amount | null;
}

/** books − openOurs + openTheirs + adjustments + unexplained = statement */
export interface Proof {
  currency: string;
  books: Amount;
  openOurs: Amount;
  openTheirs: Amount;
  /** What has left the open items, or has moved the balance, and is not in the books. All since the job's first day. */
  adjustments: Amount;
  statement: Amount;
  unexplained: Amount;
  /** The parts of `adjustments`. `deducted` are the fees taken from lines, and `ignored` the lines of `ignoreKinds`. */
  adjustedBy: { kind: AdjustmentKind | 'deducted' | 'ignored'; amount: Amount }[];
  accounts: AccountProof[];
}

function openingBalancesOf(job: ReconcileJob): Totals | undefined {
  const given = [job.ours].flat().flatMap(({ openingBalance }) => (openingBalance ? [openingBalance] : []));
  return given.length ? addTotals(given) : undefined;
}

/** `figures` and `stated` are those of one currency. */
function accountsIn(figures: Figure[], stated: StatedBalance[], format: (amount: Amount) => Amount): AccountProof[] {
  const moving = figures.filter(
    (one) => isArrival('theirs')(one) || (one.figure === 'ignored' && one.side === 'theirs'),
  );
  // Lines that are left out are not told apart by account.
  const accountOf = ({ figure, source, account }: Figure): string => {
    const [sole, another] = stated.filter((one) => one.source === source);
    return figure === 'ignored' && sole && !another ? sole.account : account;
  };
  const places = [...stated, ...moving.map((one) => ({ source: one.source, account: accountOf(one) }))];
  return [...new Map(places.map((place) => [`${place.source} ${place.account}`, place])).values()].flatMap(
    ({ source, account }) => {
      const own = moving.filter((one) => one.source === source && accountOf(one) === account);
      const lines = format(sum([totalOf(own), negate(totalOf(own, 'deducted'))]));
      const ofSource = stated.filter((one) => one.source === source);
      const { since = '', closing, ...balance } = ofSource.find((one) => one.account === account) ?? {};
      const opening =
        'opening' in balance && !own.some(({ date, rows }) => rows > 0 && date < since) && balance.opening;
      if (!closing && !account && ofSource.length > 0) return [];
      const unexplained = opening && closing ? format(sum([closing, negate(opening), negate(lines)])) : null;
      return {
        source,
        account,
        opening: opening ? format(opening) : null,
        lines,
        statement: closing ? format(closing) : null,
        unexplained,
      };
    },
  );
}

/** For each currency that a statement has a balance in. It needs `openingBalance`, and every day since the first. */
export async function proofOf(
  db: Queryable,
  record: JobRecord,
  chain: PublishedDay[],
  to: CalendarDate,
): Promise<Proof[]> {
  const [opening, upTo] = [openingBalancesOf(record.job), chain.filter(({ date }) => date <= to)];
  const last = upTo.at(-1);
  const all = opening && last && (await figuresOf(db, chain, { from: '0', to }));
  if (!all) return [];
  const period = { from: firstDayOf(record) ?? to, to: last.date };
  const stated = await statedBalances(db, record, await withInputs(db, upTo), period);
  const open = await rowsOf<{ side: Side; currency: string; amount: Amount }>(
    db,
    sql`select side, currency, sum(amount) as amount from ${openAsOf(last.runId, to)} as open group by 1, 2`,
  );

  return [...new Set(stated.map(({ currency }) => currency))].sort().map((currency) => {
    const format = (amount: Amount): Amount => formatAmount(amount, currency);
    const figures = all.filter((one) => one.currency === currency);
    const [openOurs = '0', openTheirs = '0'] = SIDES.map((side) =>
      format(open.find((one) => one.side === side && one.currency === currency)?.amount ?? '0'),
    );
    const ignored = figures.filter(({ figure, side }) => figure === 'ignored' && side === 'theirs');
    const adjustedBy = [
      { kind: 'deducted' as const, amount: format(negate(totalOf(figures.filter(isArrival('theirs')), 'deducted'))) },
      ...differencesIn(figures).map(({ kind, amount }) => ({ kind, amount })),
      { kind: 'ignored' as const, amount: format(totalOf(ignored)) },
    ].filter(({ amount }) => !isZero(amount));
    const accounts = accountsIn(
      figures,
      stated.filter((one) => one.currency === currency),
      format,
    );
    const books = format(sum([opening[currency] ?? '0', totalOf(figures.filter(isArrival('ours')))]));
    const adjustments = format(sum(adjustedBy.map(({ amount }) => amount)));
    const statement = format(sum(accounts.map((one) => one.statement ?? one.lines)));
    const unexplained = format(sum([statement, negate(books), openOurs, negate(openTheirs), negate(adjustments)]));
    return { currency, books, openOurs, openTheirs, adjustments, statement, unexplained, adjustedBy, accounts };
  });
}

/** One for each currency, and each account, that does not add up at the end of a day. */
export function gapsInProof(proof: Proof[], date: CalendarDate): Gap[] {
  return proof
    .flatMap((line) => [
      { ...line, account: '' },
      ...line.accounts.map((one) => ({ ...one, account: one.account || one.source, currency: line.currency })),
    ])
    .filter(({ unexplained }) => unexplained && !isZero(unexplained))
    .map(
      ({ account, unexplained, currency }) =>
        `The balance proof${account && ` of ${account}`} leaves ${grouped(unexplained ?? '')} ${currency} unexplained`,
    )
    .map((finding) => ({ kind: 'not-proved', from: date, to: date, finding }));
}
