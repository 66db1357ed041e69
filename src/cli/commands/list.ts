import { jobNamed } from '../../config/app.js';
import { type DayOption, findCounterparts, listBreaks, listDecisions, listMatches } from '../../control/results.js';
import type { Session } from '../../control/session.js';
import { listSetAside } from '../../control/set-aside.js';
import type { BreakFilter } from '../../reconcile/breaks.js';
import { filterFrom } from '../break-filter.js';
import { appWith, sessionFor } from '../connect.js';
import type { Outcome } from '../exit-codes.js';
import type { CommonOptions, Invocation } from '../invocation.js';
import { type Listing, type ListOptions, printList } from '../listing.js';
import { BREAKS, COUNTERPARTS, DECISIONS, MATCHES } from '../views/reconcile-lists.js';
import { SET_ASIDE } from '../views/runs.js';

type Options = CommonOptions & ListOptions & DayOption & BreakFilter & { id?: string };

function listCommand<Item>(
  itemsOf: (session: Session, job: string, options: Options) => AsyncIterable<Item>,
  listing: Listing<Item>,
) {
  return async (invocation: Invocation, job: string, options: Options): Promise<Outcome> => {
    const app = await appWith(job, options);
    const { name } = jobNamed(app, job);
    await printList(itemsOf(await sessionFor(invocation, app), name, options), listing, options);
    return {};
  };
}

export const matches = listCommand(listMatches, MATCHES);
export const setAside = listCommand(listSetAside, SET_ASIDE);
export const decisions = listCommand(listDecisions, DECISIONS);

export function breaks(invocation: Invocation, job: string, options: Options): Promise<Outcome> {
  const filter = filterFrom(options);
  const isNarrowed = Object.entries(filter).some(([name, value]) => name !== 'pending' && value !== undefined);
  return listCommand(
    (session, name) => listBreaks(session, name, { date: options.date, ...filter }),
    isNarrowed ? { ...BREAKS, none: 'No open break passes that filter.' } : BREAKS,
  )(invocation, job, options);
}

export function counterparts(invocation: Invocation, job: string, row: string, options: Options): Promise<Outcome> {
  return listCommand(async function* (session, name) {
    yield* await findCounterparts(session, name, row);
  }, COUNTERPARTS)(invocation, job, options);
}
