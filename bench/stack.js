// Private servers and workers for the benchmark.
import { execSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, join } from 'node:path';
import { createInterface } from 'node:readline';
import { fileURLToPath } from 'node:url';
import pg from 'pg';
import { findPrograms } from '../dist/local/programs.js';
import { serversWithDefault } from '../dist/local/servers.js';

export const COMMAND = fileURLToPath(new URL('../dist/cli/main.js', import.meta.url));
const REPORT_PEAK_MEMORY = `data:text/javascript,process.on('exit', () => console.error('peak', process.resourceUsage().maxRSS))`;

/** Always private ones, as the benchmark drops tables. Their addresses go into this process's environment. */
export async function startStack() {
  for (const name of ['DATABASE_URL', 'TEMPORAL_ADDRESS', 'TEMPORAL_NAMESPACE', 'NODE_ENV']) delete process.env[name];
  const folder = mkdtempSync(join(tmpdir(), 'daybreak-bench-'));
  const servers = serversWithDefault({ workingFolder: folder, tell: () => {} });
  const [url, temporal] = await Promise.all([servers.databaseUrl(), servers.temporal()]);
  Object.assign(process.env, {
    DATABASE_URL: url,
    TEMPORAL_ADDRESS: temporal.connectionOptions.address,
    PATH: process.env.PATH + delimiter + findPrograms('postgres'),
    BENCH_FOLDER: folder,
  });
  const db = new pg.Client(url);
  await db.connect();
  return {
    folder,
    db,
    temporalIsEmulated: readFileSync(join(findPrograms('temporal'), 'temporal'))
      .subarray(0, 500)
      .includes('qemu'),
    stop: async () => {
      await db.end();
      await servers.release();
      rmSync(folder, { recursive: true });
    },
  };
}

/** Resolves once `daybreak worker` is ready. Stopping it gives its peak resident memory in MB. */
export async function startWorker(config) {
  const child = spawn(process.execPath, ['--import', REPORT_PEAK_MEMORY, COMMAND, 'worker', '--config', config], {
    stdio: ['ignore', 'inherit', 'pipe'],
  });
  // A benchmark that fails must not leave its worker running.
  process.once('exit', () => child.kill('SIGKILL'));
  const closed = once(child, 'close');
  const lines = [];
  await new Promise((resolve, reject) => {
    createInterface(child.stderr).on('line', (line) => lines.push(line) && line.includes('Worker ready') && resolve());
    closed.then(() => reject(new Error(lines.join('\n'))));
  });
  return {
    kill: () => child.kill('SIGKILL'),
    stop: async () => {
      child.kill();
      await closed;
      return Math.round(Number(lines.findLast((line) => line.startsWith('peak')).slice(5)) / 1024);
    },
  };
}

export function importRivals() {
  const cwd = fileURLToPath(new URL('rivals', import.meta.url));
  if (!existsSync(join(cwd, 'node_modules')))
    execSync('npm ci', { cwd, stdio: ['ignore', process.stderr, process.stderr] });
  return import('./rivals/index.js');
}
