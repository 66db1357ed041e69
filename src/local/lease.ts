import { fork } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { connect, type Socket } from 'node:net';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { fileURLToPath } from 'node:url';
import { lock } from 'proper-lockfile';
import { Failure } from '../base/errors.js';
import type { KeeperNews, KeeperOrders } from './keeper.js';
import type { LocalAddress } from './server-process.js';

const KEEPER = fileURLToPath(new URL('./keeper.js', import.meta.url));
const GREETING_WITHIN_MS = 10_000;
const TRIES = 5;

/** Keeps a local server running. */
export interface Lease {
  address: LocalAddress;
  /** Resolves once the server has stopped, or at once if another command still uses it. */
  release: () => Promise<void>;
}

type Orders = Omit<KeeperOrders, 'id'>;

interface Line {
  socket: Socket;
  closed: Promise<void>;
  next: () => Promise<string | undefined>;
}

async function callKeeper({ folder, server }: Orders): Promise<Line | undefined> {
  const file = join(folder, `${server}.keeper`);
  let socket: Socket | undefined;
  try {
    const { id, port } = JSON.parse(readFileSync(file, 'utf8')) as { id: string; port: number };
    const opened = (socket = connect({ port, host: '127.0.0.1' }));
    const closed = new Promise<void>((resolve) => opened.on('error', () => undefined).on('close', () => resolve()));
    const lines = createInterface(opened)[Symbol.asyncIterator]();
    const next = async (): Promise<string | undefined> =>
      (await Promise.race([lines.next().catch(() => undefined), closed]))?.value as string | undefined;
    opened.setTimeout(GREETING_WITHIN_MS, () => opened.destroy());
    if ((await next()) === id) return { socket: opened.setTimeout(0), closed, next };
  } catch {
    // No file, or one that a killed keeper left half written: either way there is no keeper.
  }
  socket?.destroy();
  return undefined;
}

async function startKeeper(orders: Orders): Promise<void> {
  const keeper = fork(KEEPER, [JSON.stringify({ ...orders, id: randomUUID() })], {
    // Out of the terminal's process group, so that Ctrl-C does not take the server from under other commands.
    detached: true,
    stdio: ['ignore', 'ignore', 'ignore', 'ipc'],
    execArgv: [],
    env: { ...process.env, NODE_OPTIONS: '' },
  });
  await Promise.race([once(keeper, 'message'), once(keeper, 'exit')]);
  if (keeper.connected) keeper.disconnect();
  keeper.unref();
}

async function reachKeeper(orders: Orders): Promise<Line | undefined> {
  const unlock = await lock(join(orders.folder, `${orders.server}.keeper`), {
    realpath: false,
    retries: { retries: 300, minTimeout: 100, maxTimeout: 100 },
    onCompromised: () => undefined,
  });
  try {
    return (await callKeeper(orders)) ?? (await startKeeper(orders).then(() => callKeeper(orders)));
  } finally {
    await unlock().catch(() => undefined);
  }
}

/** Starts a server with its data in `folder`, or joins the one that another command has started there. */
export async function leaseServer(orders: Orders): Promise<Lease> {
  const { folder, server } = orders;
  if (!existsSync(folder)) {
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    writeFileSync(join(folder, '.gitignore'), '*\n');
  }
  let reason = 'its keeper process did not answer';
  for (let tries = 0; tries < TRIES; tries += 1) {
    const line = await reachKeeper(orders);
    const said = await line?.next();
    if (!line || !said) continue;
    const release = (): Promise<void> => {
      line.socket.end();
      return line.closed;
    };
    const news = JSON.parse(said) as KeeperNews;
    if ('address' in news) return { address: news.address, release };
    await release();
    reason = news.error;
    // Another program took the port first, or the server of a keeper that was killed is still stopping.
    if (!/already in use|could not create any TCP|lock file/.test(reason)) break;
  }
  throw new Failure(
    'unreachable',
    `The local ${server} server did not start (${reason}); see ${join(folder, `${server}.log`)}`,
  );
}
