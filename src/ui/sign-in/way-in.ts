import type { Context, Hono } from 'hono';
import type { Role } from '../../config/people.js';
import type { Actor } from '../../reconcile/decisions/signature.js';
import type { Env } from '../requests.js';

export interface Visitor extends Actor {
  roles: Role[];
}

/** One of the ways in which people are signed in. */
export interface WayIn {
  visitorOf: (context: Context<Env>) => Promise<Visitor | undefined>;
  /** Its own, which anybody may ask for. */
  routes?: Hono<Env>;
  /** Where somebody who is not signed in is sent, on their way to a path of the app. */
  signInUrl?: (path: string) => string;
  signOut?: (context: Context<Env>) => void;
}
