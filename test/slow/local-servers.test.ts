import { cpSync, existsSync, readFileSync } from 'node:fs';
import { connect } from 'node:net';
import { networkInterfaces } from 'node:os';
import { join } from 'node:path';
import pg from 'pg';
import { describe, expect, test } from 'vitest';
import { createProject, ROOT, setUpOnce, until } from '../support/project.js';

const UNSET = { DATABASE_URL: '', TEMPORAL_ADDRESS: '' };

function answers(port, host = '127.0.0.1') {
  return new Promise((resolve) => {
    const socket = connect(Number(port), host, () => resolve(Boolean(socket.destroy()))).on('error', () =>
      resolve(false),
    );
  });
}

describe('with no servers set, the private ones', () => {
  let project, dev, webUi, url, ports, run;

  setUpOnce(async () => {
    project = await createProject();
    cpSync(join(ROOT, 'examples/settlement'), project.folder, {
      recursive: true,
      filter: (path) => !path.includes('.daybreak'),
    });
    dev = await project.worker('dev --json', UNSET);
    const addresses = await until(() => JSON.parse(dev.output.stdout));
    webUi = addresses.webUi;
    expect((await project.run('exec -- node seed.js', UNSET)).code).toBe(0);
    url = new URL((await project.run('exec -- node -p process.env.DATABASE_URL', UNSET)).stdout);
    ports = [url.port, addresses.temporalAddress.split(':')[1], new URL(webUi).port];
    run = await project.run('run settlement --date 2026-03-02', UNSET);
  });

  test('are announced, with their folder', () => {
    expect(dev.output.stderr).toMatch(/DATABASE_URL is not set.*\.daybreak/);
  });

  test("serve Temporal's web UI", async () => {
    expect((await fetch(webUi)).status).toBe(200);
  });

  test('refuse a wrong password for the database', async () => {
    const guessed = Object.assign(new URL(url), { password: 'guess' });
    await expect(new pg.Client(guessed.href).connect()).rejects.toThrow(/password/);
  });

  test('listen on 127.0.0.1 alone', async () => {
    const anotherLoopback = networkInterfaces().lo ? ['127.0.0.2'] : [];
    for (const host of anotherLoopback) for (const port of ports) expect(await answers(port, host)).toBe(false);
  });

  test('run the example as the README shows it', () => {
    expect(run).toMatchObject({ code: 0, stdout: expect.stringContaining('6 matched, 4 open breaks') });
    expect(readFileSync(join(ROOT, 'README.md'), 'utf8')).toContain(run.stdout);
  });

  test('stay up after a command that shared them has ended', async () => {
    expect(await Promise.all(ports.map((port) => answers(port)))).toEqual([true, true, true]);
  });

  describe('once their last user has been killed', () => {
    setUpOnce(async () => {
      dev.child.kill('SIGKILL');
      await until(
        () =>
          !['postgres', 'temporal'].some((server) => existsSync(join(project.folder, `.daybreak/${server}.keeper`))),
      );
    });

    test('stop', async () => {
      expect(await Promise.all(ports.map((port) => answers(port)))).toEqual([false, false, false]);
    });

    test('start again with their data, for only as long as two commands need them', async () => {
      const [one, other] = await Promise.all([
        project.run('breaks settlement --json', UNSET),
        project.run('matches settlement --json', UNSET),
      ]);
      expect([one.json.length, other.json.length]).toEqual([4, 6]);
      expect(existsSync(join(project.folder, '.daybreak/postgres/postmaster.pid'))).toBe(false);
    });
  });
});
