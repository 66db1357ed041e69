// What both inboxes promise, against the real servers.
import { randomBytes } from 'node:crypto';
import { rmSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { inspect } from 'node:util';
import { s3, sftp } from 'daybreak-jobs/inboxes';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { errorOf, namesOf, newFolder, open, proxyTo, readAll, writeFiles } from '../support/inboxes.js';
import { startS3Server } from '../support/s3-server.js';
import { startSftpServer } from '../support/sftp-server.js';

const LARGE = randomBytes(3_000_001);
const ODD_NAME = 'odd (1)/relevé 100% a+b&c#?.csv';
const FIRST_FETCH = 300_000;

describe.for([
  { kind: 's3', inboxOf: s3, start: startS3Server },
  { kind: 'sftp', inboxOf: sftp, start: startSftpServer },
])('$kind', ({ inboxOf, start }) => {
  const folder = newFolder();
  let server, inbox;

  beforeAll(async () => {
    const names = [
      'top.csv',
      'out/a.csv',
      'out/B.CSV',
      'out/c.txt',
      'out/.hidden.csv',
      'out/2026/03/d.csv',
      'outer/e.csv',
    ];
    writeFiles(folder, Object.fromEntries([...names, ODD_NAME].map((name) => [name, name])));
    writeFiles(folder, { 'data/large': LARGE, 'data/empty': '' });
    server = await start(folder);
    inbox = await inboxOf(server.options).connect(new AbortController().signal);
  }, FIRST_FETCH);

  afterAll(async () => {
    await inbox?.close();
    await server?.stop();
    rmSync(folder, { recursive: true });
  });

  async function throughProxy({ signal = undefined, ...options } = {}) {
    const proxy = await proxyTo(server);
    const connection = await open(inboxOf({ ...server.optionsVia(proxy), ...options }), signal);
    return { proxy, connection, large: await inbox.stat('data/large') };
  }

  test.for([
    ['out/*.csv', ['out/B.CSV', 'out/a.csv']],
    ['./out/A.csv', ['out/a.csv']],
    ['*.csv', ['top.csv']],
    ['out/**/*.csv', ['out/2026/03/d.csv', 'out/B.CSV', 'out/a.csv']],
    ['**/d.csv', ['out/2026/03/d.csv']],
    ['OUT*/[ae].csv', ['out/a.csv', 'outer/e.csv']],
    ['{outer,out/2026/03}/*.csv', ['out/2026/03/d.csv', 'outer/e.csv']],
    ['odd \\(1\\)/*', [ODD_NAME]],
    ['out/2026', []],
    ['out/*.xml', []],
  ])('%s lists %j', async ([pattern, names]) => {
    expect(namesOf(await inbox.list(pattern))).toEqual(names);
  });

  test('a listing and stat describe a file alike', async () => {
    utimesSync(join(folder, 'top.csv'), 1_772_409_600, 1_772_409_600);
    const [file] = await inbox.list('top.csv');
    expect(file).toMatchObject({ name: 'top.csv', size: 7, changedAt: 1_772_409_600_000 });
    expect(await inbox.stat('top.csv')).toEqual(file);
  });

  test.for(['out/A.csv', 'out/a', 'out', 'none/a.csv'])('stat finds no file named %s', async (name) => {
    expect(await inbox.stat(name)).toBeUndefined();
  });

  test.for([
    { name: 'data/large', content: LARGE },
    { name: 'data/empty', content: Buffer.alloc(0) },
    { name: ODD_NAME, content: Buffer.from(ODD_NAME) },
  ])('$name is read byte for byte', async ({ name, content }) => {
    expect((await readAll(inbox, await inbox.stat(name))).equals(content)).toBe(true);
  });

  test('a file that was rewritten since it was listed is not read', async () => {
    writeFiles(folder, { 'data/rewritten': 'old' });
    utimesSync(join(folder, 'data/rewritten'), 1, 1);
    const file = await inbox.stat('data/rewritten');
    writeFiles(folder, { 'data/rewritten': 'new' });
    await expect(readAll(inbox, file)).rejects.toMatchObject({ name: 'InputChanged' });
  });

  test('a file that went since it was listed is a changed input', async () => {
    writeFiles(folder, { 'data/gone': 'old' });
    const file = await inbox.stat('data/gone');
    rmSync(join(folder, 'data/gone'));
    await expect(readAll(inbox, file)).rejects.toMatchObject({ name: 'InputChanged' });
  });

  test('a read that is given up leaves the connection usable', async () => {
    for await (const piece of inbox.read(await inbox.stat('data/large'))) if (piece) break;
    expect(await inbox.list('top.csv')).toHaveLength(1);
  });

  test('a transfer that is cut is a failure', async () => {
    const { proxy, connection, large } = await throughProxy();
    proxy.cutAfter(1_000_000);
    await expect(readAll(connection, large)).rejects.toMatchObject({ name: 'Failure', code: 'unreachable' });
  });

  test('a listing that is cut is a failure', async () => {
    const { proxy, connection } = await throughProxy();
    proxy.cutAfter(400);
    await expect(connection.list('out/*')).rejects.toMatchObject({ name: 'Failure', code: 'unreachable' });
  });

  test('a transfer that stalls times out', async () => {
    const { proxy, connection, large } = await throughProxy({ timeout: '1s' });
    proxy.stallAfter(100_000);
    await expect(readAll(connection, large)).rejects.toMatchObject({ name: 'Failure', code: 'timeout' });
  });

  test('a server that never answers times out, and its socket is closed', async () => {
    const proxy = await proxyTo(server);
    proxy.stallAfter(0);
    const listing = open(inboxOf({ ...server.optionsVia(proxy), timeout: '200ms' })).then((one) => one.list('*'));
    await expect(listing).rejects.toMatchObject({ name: 'Failure', code: 'timeout' });
    await expect.poll(proxy.openConnections).toBe(0);
  });

  test('a server that is down is a failure', async () => {
    const proxy = await proxyTo(server);
    await proxy.stop();
    const error = await errorOf(open(inboxOf(server.optionsVia(proxy))).then((one) => one.list('*')));
    expect(error).toMatchObject({ name: 'Failure', message: expect.stringContaining('ECONNREFUSED') });
  });

  test('the signal ends a transfer, with its own reason, and closes the socket', async () => {
    const stop = new AbortController();
    const { proxy, connection, large } = await throughProxy({ signal: stop.signal });
    proxy.stallAfter(100_000);
    const error = errorOf(readAll(connection, large));
    await expect.poll(() => proxy.counts.faults, { timeout: 10_000 }).toBe(1);
    stop.abort(new Error('Cancelled'));
    expect(await error).toBe(stop.signal.reason);
    await expect.poll(proxy.openConnections).toBe(0);
  });

  test('neither an inbox nor its connection shows a secret', () => {
    const { credentials, privateKey } = server.options;
    const both = [inboxOf(server.options), inbox];
    const shown = JSON.stringify(both) + inspect(both, { depth: null, showHidden: true });
    expect(shown).not.toContain(credentials?.secretAccessKey ?? privateKey.split('\n')[2]);
  });
});
