import { cpSync, existsSync, readFileSync } from 'node:fs';
import { connect } from 'node:net';
import { networkInterfaces } from 'node:os';
import { join } from 'node:path';
import pg from 'pg';
import { expect, test } from 'vitest';
import { createProject, ROOT, until } from '../support/project.js';

const UNSET = { DATABASE_URL: '', TEMPORAL_ADDRESS: '' };

function answers(port, host = '127.0.0.1') {
  return new Promise((resolve) => {
    const socket = connect(Number(port), host, () => resolve(Boolean(socket.destroy()))).on('error', () =>
      resolve(false),
    );
  });
}

test('with no servers set, the example runs on private ones that are shared, keep their data and stop', async () => {
  const project = await createProject();
  cpSync(join(ROOT, 'examples/settlement'), project.folder, {
    recursive: true,
    filter: (path) => !path.includes('.daybreak'),
  });
  const dev = await project.worker('dev --json', UNSET);
  const { temporalAddress, webUi } = await until(() => JSON.parse(dev.output.stdout));
  expect(dev.output.stderr).toMatch(/DATABASE_URL is not set.*\.daybreak/);
  expect((await fetch(webUi)).status).toBe(200);

  expect((await project.run('exec -- node seed.js', UNSET)).code).toBe(0);
  const url = new URL((await project.run('exec -- node -p process.env.DATABASE_URL', UNSET)).stdout);
  const ports = [url.port, temporalAddress.split(':')[1], new URL(webUi).port];
  url.password = 'guess';
  await expect(new pg.Client(url.href).connect()).rejects.toThrow(/password/);
  const anotherLoopback = networkInterfaces().lo ? ['127.0.0.2'] : [];
  for (const host of anotherLoopback) for (const port of ports) expect(await answers(port, host)).toBe(false);

  const run = await project.run('run settlement --date 2026-03-02', UNSET);
  expect(run).toMatchObject({ code: 0, stdout: expect.stringContaining('6 matched, 4 open breaks') });
  expect(readFileSync(join(ROOT, 'README.md'), 'utf8')).toContain(run.stdout);
  expect(await Promise.all(ports.map((port) => answers(port)))).toEqual([true, true, true]);

  dev.child.kill('SIGKILL');
  await until(
    () => !['postgres', 'temporal'].some((server) => existsSync(join(project.folder, `.daybreak/${server}.keeper`))),
  );
  expect(await Promise.all(ports.map((port) => answers(port)))).toEqual([false, false, false]);

  const [one, other] = await Promise.all([
    project.run('breaks settlement --json', UNSET),
    project.run('matches settlement --json', UNSET),
  ]);
  expect([one.json.length, other.json.length]).toEqual([4, 6]);
  expect(existsSync(join(project.folder, '.daybreak/postgres/postmaster.pid'))).toBe(false);
});
