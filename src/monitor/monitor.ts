import { setTimeout as delay } from 'node:timers/promises';
import type { Observers } from '../activities/observers.js';
import type { AlertOptions } from '../config/alerts.js';
import type { Database } from '../db/database.js';
import type { Logger } from '../base/log.js';
import { publicMessageOf } from '../temporal/public-message.js';
import { deliverAlerts, raiseAlert } from './alerts.js';
import { healthOf } from './health.js';
import { cleanUp } from './clean-up.js';
import type { Metrics, Watched } from './metrics.js';

const ROUND_EVERY_MS = 15_000;
const ROUNDS_BETWEEN_HOUSEKEEPING = 40;

export interface MonitorOptions {
  alerts?: AlertOptions;
  log: Logger;
  servesMetrics: boolean;
  /** A one-shot run is what an overdue job was waiting for, so it does not raise that alarm. */
  isLongRunning: boolean;
}

/** What goes on beside the jobs: metrics, alerts and housekeeping. A fault in any of them stops no job. */
export interface Monitor {
  observersFor: (watched: Watched) => Observers;
  metrics?: Metrics;
  /** Delivers and pushes what is left. */
  close: () => Promise<void>;
}

export async function startMonitor(
  db: Database,
  watched: Watched[],
  { alerts, log, servesMetrics, isLongRunning }: MonitorOptions,
): Promise<Monitor> {
  const pushes = Boolean(
    process.env['OTEL_EXPORTER_OTLP_ENDPOINT'] ?? process.env['OTEL_EXPORTER_OTLP_METRICS_ENDPOINT'],
  );
  const metrics =
    pushes || servesMetrics ? (await import('./metrics.js')).startMetrics(db, watched, { pushes, log }) : undefined;
  const hasAlerts = Boolean(alerts?.hook ?? alerts?.webhook);
  const closing = new AbortController();
  const safely = (what: string, work: Promise<unknown>): Promise<unknown> =>
    work.catch((error: unknown) =>
      log.warn({ cause: publicMessageOf(error) }, `${what} failed, and will be tried again`),
    );
  const deliver = async (): Promise<unknown> =>
    alerts &&
    hasAlerts &&
    safely(
      'Delivering alerts',
      deliverAlerts(
        db,
        watched.map(({ jobId }) => jobId),
        alerts,
        log,
      ),
    );
  let delivering: Promise<unknown> = Promise.resolve();

  function observersFor({ job, jobId }: Watched): Observers {
    const alert: Observers['alert'] = async (subject, { text, ...rest }) => {
      await raiseAlert(db, jobId, subject, {
        ...rest,
        app: job.app,
        job: job.name,
        text: `${job.app}/${job.name}: ${text}`,
      });
      delivering = delivering.then(deliver);
    };
    return { metrics: metrics?.recorderFor(job.name), alert: hasAlerts ? alert : undefined };
  }

  async function alertIfOverdue(one: Watched): Promise<void> {
    const { overdue } = await healthOf(db, one.job, one.jobId);
    if (overdue)
      await observersFor(one).alert?.([overdue.key], { event: 'overdue', run: overdue.key, text: overdue.message });
  }

  async function keepAllHouses(): Promise<void> {
    for (const { job, jobId } of watched) await safely('Housekeeping', cleanUp(db, job, jobId));
  }

  async function goRound(): Promise<void> {
    for (let round = 0; !closing.signal.aborted; round += 1) {
      if (round % ROUNDS_BETWEEN_HOUSEKEEPING === 0) await keepAllHouses();
      if (hasAlerts) for (const one of watched) await safely('Looking for overdue jobs', alertIfOverdue(one));
      await (delivering = delivering.then(deliver));
      await delay(ROUND_EVERY_MS, undefined, { signal: closing.signal }).catch(() => undefined);
    }
  }

  const rounds = isLongRunning ? goRound() : undefined;
  return {
    observersFor,
    metrics,
    close: async () => {
      closing.abort();
      await Promise.all([rounds ?? keepAllHouses(), delivering.then(deliver), metrics?.close()]);
    },
  };
}
