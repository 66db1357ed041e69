import { loadApp } from '../../config/load.js';
import { serve, type ServeOptions } from '../../runtime/serve.js';
import type { RunningWorker } from '../../runtime/workers.js';
import type { ServersWithDefault } from '../../local/servers.js';
import { createLogger } from '../../base/log.js';
import { serversFor, sessionFor } from '../connect.js';
import type { Outcome } from '../exit-codes.js';
import type { CommonOptions, Invocation } from '../invocation.js';
import { printJson } from '../output.js';

export type WorkerOptions = CommonOptions & ServeOptions;

export async function startServing(
  invocation: Invocation,
  servers: ServersWithDefault,
  options: WorkerOptions,
): Promise<{ worker: RunningWorker; app: string; jobs: string[] }> {
  invocation.runsUntilStopped = true;
  const app = await loadApp(options.config);
  const worker = await serve(await sessionFor(invocation, app, servers), createLogger('info'), options);
  invocation.defer(worker.stop);
  return { worker, app: app.name, jobs: app.jobs.map(({ name }) => name) };
}

export async function worker(invocation: Invocation, options: WorkerOptions): Promise<Outcome> {
  const { worker: running, ...serving } = await startServing(invocation, serversFor(invocation), options);
  if (options.json) await printJson(serving);
  await running.stopped;
  return {};
}
