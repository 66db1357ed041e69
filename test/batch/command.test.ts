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
  const [repeated, runs] = await Promise.all([club.run('run bonus --id spring'), club.json('runs')]);
  expect(repeated).toMatchObject({ code: 0, stderr: expect.stringContaining('already finished') });
  expect(await club.points()).toEqual({ 100: 1000 });
  expect(runs).toMatchObject([{ key: 'spring', state: 'finished', steps: [{ rows: 1000, commits: 12, skipRate: 0 }] }]);
});

async function clubWithUnluckySeven() {
  const club = await createClub(10);
  await club.sql('alter table members add constraint unlucky check (id <> 7 or points = 0)');
  club.configure(`bonus: bonus({ skipLimit: 1, chunkSize: 3, effect: () => console.error('SENT') })`);
  return club;
}

test('a dry run reports what it would set aside, and commits and sends nothing', async () => {
  const club = await clubWithUnluckySeven();
  const dry = await club.run('run bonus --dry-run --json');
  expect([dry.code, dry.json]).toMatchObject([
    3,
    { read: 10, written: 9, skipped: 1, effects: 9, setAside: [{ item: '7' }] },
  ]);
  expect([dry.stderr, await club.points(), await club.sql('select from daybreak.runs')]).toEqual(['', { 0: 10 }, []]);
});

test.each([
  ['table', '{ table: members, key: members.id }'],
  ['query', `{ query: 'select id from members' }`],
])('a run that failed before any commit reads its %s anew, and so does its dry run', async (_, read) => {
  const club = await createClub(3);
  club.configure(`bonus: bonus({ read: ${read}, process: () => Promise.reject(new Error('bad')) })`);
  expect((await club.run('run bonus --id a')).stderr).toContain('bad');
  await club.sql('insert into members values (4, 0)');
  club.configure(`bonus: bonus({ read: ${read} })`);
  const [dry, real] = [await club.json('run bonus --id a --dry-run'), await club.json('run bonus --id a')];
  expect([dry.read, real.read]).toEqual([4, 4]);
});

test('a run that sets items aside exits 3, and they can be listed and retried', async () => {
  const club = await clubWithUnluckySeven();
  expect(await club.run('run bonus')).toMatchObject({
    code: 3,
    stdout: expect.stringMatching(/10 read, 9 written, 1 set aside\n\n +Run [^]*`daybreak retry bonus` tries it again/),
  });
  expect(await club.json('set-aside bonus')).toMatchObject([
    { item: '7', stage: 'write', reason: expect.stringContaining('unlucky') },
  ]);
  await club.sql('alter table members drop constraint unlucky');
  expect(await club.json('retry bonus')).toMatchObject({ written: 10, skipped: 0 });
  expect(await club.points()).toEqual({ 100: 10 });
});

test('a run that picks its rows by its window prints that window', async () => {
  const club = await createClub(1);
  club.configure(`bonus: bonus({ schedule: { cron: '0 0 * * *' },
    read: { table: members, key: members.id, where: ({ to }) => sql\`\${to.toISOString()}::timestamptz < now()\` } })`);
  const { stdout } = await club.run('run bonus --date 2026-03-03');
  expect(stdout).toContain('Window: from 2026-03-02T00:00 up to 2026-03-03T00:00 (Europe/Paris)');
});

test('a task that times out has its signal aborted, and is retried', async () => {
  const club = await createClub(1);
  club.configure(
    `slow: task({ timeout: '200ms', retries: 1, run: ({ signal }) => new Promise(() => signal.onabort = () => console.error('ABORTED')) })`,
  );
  const slow = await club.run('run slow');
  expect(slow).toMatchObject({ code: 1, stderr: expect.stringMatching(/^ABORTED\nABORTED\n.*within 0.2 s/) });
});

test("a task's error is shown with its stack, and stays out of the workflow's history", async () => {
  const club = await createClub(1);
  club.configure(`leaky: task({ retries: 0, run: () => { throw new Error('card 4111'); } })`);
  const leaky = await club.run('run leaky --id a');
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
