// Parameters, needs and reminders through the command, a worker and Temporal, in a repository with its own settings.
import { describe, expect, test } from 'vitest';
import { createClub } from '../support/members.js';
import { setUpOnce, until } from '../support/project.js';

async function createRepository(jobs) {
  const club = await createClub(3);
  club.write('tsconfig.json', '// Shared\n{ "extends": "./tsconfig.base.json" }');
  club.write('tsconfig.base.json', '{ "compilerOptions": { "paths": { "@/*": ["./src/*"] } } }');
  club.write('src/points.ts', `export const POINTS: number = Number(process.env.POINTS);`);
  club.write('.env', ['POINTS=7', `DATABASE_URL=${club.url}`]);
  club.write(
    'daybreak.config.ts',
    `import { batch, defineConfig, expire, reconcile, task } from 'daybreak-jobs';
    import { z } from 'zod';
    import { POINTS } from '@/points';
    const add = (client, id) => client.query('update members set points = points + $1 where id = $2', [POINTS, id]);
    const bonus = (id, options) => batch({ read: { query: 'select' }, write: (_, { client, params }) => add(client, id ?? params.id), ...options });
    export default defineConfig({ name: '${club.name}', jobs: { ${jobs} } });`,
  );
  return { ...club, pointsInOrder: () => club.value('select array_agg(points order by id) from members') };
}

describe('a job with parameters', () => {
  let club, run;

  setUpOnce(async () => {
    club = await createRepository(`bonus: bonus(undefined, { params: z.object({ id: z.number() }) })`);
    run = await club.run('run bonus --date 2026-03-02 --param id=2', { DATABASE_URL: undefined });
  });

  test('is run by the command, with the aliases of tsconfig.json and the variables of .env', async () => {
    expect(run).toMatchObject({ code: 0 });
    expect(await club.value('select points from members where id = 2')).toBe(7);
  });

  test('refuses a parameter of another type', async () => {
    expect(await club.run('run bonus --param id=two')).toMatchObject({
      code: 2,
      stderr: expect.stringContaining('id is refused'),
    });
  });

  test('is the same run when Temporal starts it with the same parameters', async () => {
    await club.worker('worker', { POINTS: '100' });
    const { workflow } = await club.temporal();
    for (const id of [2, 3])
      await workflow.execute('batch', {
        taskQueue: `${club.name}/bonus`,
        workflowId: `${club.name}-${id}`,
        args: [{ date: '2026-03-02', params: { id } }],
      });
    expect(await club.pointsInOrder()).toEqual([0, 7, 100]);
  });
});

test('schedules of each kind wait for a job that they need, say so, and go on when it has run', async () => {
  const waits = `{ needs: ['first'], schedule: { every: '5s' } }`;
  const club = await createRepository(`first: bonus(1), second: bonus(2, ${waits}),
    holds: expire({ table: 'holds', id: 'id', deadline: 'due', delete: true, ...${waits} }),
    books: reconcile({ ours: { files: 'a.csv', currency: 'EUR' }, theirs: { files: 'b.csv', currency: 'EUR' }, ...${waits} })`);
  await club.sql(`create table holds (id integer primary key, due timestamptz); insert into holds values (1, now())`);
  const yesterday = new Date(Date.now() - 86_400_000).toISOString().slice(0, 10);
  for (const name of ['a.csv', 'b.csv']) club.write(name, ['date,reference,amount', `${yesterday},A,1.00`]);
  expect(await club.run('run second')).toMatchObject({ code: 1, stderr: expect.stringContaining('waits for first') });
  await club.worker();
  const { workflow } = await club.temporal();
  const isAsleep = async (job) => {
    for await (const { workflowId } of workflow.list({ query: `TaskQueue = '${club.name}/${job}'` }))
      if (
        (await workflow.getHandle(workflowId).fetchHistory()).events.some((event) => event.timerStartedEventAttributes)
      )
        return true;
    return false;
  };
  for (const job of ['second', 'holds', 'books']) await until(() => isAsleep(job));
  expect((await club.json('status')).jobs.map(({ waiting }) => waiting)).toEqual([
    null,
    ...Array(3).fill(expect.stringContaining('waits for first')),
  ]);
  expect([await club.pointsInOrder(), await club.value('select count(*)::int from holds')]).toEqual([[0, 0, 0], 1]);
  await club.json('run first');
  await until(async () => {
    return (
      (await club.value(`select count(distinct job)::int from daybreak.report_runs where state = 'finished'`)) === 4
    );
  }, 150_000);
  expect(await club.value('select count(*)::int from holds')).toBe(0);
}, 240_000);

test('a worker reminds and then expires a row with a composite id, through its workflow', async () => {
  const club =
    await createRepository(`orders: expire({ table: 'orders', id: ['id', 'at'], deadline: { from: 'at', after: '6s' }, delete: true,
    reminders: [{ before: '4s', effect: ({ id }) => console.log('Reminded of ' + id) }] })`);
  await club.sql('create table orders (id integer, at timestamptz, primary key (id, at))');
  const worker = await club.worker();
  const at = await club.value('insert into orders values (5, now()) returning at::text');
  await until(async () => (await club.value('select count(*)::int from orders')) === 0);
  expect(worker.output.stdout.match(/Reminded of 5/g)).toHaveLength(1);
  const handle = (await club.temporal()).workflow.getHandle(`${club.name}/orders/${JSON.stringify(['5', at])}`);
  expect(['expired', 'not found']).toContain(await handle.result());
});
