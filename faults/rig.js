// Servers and workers that can be killed, and started again at the same addresses.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { cpSync, openSync, readdirSync, readFileSync, rmSync, statSync, symlinkSync, writeFileSync } from 'node:fs';
import { connect, createServer } from 'node:net';
import { join } from 'node:path';
import { pipeline } from 'node:stream';
import { setTimeout as delay } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { localDatabaseUrl, planPostgres } from '../dist/local/postgres.js';
import { fetchPrograms, findPrograms } from '../dist/local/programs.js';
import { startServerProcess } from '../dist/local/server-process.js';
import { planTemporal } from '../dist/local/temporal.js';
import { until } from './until.js';

const ROOT = fileURLToPath(new URL('..', import.meta.url));
const GUARD = 'and version = ${version} for no key update';
const STARTS_WITHIN_MS = 90_000;

export async function startServer(folder, name) {
  const programs = findPrograms(name) ?? (await fetchPrograms(name));
  const plan = await { postgres: planPostgres, temporal: planTemporal }[name](folder, programs, false);
  let running;
  const start = () => (running = startServerProcess(plan, join(folder, `${name}.log`))).ready;
  await start();
  /** SIGQUIT is PostgreSQL's way to crash: every process ends at once, and the next start recovers from the log. */
  const kill = () => (process.kill(running.pid, name === 'postgres' ? 'SIGQUIT' : 'SIGKILL'), running.exited);
  return {
    address: name === 'postgres' ? localDatabaseUrl(folder, plan.address.port) : `127.0.0.1:${plan.address.port}`,
    crash: () => kill().then(start),
    /** For Temporal, which keeps everything in one SQLite database. */
    async crashAndForget() {
      await kill();
      const files = readdirSync(folder).filter((file) => file.startsWith(`${name}.db`));
      if (files.length === 0) throw new Error(`The data of ${name} is no longer where this expects it`);
      for (const file of files) rmSync(join(folder, file));
      await start();
    },
    stop: () => (running.stop(), running.exited),
  };
}

/** A copy of the build in which a chunk commits whether or not its checkpoint has moved. */
export function buildWithoutGuard(folder) {
  const copy = join(folder, 'unguarded');
  for (const part of ['dist', 'migrations', 'package.json'])
    cpSync(join(ROOT, part), join(copy, part), { recursive: true });
  symlinkSync(join(ROOT, 'node_modules'), join(copy, 'node_modules'));
  const fence = join(copy, 'dist/engine/fence.js');
  const source = readFileSync(fence, 'utf8');
  if (!source.includes(GUARD)) throw new Error('The guard is no longer where this expects it');
  writeFileSync(fence, source.replace(GUARD, 'for no key update'));
  return copy;
}

/** One worker's own way to a server. */
async function startRelay(address) {
  const [host, port] = address.split(':');
  const sockets = new Set();
  let isCut = false;
  const relay = createServer({ noDelay: true }, (socket) => {
    if (isCut) return socket.destroy();
    sockets.add(socket);
    pipeline(socket, connect({ host, port, noDelay: true }), socket, () => sockets.delete(socket));
  });
  await once(relay.listen(0, '127.0.0.1'), 'listening');
  return {
    address: `127.0.0.1:${relay.address().port}`,
    async cutFor(ms) {
      isCut = true;
      for (const socket of sockets) socket.destroy();
      await delay(ms);
      isCut = false;
    },
  };
}

/** A worker that is started again whenever it exits, as an orchestrator would. */
export async function keepWorker(folder, number, release, build = ROOT) {
  const relay = await startRelay(process.env.TEMPORAL_ADDRESS);
  const logFile = join(folder, `worker-${number}.log`);
  const log = openSync(logFile, 'a');
  const args = [join(build, 'dist/cli/main.js'), 'worker', '--config', join(ROOT, 'faults/daybreak.config.js')];
  let child;
  let logStart;
  let isWanted = true;
  function start() {
    const settings = {
      TEMPORAL_ADDRESS: relay.address,
      FAULTS_FOLDER: folder,
      FAULTS_RELEASE: JSON.stringify(release),
    };
    logStart = statSync(logFile).size;
    child = spawn(process.execPath, args, { env: { ...process.env, ...settings }, stdio: ['ignore', log, log] });
    child.on('exit', () => setTimeout(() => isWanted && start(), 500));
  }
  const isAlive = () => child.exitCode === null && child.signalCode === null;
  const end = async (signal) => child.kill(signal) && once(child, 'exit');
  start();
  return {
    cutOffFor: relay.cutFor,
    pid: () => child.pid,
    signal: (name) => child.kill(name),
    /** Returns when the process has gone. The one that follows it has this release. */
    replace: (next) => ((release = next), end('SIGTERM')),
    ready: () =>
      until(
        `worker ${number} to start`,
        () => isAlive() && readFileSync(logFile).includes('Worker ready', logStart),
        STARTS_WITHIN_MS,
      ),
    stop: () => ((isWanted = false), end('SIGKILL')),
  };
}
