import { once } from 'node:events';
import { appendFileSync, chmodSync, rmSync, symlinkSync, truncateSync } from 'node:fs';
import { join } from 'node:path';
import { inspect } from 'node:util';
import { sftp } from 'daybreak-jobs/inboxes';
import ssh2 from 'ssh2';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { errorOf, namesOf, newFolder, open, proxyTo, readAll, writeFiles } from '../support/inboxes.js';
import { makeKey, startSftpServer } from '../support/sftp-server.js';

const folder = newFolder();
const MEGABYTE = 2 ** 20;
let server, inbox, stranger, encrypted;

beforeAll(async () => {
  writeFiles(folder, { 'out/a.csv': 'a', 'links/own.csv': 'own', large: Buffer.alloc(8 * MEGABYTE) });
  server = await startSftpServer(folder);
  stranger = await makeKey(join(folder, 'stranger'));
  encrypted = await makeKey(join(folder, 'encrypted'), 'rsa', 'open sesame');
  server.authorize(encrypted.publicKey);
  inbox = await sftp(server.options).connect(new AbortController().signal);
}, 300_000);

afterAll(async () => {
  await inbox?.close();
  await server?.stop();
  rmSync(folder, { recursive: true });
});

const openWith = (options) => open(sftp({ ...server.options, ...options }));
const refusal = (words) => ({ name: 'Refusal', message: expect.stringContaining(words) });

describe('the host key', () => {
  test.for([
    ['an RSA public key', ({ rsa }) => rsa.publicKey],
    ['the output of ssh-keyscan', ({ ecdsa }) => `# bank:22 SSH-2.0-OpenSSH\n[bank]:22 ${ecdsa.publicKey}\n`],
    ['a hashed line of known_hosts', ({ ed25519 }) => `|1|c2FsdA==|aGFzaA== ${ed25519.publicKey}`],
    ['the fingerprint of the key that is offered last', ({ rsa }) => rsa.fingerprint],
    ['a list with an old key of a better type', ({ ecdsa }) => [stranger.publicKey, ecdsa.publicKey]],
  ])('may be %s', async ([, pin]) => {
    const connection = await openWith({ hostKey: pin(server.hostKeys) });
    expect(await connection.list('out/*')).toHaveLength(1);
  });

  test.for(['publicKey', 'fingerprint'])(
    "is refused if it is another's %s, and the server's is named",
    async (form) => {
      const error = await errorOf(openWith({ hostKey: stranger[form] }));
      expect(error).toMatchObject({ ...refusal(server.hostKeys.ed25519.fingerprint), code: 'wrong-server' });
    },
  );
});

describe('logging in', () => {
  test('takes an encrypted key with its passphrase', async () => {
    const connection = await openWith({ privateKey: Buffer.from(encrypted.privateKey), passphrase: 'open sesame' });
    expect(await connection.list('out/*')).toHaveLength(1);
  });

  test.for([
    ['a wrong key', () => ({ privateKey: stranger.privateKey }), 'check `username` and `privateKey`'],
    ['a wrong password', () => ({ privateKey: undefined, password: 'hunter2' }), 'check `username` and `password`'],
    ['a wrong passphrase', () => ({ privateKey: encrypted.privateKey, passphrase: 'hunter2' }), '`passphrase`'],
    ['a missing passphrase', () => ({ privateKey: encrypted.privateKey }), '`passphrase`'],
    ['a path for a key', () => ({ privateKey: '/keys/hunter2' }), 'the whole text of a private key'],
    ['a public key for a private one', () => ({ privateKey: stranger.publicKey }), 'the whole text of a private key'],
  ])('refuses %s, and quotes no secret', async ([, options, words]) => {
    const error = await errorOf(openWith(options()));
    expect(error).toMatchObject(refusal(words));
    expect(inspect(error)).not.toMatch(/hunter2|PRIVATE KEY/);
  });

  test('that is cut is a failure', async () => {
    const proxy = await proxyTo(server);
    proxy.cutAfter(1500);
    await expect(openWith({ port: proxy.port })).rejects.toMatchObject({ name: 'Failure', code: 'unreachable' });
  });
});

// OpenSSH checks a password only against a system account, so these use the server that comes with ssh2.
describe('a password', () => {
  async function passwordServer(methods, { alsoNeedsKey = false, servesSftp = true } = {}) {
    const passwords = [];
    const listener = new ssh2.Server({ hostKeys: [stranger.privateKey] }, (client) => {
      let needsKey = alsoNeedsKey;
      client.on('error', () => {});
      client.on('session', (accept) => {
        const session = accept();
        if (servesSftp) session.on('sftp', (start) => start());
      });
      client.on('authentication', (login) => {
        const check = (password) => (
          passwords.push(password),
          password === 'right' ? login.accept() : login.reject(methods)
        );
        if (needsKey && login.method !== 'publickey') return login.reject(['publickey']);
        if (needsKey && !login.signature) return login.accept();
        if (needsKey) return ((needsKey = false), login.reject(methods, true));
        if (!methods.includes(login.method)) return login.reject(methods);
        if (login.method === 'password') check(login.password);
        else login.prompt('Password:', ([answer]) => check(answer));
      });
    });
    await once(listener.listen(0, '127.0.0.1'), 'listening');
    onTestFinished(() => void listener.close());
    return {
      passwords,
      options: { port: listener.address().port, hostKey: stranger.publicKey, privateKey: undefined },
    };
  }

  test.for(['password', 'keyboard-interactive'])('logs in by the method %s', async (method) => {
    const { options } = await passwordServer([method]);
    await expect(openWith({ ...options, password: 'right' })).resolves.toBeDefined();
  });

  test('follows the key where the server asks for both', async () => {
    const { options } = await passwordServer(['password'], { alsoNeedsKey: true });
    await expect(openWith({ ...options, privateKey: stranger.privateKey, password: 'right' })).resolves.toBeDefined();
  });

  test('that is wrong is sent only once', async () => {
    const { options, passwords } = await passwordServer(['password', 'keyboard-interactive']);
    await errorOf(openWith({ ...options, password: 'wrong' }));
    expect(passwords).toEqual(['wrong']);
  });

  test('is never sent to a server with another host key', async () => {
    const { options, passwords } = await passwordServer(['password']);
    await errorOf(openWith({ ...options, password: 'right', hostKey: server.hostKeys.rsa.fingerprint }));
    expect(passwords).toEqual([]);
  });

  test('for a server without SFTP is refused', async () => {
    const { options } = await passwordServer(['password'], { servesSftp: false });
    await expect(openWith({ ...options, password: 'right' })).rejects.toMatchObject(refusal('does not serve SFTP'));
  });
});

describe('a listing', () => {
  beforeAll(() => {
    const links = { 'file.csv': '../out/a.csv', 'nowhere.csv': 'none', folder: '../out', loop: '.' };
    for (const [name, target] of Object.entries(links)) symlinkSync(target, join(folder, 'links', name));
  });

  function lock(name) {
    chmodSync(join(folder, name), 0);
    onTestFinished(() => chmodSync(join(folder, name), 0o700));
  }

  test('by an absolute pattern gives absolute names', async () => {
    expect(namesOf(await inbox.list(`${folder}/out/*`))).toEqual([`${folder}/out/a.csv`]);
  });

  test('describes a link by its target, and marks one that leads nowhere', async () => {
    expect(await inbox.list('links/{file,nowhere}.csv')).toEqual([
      { ...(await inbox.stat('out/a.csv')), name: 'links/file.csv' },
      expect.objectContaining({ name: 'links/nowhere.csv', isDangling: true }),
    ]);
  });

  test('follows a link to a folder, but not round a loop', async () => {
    expect(namesOf(await inbox.list('links/**/{a,own}.csv'))).toEqual(['links/folder/a.csv', 'links/own.csv']);
  });

  test('of a folder that is not there is refused', async () => {
    await expect(inbox.list('none/*')).rejects.toMatchObject({
      ...refusal('has no folder none/'),
      code: 'missing-file',
    });
  });

  test('of a folder that may not be read is refused', async () => {
    lock('out');
    await expect(inbox.list('out/*')).rejects.toMatchObject(refusal('may not be read'));
  });

  test('does not enter a folder that cannot hold a match', async () => {
    lock('links');
    expect(namesOf(await inbox.list('o*/*.csv'))).toEqual(['out/a.csv']);
  });

  test('shows a file that may not be read, and reading it is refused', async () => {
    lock('out/a.csv');
    const [file] = await inbox.list('out/*');
    await expect(readAll(inbox, file)).rejects.toMatchObject(refusal('may not be read'));
  });
});

describe('a read', () => {
  test('takes far fewer round trips than it has pieces', async () => {
    const latency = 50;
    const connection = await openWith({ port: (await proxyTo(server, { latency })).port });
    const file = await inbox.stat('large');
    const start = performance.now();
    let pieces = 0;
    for await (const piece of connection.read(file)) pieces += Math.sign(piece.length);
    expect((performance.now() - start) / latency).toBeLessThan(pieces / 3);
  });

  test('runs no more than 2 MB ahead of its reader', async () => {
    const proxy = await proxyTo(server);
    const connection = await openWith({ port: proxy.port });
    const pieces = connection.read(await inbox.stat('large'));
    await pieces[Symbol.asyncIterator]().next();
    // The server answers in order, so all that was requested has come once this has.
    await connection.stat('large');
    expect(proxy.counts.bytes).toBeLessThan(2 * MEGABYTE);
  });

  test.for([
    ['grows', (path) => appendFileSync(path, 'more')],
    ['shrinks', (path) => truncateSync(path, 3 * MEGABYTE)],
  ])('of a file that %s meanwhile is a changed input', async ([name, change]) => {
    writeFiles(folder, { [name]: Buffer.alloc(4 * MEGABYTE) });
    const pieces = inbox.read(await inbox.stat(name))[Symbol.asyncIterator]();
    await pieces.next();
    change(join(folder, name));
    await expect(readAll({ read: () => pieces }, name)).rejects.toMatchObject({ name: 'InputChanged' });
  });
});
