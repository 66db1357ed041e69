// The host app says who is signed in, on every request.
import { validate } from '../../base/validate.js';
import { person } from '../../config/people.js';
import type { Authenticate } from '../../config/ui.js';
import type { Visitor, WayIn } from './way-in.js';

/** `where` names the user's function that gave it. */
export function visitorFrom(given: unknown, where: string): Visitor {
  const { id, name = id, roles } = validate(person, given, where);
  return { id, name, roles, knownBy: 'host' };
}

export function byHostApp(authenticate: Authenticate, signInUrl?: string): WayIn {
  return {
    async visitorOf({ req, env }) {
      const known = await authenticate(req.raw, env.incoming);
      return known ? visitorFrom(known, 'What `authenticate` gave') : undefined;
    },
    signInUrl: signInUrl === undefined ? undefined : () => signInUrl,
  };
}
