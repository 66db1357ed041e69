import type { IncomingMessage, ServerResponse } from 'node:http';
import type { BatchObservableResult, Histogram, Meter, ObservableGauge } from '@opentelemetry/api';
import { setGlobalErrorHandler } from '@opentelemetry/core';
import { OTLPMetricExporter } from '@opentelemetry/exporter-metrics-otlp-proto';
import { PrometheusExporter } from '@opentelemetry/exporter-prometheus';
import { detectResources, envDetector, resourceFromAttributes } from '@opentelemetry/resources';
import { MeterProvider, PeriodicExportingMetricReader } from '@opentelemetry/sdk-metrics';
import type { Recorder } from '../activities/observers.js';
import type { Job } from '../config/app.js';
import type { Database } from '../db/database.js';
import { countSetAsideOfJob } from '../engine/set-aside.js';
import { codeOf } from '../base/errors.js';
import { backlogOf } from '../expire/backlog.js';
import { findOutbox } from '../expire/outbox.js';
import type { Logger } from '../base/log.js';
import { publishedDays, summariesOf } from '../reconcile/published.js';
import { healthOf } from './health.js';

const PUSH_EVERY_MS = 30_000;
const PUSH_WITHIN_MS = 5000;

export interface Metrics {
  recorderFor: (job: string) => Recorder;
  serve: (request: IncomingMessage, response: ServerResponse) => void;
  /** Pushes once more. */
  close: () => Promise<void>;
}

export interface Watched {
  job: Job;
  jobId: number;
}

/** These come from the database, so every worker reports the same, and they outlive a restart. */
function observeJobs(meter: Meter, db: Database, watched: Watched[]): void {
  const gauge = (name: string, description: string): ObservableGauge =>
    meter.createObservableGauge(`daybreak_${name}`, { description });
  const gauges = {
    age: gauge('last_success_age_seconds', 'Time since a run of the job last finished'),
    failing: gauge('job_failing', '1 if a run has failed and needs a person'),
    overdue: gauge('job_overdue', '1 if a run or an expiry is overdue'),
    setAside: gauge('set_aside', 'Items and lines that are set aside'),
    breaks: gauge('open_breaks', 'Breaks open at the end of the newest published day'),
    overdueRows: gauge('expiry_overdue_rows', 'Rows past their deadline and not yet expired'),
    late: gauge('expiry_overdue_seconds', 'How long ago the oldest of them fell due'),
  };

  async function observe(result: BatchObservableResult, { job, jobId }: Watched): Promise<void> {
    const labels = { app: job.app, job_name: job.name };
    const { failing, overdue, lastSuccess } = await healthOf(db, job, jobId);
    result.observe(gauges.failing, Number(failing.length > 0), labels);
    result.observe(gauges.overdue, Number(overdue !== null), labels);
    if (lastSuccess) result.observe(gauges.age, (Date.now() - +lastSuccess) / 1000, labels);
    if (job.kind === 'expire') {
      const backlog = await backlogOf(db, job, await findOutbox(db, job));
      result.observe(gauges.overdueRows, backlog.overdue, labels);
      result.observe(gauges.late, backlog.lateSeconds, labels);
    }
    const [day] = job.kind === 'reconcile' ? await summariesOf(db, (await publishedDays(db, jobId)).slice(-1)) : [];
    for (const [kind, count] of Object.entries(day?.breaks ?? {}))
      result.observe(gauges.breaks, count, { ...labels, kind });
    result.observe(gauges.setAside, day?.rejected ?? (await countSetAsideOfJob(db, jobId)), labels);
  }

  meter.addBatchObservableCallback(async (result) => {
    for (const one of watched) await observe(result, one);
  }, Object.values(gauges));
}

export function startMetrics(
  db: Database,
  watched: Watched[],
  { pushes, log }: { pushes: boolean; log: Logger },
): Metrics {
  const prometheus = new PrometheusExporter({
    preventServerStart: true,
    withoutScopeInfo: true,
    withoutTargetInfo: true,
  });
  const otlp = pushes ? new OTLPMetricExporter({ timeoutMillis: PUSH_WITHIN_MS }) : undefined;
  const pushing = otlp
    ? [
        new PeriodicExportingMetricReader({
          exporter: otlp,
          exportIntervalMillis: PUSH_EVERY_MS,
          exportTimeoutMillis: PUSH_WITHIN_MS,
        }),
      ]
    : [];
  if (otlp)
    setGlobalErrorHandler((error) =>
      log.warn({ cause: codeOf(error) }, 'Metrics could not be pushed; check OTEL_EXPORTER_OTLP_ENDPOINT'),
    );
  const resource = resourceFromAttributes({ 'service.name': 'daybreak' }).merge(
    detectResources({ detectors: [envDetector] }),
  );
  const provider = new MeterProvider({ resource, readers: [prometheus, ...pushing] });
  const meter = provider.getMeter('daybreak');
  const histogram = (name: string, description: string, explicitBucketBoundaries: number[]): Histogram =>
    meter.createHistogram(`daybreak_${name}`, { description, advice: { explicitBucketBoundaries } });

  const rows = meter.createCounter('daybreak_rows', { description: 'Rows committed by this process' });
  const duration = histogram(
    'run_duration_seconds',
    'From the start of a run to its end',
    [1, 5, 30, 120, 600, 1800, 7200],
  );
  const lateness = histogram(
    'expiry_lateness_seconds',
    'How late the latest row of each expiring transaction was',
    [0.1, 0.5, 1, 5, 30, 300],
  );
  observeJobs(meter, db, watched);
  return {
    recorderFor: (name) => {
      // Not `job`, which Prometheus keeps for the thing that it scrapes.
      const labels = { app: watched[0]?.job.app, job_name: name };
      return {
        rows: (step, count) => rows.add(count, { ...labels, step }),
        runEnded: (state, seconds) => duration.record(seconds, { ...labels, state }),
        expired: (lateMs) => lateness.record(lateMs / 1000, labels),
      };
    },
    serve: (request, response) => prometheus.getMetricsRequestHandler(request, response),
    close: () => provider.shutdown().catch(() => undefined),
  };
}
