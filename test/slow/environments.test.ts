// Two environments that share a Temporal namespace and a config's name, and servers that were not the ones meant.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { createClub } from '../support/members.js';
import { setUpOnce, until } from '../support/project.js';

const NIGHTLY = `bonus: bonus({ schedule: { cron: '0 2 * * *' }, partitions: 2, chunkSize: 10 })`;

/** Production, with a worker up, and the variables that lead to a staging database. */
async function createBoth() {
  const [production, staging] = await Promise.all([createClub(40), createClub(40)]);
  production.configure(
    `${NIGHTLY}, once: task({ retries: 0, run: ({ db }) => db.execute(sql\`update members set points = points + 1\`) })`,
  );
  const worker = await production.worker();
  return { production, staging, worker, onStaging: { DATABASE_URL: staging.url } };
}

test("a run reaches its own database while another's worker shares the task queue", async () => {
  const { production, staging, onStaging } = await createBoth();
  for (const line of ['run bonus --id a', 'run once --id a', 'run once --id b'])
    expect(await production.run(line, onStaging)).toMatchObject({ code: 0 });
  expect([await production.points(), await staging.points()]).toEqual([{ 0: 40 }, { 102: 40 }]);
  expect(await production.sql('select from daybreak.runs')).toEqual([]);
});

describe("while one database's worker is up", () => {
  let production, worker, onStaging;

  setUpOnce(async () => {
    ({ production, worker, onStaging } = await createBoth());
  });

  test("a second database's worker is refused", async () => {
    expect(await production.run('worker', onStaging)).toMatchObject({
      code: 2,
      stderr: expect.stringContaining('another database'),
    });
  });

  test("a second database's pause is refused", async () => {
    expect(await production.run('pause bonus', onStaging)).toMatchObject({
      code: 2,
      stderr: expect.stringContaining('another database'),
    });
  });

  // Last, as it ends the first worker.
  test("a second database's worker starts as soon as that one has gone", async () => {
    worker.child.kill('SIGKILL');
    await production.worker('worker', onStaging);
  });
});

test("a run that only another database's worker polls for is refused", async () => {
  const { production, staging } = await createBoth();
  production.write('start.mjs', [
    `import { connect } from '${new URL('../../dist/client.js', import.meta.url)}';`,
    `const client = await connect({ name: '${production.name}', jobs: { once: { kind: 'task', options: { run() {} } } } });`,
    `await client.run('once').catch((error) => console.log(error.code)); await client.close();`,
  ]);
  const { stdout } = await production.spawn(process.execPath, ['start.mjs'], { DATABASE_URL: staging.url }).ended;
  expect([stdout, await production.points()]).toEqual(['wrong-server\n', { 0: 40 }]);
});

test('starting a run that is under way for another database is refused', async () => {
  const [production, staging] = await Promise.all([createClub(1), createClub(1)]);
  production.write('start.mjs', [
    `import { connect } from '${new URL('../../dist/client.js', import.meta.url)}';`,
    `const client = await connect({ name: '${production.name}', jobs: { once: { kind: 'task', options: { run() {} } } } });`,
    `console.log(await client.start('once', { id: 'a' }).then(() => 'started', (error) => error.code)); await client.close();`,
  ]);
  const outputs = [];
  for (const { url } of [production, production, staging])
    outputs.push((await production.spawn(process.execPath, ['start.mjs'], { DATABASE_URL: url }).ended).stdout);
  expect(outputs).toEqual(['started\n', 'started\n', 'wrong-server\n']);
});

describe('a private Temporal is refused', () => {
  let club;

  setUpOnce(async () => {
    club = await createClub(1);
    club.configure(NIGHTLY);
    await club.worker();
  });

  test('for a database whose workers use another', async () => {
    expect(await club.run('pause bonus', { TEMPORAL_ADDRESS: '' })).toMatchObject({
      code: 2,
      stderr: expect.stringContaining('another Temporal'),
    });
    expect(await club.value('select paused from daybreak.jobs')).toBe(false);
  });

  test('when an API key is set', async () => {
    expect(await club.run('pause bonus', { TEMPORAL_ADDRESS: '', TEMPORAL_API_KEY: 'key' })).toMatchObject({
      code: 2,
      stderr: expect.stringContaining('TEMPORAL_API_KEY is set'),
    });
    expect(await club.value('select paused from daybreak.jobs')).toBe(false);
  });
});

describe('a pause', () => {
  let club, schedule;

  setUpOnce(async () => {
    club = await createClub(1);
    club.configure(NIGHTLY);
    await club.worker();
    schedule = (await club.temporal()).schedule.getHandle(`${club.name}/bonus`);
    await club.sql('update daybreak.jobs set paused = true');
  });

  const untilMirrored = () => until(async () => (await schedule.describe()).state.paused);

  test('in the database is mirrored in Temporal', async () => {
    await untilMirrored();
  });

  test('that is lifted in Temporal is lifted in the database', async () => {
    await untilMirrored();
    await schedule.unpause('by hand');
    await until(() => club.value('select not paused from daybreak.jobs'));
  });
});

test('migrate and exec use the database that the config loads the variables of', async () => {
  const club = await createClub(1);
  const { DATABASE_URL, TEMPORAL_ADDRESS } = club.env;
  club.write(
    'daybreak.config.ts',
    `Object.assign(process.env, ${JSON.stringify({ DATABASE_URL, TEMPORAL_ADDRESS })}); export default { name: 'a', jobs: {} };`,
  );
  const unset = { DATABASE_URL: '', TEMPORAL_ADDRESS: '' };
  await club.run('migrate', unset);
  expect((await club.run('exec -- node -p process.env.PGDATABASE', unset)).stdout.trim()).toBe(club.name);
  expect([
    await club.value('select count(*) > 0 from daybreak.migrations'),
    existsSync(join(club.folder, '.daybreak')),
  ]).toEqual([true, false]);
});
