import { IANAZone } from 'luxon';
import { z } from 'zod';
import { messageOf } from '../base/errors.js';
import { ZonedCron } from './cron.js';
import { duration } from './duration.js';

export const timeZone = z.string().refine((name) => IANAZone.isValidZone(name), {
  error: "must be an IANA time zone such as 'Europe/Paris'",
});

export const cronExpression = z.string().superRefine((expression, context) => {
  try {
    if (!new ZonedCron(expression, 'UTC').next(new Date())) context.addIssue(`"${expression}" can never fire`);
  } catch (error) {
    context.addIssue(`"${expression}" is no cron expression: ${messageOf(error).replace('CronPattern: ', '')}`);
  }
});

/** Temporal's schedules count in seconds, and would round anything finer without a word. */
const wholeSeconds = duration.pipe(
  z.number().min(1000, 'must be at least 1s').multipleOf(1000, 'must be whole seconds'),
);

/** When a job runs. */
export const timing = z
  .strictObject({
    cron: cronExpression.optional(),
    /** From start to start, counted from the Unix epoch. */
    every: wholeSeconds.optional(),
    /** From the end of one run to the start of the next. */
    after: wholeSeconds.optional(),
  })
  .refine(
    ({ cron, every, after }) => [cron, every, after].filter(Boolean).length === 1,
    'must have exactly one of `cron`, `every` and `after`',
  );

export const schedule = timing.safeExtend({
  /** Which missed slots to run. The default is `each` for a daily or rarer schedule, and otherwise `latest`. */
  catchUp: z.enum(['each', 'latest']).optional(),
  /** A slot that cannot start within this time of its own is passed over. */
  startWithin: duration.optional(),
});

export type Schedule = z.output<typeof schedule>;
