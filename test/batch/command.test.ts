import { expect, test } from 'vitest';
import { createClub } from '../support/members.js';
import { until } from '../support/project.js';

test('a killed run resumes with every write once, and a finished one is not repeated', async () => {
  const club = await createClub(1000);
  club.configure('bonus: bonus({ chunkSize: 100, partitions: 2 })');
  const gate = await club.gate('bonus', 3);
  const killed = club.start('run bonus --id spring');
  await until(async () => (await club.value('select sum(rows)::int from daybreak.checkpoints')) === 400);
  await gate.reached();
  killed.child.kill('SIGKILL');
  await killed.ended;
  await gate.open();
  expect(await club.json('run bonus --id spring')).toMatchObject({
    read: 1000,
    written: 1000,
    skipped: 0,
    resumedAfter: 400,
  });
  expect(await club.run('run bonus --id spring')).toMatchObject({
    code: 0,
    stderr: expect.stringContaining('already finished'),
  });
  expect(await club.points()).toEqual({ 100: 1000 });
  expect(await club.json('runs')).toMatchObject([
    { key: 'spring', state: 'finished', steps: [{ rows: 1000, commits: 12, skipRate: 0 }] },
  ]);
});

test('a dry run commits and sends nothing; set-aside items exit 3, and are listed and retried', async () => {
  const club = await createClub(10);
  await club.sql('alter table members add constraint unlucky check (id <> 7 or points = 0)');
  club.configure(`bonus: bonus({ skipLimit: 1, chunkSize: 3, effect: () => console.error('SENT') })`);
  const dry = await club.run('run bonus --dry-run --json');
  expect([dry.code, dry.json]).toMatchObject([
    3,
    { read: 10, written: 9, skipped: 1, effects: 9, setAside: [{ item: '7' }] },
  ]);
  expect([dry.stderr, await club.points(), await club.sql('select from daybreak.runs')]).toEqual(['', { 0: 10 }, []]);

  expect(await club.run('run bonus')).toMatchObject({
    code: 3,
    stdout: expect.stringContaining('10 read, 9 written, 1 set aside'),
  });
  expect(await club.json('set-aside bonus')).toMatchObject([
    { item: '7', stage: 'write', reason: expect.stringContaining('unlucky') },
  ]);
  await club.sql('alter table members drop constraint unlucky');
  expect(await club.json('retry bonus')).toMatchObject({ written: 10, skipped: 0 });
  expect(await club.points()).toEqual({ 100: 10 });
});

test('a task is retried, times out with its signal aborted, and stays out of history', async () => {
  const club = await createClub(1);
  club.configure(`slow: task({ timeout: '200ms', retries: 1, run: ({ signal }) => new Promise(() => signal.onabort = () => console.error('ABORTED')) }),
    leaky: task({ retries: 0, run: () => { throw new Error('card 4111'); } })`);
  const [slow, leaky] = await Promise.all([club.run('run slow'), club.run('run leaky --id a')]);
  expect(slow).toMatchObject({ code: 1, stderr: expect.stringMatching(/^ABORTED\nABORTED\n.*within 0.2 s/) });
  expect(leaky).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/^daybreak: card 4111\n.*\n +at .*daybreak\.config\.ts/),
  });
  const history = await (await club.temporal()).workflow.getHandle(`${club.name}/leaky/a`).fetchHistory();
  expect(JSON.stringify(history)).not.toContain('card 4111');
});

test('cancel stops a run for good, and running it again resumes it', async () => {
  const club = await createClub(30);
  club.configure('bonus: bonus({ chunkSize: 10 })');
  const gate = await club.gate('bonus', 2);
  const running = club.start('run bonus --id a');
  await gate.reached();
  expect(await club.json('cancel bonus')).toMatchObject({ cancelled: ['a'] });
  await gate.open();
  expect(await running.ended).toMatchObject({ code: 1, stderr: expect.stringContaining('cancelled') });
  expect([await club.points(), await club.value('select state from daybreak.runs')]).toEqual([
    { 0: 20, 100: 10 },
    'cancelled',
  ]);
  expect(await club.json('run bonus --id a')).toMatchObject({ written: 30, resumedAfter: 10 });
});

test('each slot runs once on two workers, beside a job that hangs; after waits from the end; pause holds', async () => {
  const club = await createClub(0);
  await club.sql('create table ticks (job text, key text, started timestamptz default clock_timestamp())');
  const tick = (job) => `({ db, key }) => db.execute(sql\`insert into ticks values ('${job}', \${key})\`)`;
  club.configure(`often: task({ schedule: { every: '3s' }, run: ${tick('often')} }), spaced: task({ schedule: { after: '3s' }, run: ${tick('spaced')} }),
    stuck: task({ schedule: { every: '3s' }, run: () => new Promise(() => {}) })`);
  const client = await club.temporal();
  await Promise.all([club.worker(), club.worker()]);
  await until(async () => (await club.sql('select from ticks group by job having count(*) >= 3')).length === 2);
  expect(await club.sql('select from ticks group by job, key having count(*) > 1')).toEqual([]);
  const gaps = await club.sql(`select extract(epoch from started_at - lag(ended_at) over (order by r.id))::float as gap
    from daybreak.runs r join daybreak.jobs j on j.id = job_id where name = 'spaced' offset 1`);
  expect(Math.min(...gaps.map(({ gap }) => gap))).toBeGreaterThanOrEqual(3);

  await club.json('pause spaced');
  const schedule = client.schedule.getHandle(`${club.name}/spaced`);
  const { recentActions } = (await schedule.describe()).info;
  await client.workflow.getHandle(recentActions.at(-1).action.workflow.workflowId).result();
  expect((await club.json('status')).jobs).toMatchObject([
    { paused: false },
    { paused: true },
    { unfinished: [{ state: 'running' }] },
  ]);
  const before = await club.value(`select count(*) from ticks where job = 'spaced'`);
  await club.json('resume spaced');
  await until(async () => (await club.value(`select count(*) from ticks where job = 'spaced'`)) !== before);
});

test('schedule needs no server', async () => {
  const club = await createClub(0);
  club.configure(`bonus: bonus({ schedule: { cron: '0 0 2 * * *' } })`);
  const { json } = await club.run('schedule bonus --from 2027-03-27T00:00:00Z --count 2 --json', {
    DATABASE_URL: '',
    NODE_ENV: 'production',
  });
  expect(json).toEqual(['2027-03-27T01:00:00.000Z', '2027-03-28T01:00:00.000Z']);
});

test('a reader that leaves early neither stops a run nor changes its exit code', async () => {
  const club = await createClub(300);
  club.configure(
    `bonus: bonus({ skipLimit: 1, process: (row) => { console.log(row.id); if (row.id === 300) throw new Error('bad'); return row; } })`,
  );
  const { child, ended } = club.start('run bonus --id a');
  child.stdout.destroy();
  expect((await ended).code).toBe(3);
  expect(await club.points()).toEqual({ 0: 1, 100: 299 });
});
