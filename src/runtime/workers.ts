import type { Server } from 'node:http';
import { fileURLToPath } from 'node:url';
import { IllegalStateError, NativeConnection, Runtime, type Worker, type WorkerOptions } from '@temporalio/worker';
import { expireActivities } from '../activities/expire.js';
import { reconcileActivities } from '../activities/reconcile.js';
import { runActivities } from '../activities/runs.js';
import { stepsActivities } from '../activities/steps.js';
import type { Workplace } from '../activities/workplace.js';
import { messageOf } from '../base/errors.js';
import type { Logger } from '../base/log.js';
import type { Job } from '../config/app.js';
import { activitySlotsOf } from '../config/pool-size.js';
import { registerJob } from '../engine/jobs.js';
import { type Endpoints, serveEndpoints } from '../monitor/endpoints.js';
import { startMonitor } from '../monitor/monitor.js';
import { obstacleTo } from './readiness.js';
import { queueOf, type Session } from './session.js';
import { sharingOneThread } from './shared-thread.js';

const BUNDLE = fileURLToPath(new URL('../workflows.bundle.js', import.meta.url));
/** How long a chunk gets to finish when the worker stops, before it is rolled back. */
const GRACE_MS = 20_000;

export interface RunningWorker {
  /** Settles when the worker has stopped, and rejects if it stopped by itself because of a fault. */
  stopped: Promise<void>;
  /** Finishes the current chunks, and stops. */
  stop: () => Promise<void>;
}

function installRuntime(log: Logger): void {
  // The SDK reports every failed attempt and poll, which the activities and the commands already do in plainer words.
  const debug = (message: string): void => log.debug(message);
  const error = (message: string, meta?: Record<string, unknown>): void =>
    log.error(meta?.['error'] ? { cause: messageOf(meta['error']) } : {}, message);
  const logger = { trace: debug, debug, info: debug, warn: debug, error, log: () => undefined };
  try {
    Runtime.install({
      logger,
      shutdownSignals: [],
      telemetryOptions: { logging: { filter: { core: 'WARN', other: 'ERROR' }, forward: {} } },
    });
  } catch (refusal) {
    // A process has one runtime, and a program with Temporal workers of its own has chosen it.
    if (!(refusal instanceof IllegalStateError)) throw refusal;
  }
}

async function activitiesOf(workplace: Workplace, job: Job): Promise<object> {
  const common = runActivities(workplace, job.kind === 'reconcile');
  if (job.kind === 'reconcile') return { ...common, ...reconcileActivities(workplace, job) };
  return {
    ...common,
    ...(job.kind === 'expire' ? await expireActivities(workplace, job) : stepsActivities(workplace, job)),
  };
}

function optionsFor(job: Job): WorkerOptions {
  return {
    taskQueue: queueOf(job),
    workflowBundle: { codePath: BUNDLE },
    maxConcurrentActivityTaskExecutions: activitySlotsOf(job),
    // A frozen worker's open polls each swallow a task until it times out, so there are as few as possible.
    maxConcurrentActivityTaskPolls: 1,
    maxConcurrentWorkflowTaskPolls: 2,
    maxCachedWorkflows: job.kind === 'expire' ? 200 : 20,
    maxConcurrentWorkflowTaskExecutions: 10,
    // Both decide how soon another worker takes over from a dead one.
    stickyQueueScheduleToStartTimeout: '2s',
    maxHeartbeatThrottleInterval: '2s',
    shutdownGraceTime: GRACE_MS,
    shutdownForceTime: GRACE_MS + 5000,
  };
}

export interface WorkersOptions {
  log: Logger;
  isLongRunning: boolean;
  endpoints?: Endpoints;
}

/** Polls each job's task queue. */
export async function startWorkers(
  session: Session,
  jobs: Job[],
  { log, isLongRunning, endpoints }: WorkersOptions,
): Promise<RunningWorker> {
  const { app, db } = session;
  await session.temporal();
  installRuntime(log);
  const watched: { job: Job; jobId: number }[] = [];
  for (const job of jobs) watched.push({ job, jobId: await registerJob(db, job) });
  const stopping = new AbortController();
  const workers: Worker[] = [];

  const monitor = await startMonitor(db, watched, {
    alerts: app.alerts,
    log,
    isLongRunning,
    servesMetrics: endpoints !== undefined,
  });
  let server: Server | undefined;
  let connection: NativeConnection;
  try {
    const prepared = [];
    for (const { job, jobId } of watched) {
      const observers = monitor.observersFor({ job, jobId });
      const workplace = {
        db,
        jobId,
        observers,
        log: log.child({ job: job.name }),
        stopping: stopping.signal,
        definition: app.definitions?.[job.name],
      };
      prepared.push({ job, activities: await activitiesOf(workplace, job) });
    }
    const probes = {
      isAlive: () => workers.every((worker) => worker.getState() !== 'FAILED'),
      obstacle: async () =>
        stopping.signal.aborted || workers.length < jobs.length ? 'starting or stopping' : obstacleTo(session),
    };
    server = endpoints && monitor.metrics && (await serveEndpoints(endpoints, monitor.metrics, probes));
    if (server) log.info(server.address(), 'Serving /metrics, /healthz and /readyz');
    const { namespace, connectionOptions } = await session.servers.temporal();
    connection = await NativeConnection.connect(connectionOptions);
    const JobWorker = sharingOneThread();
    for (const { job, activities } of prepared)
      workers.push(await JobWorker.create({ ...optionsFor(job), connection, namespace, activities }));
  } catch (error) {
    server?.close();
    await monitor.close();
    throw error;
  }

  function shutDown(): void {
    stopping.abort();
    for (const worker of workers) if (worker.getState() === 'RUNNING') worker.shutdown();
  }

  const running = workers.map((worker) => worker.run().finally(shutDown));
  const stopped = Promise.allSettled(running).then(async () => {
    server?.close().closeAllConnections();
    await monitor.close();
    await Promise.all(running);
    await connection.close();
  });
  // A caller that never looks at `stopped` learns of a fault from `stop`.
  stopped.catch(() => undefined);
  return {
    stopped,
    stop: () => {
      shutDown();
      return stopped;
    },
  };
}
