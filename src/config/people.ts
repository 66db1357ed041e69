// The people whom a host app or an identity provider has signed in.
import { z } from 'zod';
import { decisionText } from '../reconcile/decisions/signature.js';

/** Each role may read everything. A `preparer` decides, an `approver` is the second pair of eyes, an `operator` runs jobs. */
export const ROLES = ['viewer', 'preparer', 'approver', 'operator'] as const;
export type Role = (typeof ROLES)[number];

export const person = z.strictObject({
  /** It must stay the same, as it is what tells an approver from the person who proposed. */
  id: decisionText,
  name: decisionText.optional(),
  roles: z.array(z.enum(ROLES)),
});

export type Person = z.input<typeof person>;
