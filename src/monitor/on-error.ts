import pTimeout from 'p-timeout';
import type { Observers } from '../activities/host.js';
import { originalOf } from '../base/error-record.js';
import type { Logger } from '../base/log.js';
import type { App } from '../config/app.js';

const ANSWER_WITHIN_MS = 10_000;

export interface ErrorReporter {
  reporterFor: (job: string) => Observers['onError'];
  /** Waits for the calls that are under way. */
  flush: () => Promise<unknown>;
}

/** Calls the config's `onError` beside the work, which neither waits for it nor fails with it. */
export function errorReporter({ name: app, onError }: App, log: Logger): ErrorReporter {
  const underWay = new Set<Promise<unknown>>();
  return {
    reporterFor: (job) =>
      onError &&
      ((error, where) => {
        const call = (async () => onError(originalOf(error) ?? error, { app, job, ...where }))();
        const settled = pTimeout(call, { milliseconds: ANSWER_WITHIN_MS })
          // Not the error's own text, which may repeat the row.
          .catch((fault: unknown) => log.warn({ job, cause: (fault as Error | undefined)?.name }, '`onError` failed'))
          .finally(() => underWay.delete(settled));
        underWay.add(settled);
      }),
    flush: () => Promise.all(underWay),
  };
}
