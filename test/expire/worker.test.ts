import { cpSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { connect } from 'daybreak-jobs/client';
import { afterEach, expect, test, vi } from 'vitest';
import examples from '../../examples/expiry/daybreak.config.js';
import { createProject, ROOT, until } from '../support/project.js';

afterEach(() => vi.unstubAllEnvs());

async function createShop() {
  const project = await createProject();
  cpSync(join(ROOT, 'examples/expiry'), project.folder, { recursive: true });
  project.write(
    'one.config.ts',
    `import all from './daybreak.config.js'; export default { name: '${project.name}', jobs: { coupons: all.jobs.coupons } };`,
  );
  await project.sql(`${readFileSync(join(project.folder, 'schema.sql'), 'utf8')}
    create table changes (code text, is_early boolean);
    create function note() returns trigger language plpgsql as $$ begin insert into changes values (new.code, clock_timestamp() < new.expires_at); return new; end $$;
    create trigger note after update on coupons for each row when (new.state = 'expired') execute function note()`);
  return {
    ...project,
    issue: (code, dueIn) =>
      project.sql(`insert into coupons values ($1, 1, 'active', now() + $2::interval)`, [code, dueIn]),
    stateOf: (code) => project.value('select state from coupons where code = $1', [code]),
  };
}

test('the row is the truth: a worker follows each change of deadline and state', async () => {
  const shop = await createShop();
  const { workflow } = await shop.temporal();
  await shop.worker('worker --config one.config.ts');
  for (const name of ['DATABASE_URL', 'TEMPORAL_ADDRESS']) vi.stubEnv(name, shop.env[name]);
  const client = await connect({ ...examples, name: shop.name });
  shop.defer(client.close);
  const workflowOf = (code) => workflow.getHandle(`${shop.name}/coupons/${code}`);
  const exists = (code) =>
    workflowOf(code)
      .describe()
      .then(
        () => true,
        () => false,
      );

  for (const code of ['plain', 'used', 'extended', 'deleted']) await shop.issue(code, '25 seconds');
  for (const code of ['shortened', 'tracked', 'far']) await shop.issue(code, '40 days');
  for (const code of ['shortened', 'tracked', 'tracked']) await client.track('coupons', code);
  for (const code of ['plain', 'used', 'extended', 'deleted']) await until(() => exists(code));
  await shop.sql(`update coupons set state = 'used' where code = 'used'; delete from coupons where code = 'deleted';
    update coupons set expires_at = now() + interval '40 days' where code = 'extended';
    update coupons set expires_at = now() + interval '3 seconds' where code in ('shortened', 'plain')`);
  for (const code of ['used', 'extended', 'deleted']) await client.track('coupons', code);

  const outcomes = await Promise.all(['used', 'extended', 'deleted'].map((code) => workflowOf(code).result()));
  expect(outcomes).toEqual(['no longer live', 'put off', 'not found']);
  await workflowOf('shortened').result();
  await until(async () => (await shop.stateOf('plain')) === 'expired');
  await shop.sql(`update coupons set state = 'active' where code = 'plain'`);
  await until(async () => (await shop.stateOf('plain')) === 'expired');

  expect(await shop.sql('select * from changes order by 1')).toEqual(
    ['plain', 'plain', 'shortened'].map((code) => ({ code, is_early: false })),
  );
  expect([await exists('far'), (await workflowOf('tracked').describe()).status.name]).toEqual([false, 'RUNNING']);
});

test('status shows what is overdue; run, and a worker that is not paused, expire it without a workflow each', async () => {
  const shop = await createShop();
  const { workflow } = await shop.temporal();
  const command = (line) => shop.json(`${line} --config one.config.ts`);
  const overdue = (prefix) =>
    shop.sql(
      `insert into coupons select '${prefix}' || n, 1, 'active', now() - interval '1 minute' from generate_series(1, 2000) as n`,
    );
  await overdue('A');
  const [{ backlog }] = (await command('status')).jobs;
  expect([backlog.overdue, backlog.lateSeconds >= 60]).toEqual([2000, true]);
  expect(await command('run coupons')).toMatchObject({ expired: 2000, skipped: 0 });

  await shop.worker('worker --config one.config.ts');
  await command('pause coupons');
  await overdue('B');
  expect((await command('status')).jobs).toMatchObject([{ paused: true, backlog: { overdue: 2000 }, unfinished: [] }]);
  await command('resume coupons');
  await until(async () => (await shop.value('select count(*)::int from changes')) === 4000);
  await expect(workflow.getHandle(`${shop.name}/coupons/B1`).describe()).rejects.toThrow(/not found/);
});

test('a pause holds a row that has its workflow already, and no resume is lost to a trigger', async () => {
  const shop = await createShop();
  const { workflow, schedule } = await shop.temporal();
  await shop.worker('worker --config one.config.ts');
  for (const name of ['DATABASE_URL', 'TEMPORAL_ADDRESS']) vi.stubEnv(name, shop.env[name]);
  const client = await connect({ ...examples, name: shop.name });
  shop.defer(client.close);
  await shop.issue('held', '40 days');
  const { workflowId } = await client.track('coupons', 'held');
  await client.pause('coupons');
  await shop.sql('update coupons set expires_at = now()');
  await client.track('coupons', 'held');
  expect([await workflow.getHandle(workflowId).result(), await shop.stateOf('held')]).toEqual(['paused', 'active']);

  const handle = schedule.getHandle(`${shop.name}/coupons`);
  for (const action of ['resume', 'pause', 'resume', 'pause', 'resume']) {
    // A trigger of our own keeps the schedule busy, so that what follows reaches it all at once.
    await handle.trigger('SKIP');
    await client[action]('coupons');
    expect((await handle.describe()).state.paused).toBe(action === 'pause');
  }
  await until(async () => (await shop.stateOf('held')) === 'expired');
});
