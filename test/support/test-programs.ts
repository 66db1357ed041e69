import { execFile } from 'node:child_process';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import envPaths from 'env-paths';

const FETCH_SCRIPT = fileURLToPath(new URL('../../scripts/fetch-server.sh', import.meta.url));

/** The folder with the programs of a server that only tests use. They are fetched once, into the user's cache. */
export async function cachedPrograms(server: 'rclone' | 'sshd') {
  const { cache } = envPaths('daybreak', { suffix: '' });
  const programs = join(cache, server, 'bin');
  if (!existsSync(join(programs, server))) await promisify(execFile)('sh', [FETCH_SCRIPT, server, cache]);
  return programs;
}
