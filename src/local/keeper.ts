// A process of its own that runs one local server for as long as any command holds a connection to it. Commands that
// overlap share the server, and it stops after the last of them, however that one ends.
import { once } from 'node:events';
import { rmSync, writeFileSync } from 'node:fs';
import { type AddressInfo, createServer, type Socket } from 'node:net';
import { join } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { messageOf } from '../base/errors.js';
import { planPostgres } from './postgres.js';
import type { ServerName } from './programs.js';
import { type LocalAddress, type ServerProcess, startServerProcess } from './server-process.js';
import { planTemporal } from './temporal.js';

export interface KeeperOrders {
  server: ServerName;
  folder: string;
  programs: string;
  usualPorts: boolean;
  /** Greets each command, which proves that the port in the keeper's file is still this keeper's. */
  id: string;
}

export type KeeperNews = { address: LocalAddress } | { error: string };

const FIRST_COMMAND_WITHIN_MS = 10_000;

const { server, folder, programs, usualPorts, id } = JSON.parse(process.argv[2] ?? '') as KeeperOrders;
const keeperFile = join(folder, `${server}.keeper`);
const commands = new Set<Socket>();
let running: ServerProcess | undefined;
let isStopping = false;

async function start(): Promise<KeeperNews> {
  try {
    const plan = await { postgres: planPostgres, temporal: planTemporal }[server](folder, programs, usualPorts);
    running = startServerProcess(plan, join(folder, `${server}.log`));
    await running.ready;
    void running.exited.then(stop);
    return { address: plan.address };
  } catch (error) {
    return { error: messageOf(error).replace(/\s+/g, ' ').trim() };
  }
}

async function stop(): Promise<void> {
  isStopping = true;
  await news;
  running?.stop();
  await running?.exited;
  rmSync(keeperFile, { force: true });
  process.exit();
}

function welcome(socket: Socket): void {
  socket.on('error', () => undefined).resume();
  socket.write(`${id}\n`);
  // A command that comes too late waits for its connection to close, and then starts another keeper.
  if (isStopping) return;
  commands.add(socket);
  void news.then((told) => socket.write(`${JSON.stringify(told)}\n`));
  const leave = (): void => {
    if (!commands.delete(socket)) return;
    // The last command's connection stays open until we exit, so it knows when nothing is left running.
    if (commands.size) socket.end();
    else void stop();
  };
  socket.on('end', leave).on('close', leave);
}

const listener = createServer({ allowHalfOpen: true }, welcome).listen(0, '127.0.0.1');
await once(listener, 'listening');
writeFileSync(keeperFile, JSON.stringify({ id, port: (listener.address() as AddressInfo).port }));
const news = start();
process.on('SIGTERM', () => void stop()).send?.('listening');
await delay(FIRST_COMMAND_WITHIN_MS);
if (commands.size === 0) await stop();
