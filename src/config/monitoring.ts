import { z } from 'zod';
import { DAY_MS } from '../calendar/dates.js';
import { duration } from '../calendar/duration.js';

/** Settings that every kind of job has, and that concern those who look after it. */
export interface MonitoringOptions {
  /** How late a run may finish before it counts as overdue. The default is `'1h'`, and for expiry `'1m'`. */
  overdueAfter?: string;
  /** How long to keep results, such as `'400d'`. The default is for ever. */
  retain?: string;
}

export const monitoringOptions = z.looseObject({
  overdueAfter: duration.optional(),
  // `'12m'` is minutes, not months.
  retain: duration.pipe(z.number().min(DAY_MS, "must be at least a day, such as '400d'")).optional(),
});

export interface Monitoring {
  overdueAfter: number;
  retain?: number;
}
