import { z } from 'zod';
import { aFunction } from '../base/validate.js';

/** It holds counts and names, never a row. */
export interface Alert {
  /** The same on every delivery of this alert. */
  id: string;
  event: 'failed' | 'overdue' | 'new-breaks' | 'not-covered';
  app: string;
  job: string;
  /** The run's key, or the slot that is overdue. */
  run: string;
  /** One line for a person. Slack's and Mattermost's webhooks show a field of this name. */
  text: string;
  newBreaks?: number;
}

export const alertOptions = z.strictObject({
  /** Called at least once for each alert. If it throws, it is called again later. */
  hook: aFunction<(alert: Alert) => unknown>().optional(),
  /** Gets each alert as JSON, by POST. */
  webhook: z.url({ protocol: /^https?$/, error: 'must be an http or https URL' }).optional(),
});

export type AlertOptions = z.output<typeof alertOptions>;
