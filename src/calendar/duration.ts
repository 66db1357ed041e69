import ms, { type StringValue } from 'ms';
import { z } from 'zod';

/** A length of time with its unit, such as `'30s'`, `'5m'` or `'6h'`, read as milliseconds. */
export const duration = z
  .string("must be a duration with its unit, such as '30s', '5m' or '6h'")
  .refine((text) => /^\d.*[a-z]$/i.test(text) && ms(text as StringValue) !== undefined, {
    error: "must be a duration with its unit, such as '30s', '5m' or '6h'",
  })
  .transform((text) => ms(text as StringValue));
