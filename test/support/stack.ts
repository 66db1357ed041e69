// One PostgreSQL cluster and one Temporal server for the whole suite. Each test gets its own database and app name.
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { findPrograms } from '../../dist/local/programs.js';
import { serversWithDefault } from '../../dist/local/servers.js';

export default async function setup({ provide }) {
  for (const name of Object.keys(process.env)) if (/^(DATABASE_URL|TEMPORAL_.*)$/.test(name)) delete process.env[name];
  process.env.NODE_ENV = 'test';
  const workingFolder = mkdtempSync(join(tmpdir(), 'daybreak-test-'));
  const servers = serversWithDefault({ workingFolder, tell: () => {} });
  const [databaseUrl, temporal] = await Promise.all([servers.databaseUrl(), servers.temporal()]);
  provide('stack', {
    folder: workingFolder,
    databaseUrl,
    temporalAddress: temporal.connectionOptions.address,
    programs: [findPrograms('temporal'), findPrograms('postgres')],
  });
  return async () => {
    await servers.release();
    rmSync(workingFolder, { recursive: true, force: true });
  };
}
