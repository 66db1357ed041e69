import { mkdirSync, mkdtempSync, rmSync, symlinkSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import getPort from 'get-port';
import { startServerProcess } from '../../dist/local/server-process.js';
import { cachedPrograms } from './test-programs.js';

/** `rclone serve s3` on loopback, with `folder` as its one bucket. A change to the folder shows at once. */
export async function startS3Server(folder: string, bucket = 'reports') {
  const rclone = join(await cachedPrograms('rclone'), 'rclone');
  const work = mkdtempSync(join(tmpdir(), 'daybreak-s3-'));
  const buckets = join(work, 'buckets');
  mkdirSync(buckets);
  symlinkSync(resolve(folder), join(buckets, bucket));
  const port = await getPort({ host: '127.0.0.1' });
  const credentials = { accessKeyId: 'test-access-key', secretAccessKey: 'test-secret-key' };
  const flags = [
    `--addr=127.0.0.1:${port}`,
    `--auth-key=${credentials.accessKeyId},${credentials.secretAccessKey}`,
    `--config=${join(work, 'rclone.conf')}`,
    `--cache-dir=${join(work, 'cache')}`,
    '--dir-cache-time=0s',
    '--copy-links',
    '--read-only',
  ];
  const server = startServerProcess(
    {
      command: [rclone, 'serve', 's3', buckets, ...flags],
      readyWhen: /Starting s3 server/i,
      stopSignal: 'KILL',
      address: { port },
    },
    join(work, 'rclone.log'),
  );
  await server.ready;
  const optionsAt = (at: number) => ({ bucket, region: 'us-east-1', endpoint: `http://127.0.0.1:${at}`, credentials });
  return {
    port,
    /** For `s3()`. */
    options: optionsAt(port),
    /** The same, through a proxy. */
    optionsVia: (proxy: { port: number }) => optionsAt(proxy.port),
    async stop() {
      server.stop();
      await server.exited;
      rmSync(work, { recursive: true, force: true });
    },
  };
}
