import { mkdtempSync, readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { Client, Connection } from '@temporalio/client';
import getPort from 'get-port';
import { findPrograms } from '../../dist/local/programs.js';
import { startServerProcess } from '../../dist/local/server-process.js';
import { planTemporal } from '../../dist/local/temporal.js';

/** A Temporal server for one project alone, which a test may empty, tune or measure. `settings` is its dynamic config. */
export async function startOwnTemporal(project, settings = {}) {
  const folder = mkdtempSync(join(project.folder, 'temporal-'));
  const plan = await planTemporal(folder, findPrograms('temporal'), false);
  const metricsPort = await getPort({ host: '127.0.0.1' });
  plan.command.push(
    `--metrics-port=${metricsPort}`,
    ...Object.entries(settings).map(([name, value]) => `--dynamic-config-value=${name}=${value}`),
  );
  let running;
  const start = () => (running = startServerProcess(plan, join(project.folder, 'temporal.log'))).ready;
  const kill = () => (process.kill(running.pid, 'SIGKILL'), running.exited);
  await start();
  const address = (project.env.TEMPORAL_ADDRESS = `127.0.0.1:${plan.address.port}`);
  const connection = await Connection.connect({ address });
  project.defer(() => connection.close().then(kill));
  return {
    client: new Client({ connection }),
    /** Restarts it with no data. */
    async empty() {
      await kill();
      for (const name of readdirSync(folder)) rmSync(join(folder, name));
      await start();
    },
    /** What Temporal Cloud would bill, by the server's own metric, for each kind of action so far. */
    async actions() {
      const text = await (await fetch(`http://127.0.0.1:${metricsPort}/metrics`)).text();
      const counts = {};
      for (const [, type, count] of text.matchAll(/^action\{.*?action_type="([^"]+)".*\} (\d+)$/gm))
        counts[type] = (counts[type] ?? 0) + Number(count);
      return counts;
    },
  };
}
