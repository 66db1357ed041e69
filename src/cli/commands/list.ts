import { jobNamed } from '../../config/app.js';
import {
  type DayOption,
  findCounterparts,
  listBreaks,
  listDecisions,
  listMatches,
  listOvercharges,
  listPayers,
  staleNotice,
} from '../../service/results.js';
import type { Session } from '../../runtime/session.js';
import { searchAll } from '../../service/queue.js';
import { listCoverage, listDeliveries } from '../../service/deliveries.js';
import { listSetAside } from '../../service/set-aside.js';
import type { BreakFilter } from '../../reconcile/results/breaks.js';
import { filterFrom, narrows } from '../break-filter.js';
import { appWith, sessionFor } from '../connect.js';
import type { Outcome } from '../exit-codes.js';
import type { CommonOptions, Invocation } from '../invocation.js';
import { type Listing, type ListOptions, printList } from '../listing.js';
import { printable, tell } from '../output.js';
import { BREAKS, COUNTERPARTS, DECISIONS, MATCHES, OVERCHARGES, PAYERS } from '../views/reconcile-lists.js';
import { COVERAGE, DELIVERIES } from '../views/deliveries.js';
import { PAYMENTS } from '../views/payments.js';
import { SET_ASIDE } from '../views/runs.js';

type Options = CommonOptions &
  ListOptions &
  DayOption &
  BreakFilter & { id?: string; waiting?: boolean; month?: string };

async function list<Item>(
  invocation: Invocation,
  job: string,
  options: Options,
  listing: Listing<Item>,
  itemsOf: (session: Session, job: string, options: Options) => AsyncIterable<Item>,
): Promise<Outcome> {
  const app = await appWith(job, options);
  const { name } = jobNamed(app, job);
  const session = await sessionFor(invocation, app);
  await printList(itemsOf(session, name, options), listing, options);
  const notice = await staleNotice(session, name);
  if (notice) tell(notice);
  return {};
}

export function matches(invocation: Invocation, job: string, options: Options): Promise<Outcome> {
  return list(invocation, job, options, MATCHES, listMatches);
}

export function setAside(invocation: Invocation, job: string, options: Options): Promise<Outcome> {
  return list(invocation, job, options, SET_ASIDE, listSetAside);
}

export function decisions(invocation: Invocation, job: string, options: Options): Promise<Outcome> {
  return list(invocation, job, options, DECISIONS, listDecisions);
}

export function payers(invocation: Invocation, job: string, options: Options): Promise<Outcome> {
  return list(invocation, job, options, PAYERS, listPayers);
}

export function overcharges(invocation: Invocation, job: string, options: Options): Promise<Outcome> {
  return list(invocation, job, options, OVERCHARGES, listOvercharges);
}

export function deliveries(invocation: Invocation, job: string, options: Options): Promise<Outcome> {
  return list(invocation, job, options, DELIVERIES, listDeliveries);
}

export function coverage(invocation: Invocation, job: string, options: Options): Promise<Outcome> {
  return list(invocation, job, options, COVERAGE, async function* (session, name) {
    yield* await listCoverage(session, name, options.month);
  });
}

export function search(invocation: Invocation, job: string, text: string, options: Options): Promise<Outcome> {
  return list(invocation, job, options, PAYMENTS, (session, name) => searchAll(session, name, text));
}

export function breaks(invocation: Invocation, job: string, options: Options): Promise<Outcome> {
  const filter = filterFrom(options);
  const listing = narrows(filter) ? { ...BREAKS, none: 'No open break passes that filter.' } : BREAKS;
  return list(invocation, job, options, listing, (session, name) =>
    listBreaks(session, name, { date: options.date, ...filter }),
  );
}

export function counterparts(invocation: Invocation, job: string, row: string, options: Options): Promise<Outcome> {
  const listing = { ...COUNTERPARTS };
  return list(invocation, job, options, listing, async function* (session, name) {
    const { found, whyNone, namesSettled } = await findCounterparts(session, name, row);
    if (namesSettled.length) tell(printable(`It names what is already settled: ${namesSettled.join(', ')}`));
    if (whyNone && (options.json ?? options.csv)) tell(printable(whyNone));
    listing.none = printable(whyNone ?? '');
    yield* found;
  });
}
