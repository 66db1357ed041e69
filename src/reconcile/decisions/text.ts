import { z } from 'zod';

/** A name or a reason, as it goes on the record. */
export const decisionText = z
  .string()
  .trim()
  .min(1, 'must not be empty')
  .max(2000)
  .regex(/^[^\0]*$/);
