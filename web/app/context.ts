// What every screen knows: the jobs, who is looking, and the settings in the address.
import { createContext, use } from 'react';
import { useSearchParams } from 'wouter';
import type { Role } from '../../src/config/people.js';
import type { Answer, api } from '../api/client.js';

export type AppFacts = Answer<typeof api.app.$get>;
export type Reconciliation = AppFacts['reconciliations'][number];

export const AppContext = createContext<AppFacts | undefined>(undefined);

export function useApp(): AppFacts {
  const app = use(AppContext);
  if (!app) throw new Error('A screen is shown only once the app has loaded');
  return app;
}

/** Only to hide what the server would refuse. */
export function useHasRole(...roles: Role[]): boolean {
  return useApp().me.roles.some((role) => roles.includes(role));
}

export type Params = Record<string, string | undefined>;

export function withParams(path: string, params: Params): string {
  const given = Object.entries(params).filter((entry): entry is [string, string] => Boolean(entry[1]));
  return given.length ? `${path}?${new URLSearchParams(given)}` : path;
}

/** A value that is set to undefined or to nothing leaves the address. */
export function useParams(): [Params, (changes: Params, options?: { replace?: boolean }) => void] {
  const [params, setParams] = useSearchParams();
  const change = (changes: Params, options = {}): void => {
    const all = { ...Object.fromEntries(new URLSearchParams(location.search)), ...changes };
    setParams(withParams('', all).slice(1), options);
  };
  return [Object.fromEntries(params), change];
}
