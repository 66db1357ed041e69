import { execFile } from 'node:child_process';
import { existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir, userInfo } from 'node:os';
import { join, resolve } from 'node:path';
import { promisify } from 'node:util';
import getPort from 'get-port';
import { startServerProcess } from '../../dist/local/server-process.js';
import { cachedPrograms } from './test-programs.js';

const run = promisify(execFile);
const HOST_KEY_TYPES = ['ed25519', 'ecdsa', 'rsa'] as const;

// As root, sshd needs a system account and a folder in /run, and no file is ever denied to it.
const AS_NOBODY = ['unshare', '--user', '--map-user=nobody', '--map-group=65534'];

async function findOpenSsh() {
  if (existsSync('/usr/sbin/sshd')) return { sshd: '/usr/sbin/sshd', keygen: 'ssh-keygen' };
  const programs = await cachedPrograms('sshd');
  return { sshd: join(programs, 'sshd'), keygen: join(programs, 'ssh-keygen') };
}

/** Makes a key pair at `path`. */
export async function makeKey(path: string, type = 'ed25519', passphrase = '') {
  const { keygen } = await findOpenSsh();
  const size = type === 'rsa' ? ['-b', '2048'] : [];
  await run(keygen, ['-q', '-t', type, ...size, '-a', '1', '-N', passphrase, '-C', 'test', '-f', path]);
  const { stdout } = await run(keygen, ['-l', '-f', `${path}.pub`]);
  return {
    privateKey: readFileSync(path, 'utf8'),
    publicKey: readFileSync(`${path}.pub`, 'utf8').trim(),
    fingerprint: stdout.split(' ')[1],
  };
}

/** OpenSSH on loopback, read-only, where relative paths start at `folder`. It accepts no password. */
export async function startSftpServer(folder: string) {
  const { sshd } = await findOpenSsh();
  const work = mkdtempSync(join(tmpdir(), 'daybreak-sftp-'));
  const [user, ed25519, ecdsa, rsa] = await Promise.all([
    makeKey(join(work, 'user')),
    ...HOST_KEY_TYPES.map((type) => makeKey(join(work, type), type)),
  ]);
  const port = await getPort({ host: '127.0.0.1' });
  const config = join(work, 'sshd_config');
  const settings = [
    `ListenAddress 127.0.0.1:${port}`,
    ...HOST_KEY_TYPES.map((type) => `HostKey "${join(work, type)}"`),
    `AuthorizedKeysFile "${join(work, 'user.pub')}"`,
    `Subsystem sftp internal-sftp -R -d ${resolve(folder)}`,
    `ForceCommand internal-sftp -R -d ${resolve(folder)}`,
    'DisableForwarding yes',
    'PidFile none',
    'UsePAM no',
    'StrictModes no',
  ];
  writeFileSync(config, `${settings.join('\n')}\n`);

  const isRoot = process.getuid?.() === 0;
  const command = [...(isRoot ? AS_NOBODY : []), sshd, '-f', config];
  // From OpenSSH 9.8, failed logins get an address turned away for a while. Older releases reject the setting.
  const noPenalties = ['-o', 'PerSourcePenalties=no'];
  await run(command[0], [...command.slice(1), ...noPenalties, '-t']).then(
    () => command.push(...noPenalties),
    () => {},
  );
  const server = startServerProcess(
    { command: [...command, '-D', '-e'], readyWhen: /Server listening on/, stopSignal: 'KILL', address: { port } },
    join(work, 'sshd.log'),
  );
  await server.ready;

  const username = isRoot ? 'nobody' : userInfo().username;
  const options = { host: '127.0.0.1', port, username, privateKey: user.privateKey, hostKey: ed25519.publicKey };
  return {
    port,
    /** For `sftp()`. */
    options,
    /** The same, through a proxy. */
    optionsVia: (proxy: { port: number }) => ({ ...options, port: proxy.port }),
    hostKeys: { ed25519, ecdsa, rsa },
    /** Lets one more key log in. */
    authorize: (publicKey: string) => writeFileSync(join(work, 'user.pub'), `${publicKey}\n`, { flag: 'a' }),
    async stop() {
      server.stop();
      await server.exited;
      rmSync(work, { recursive: true, force: true });
    },
  };
}
