import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { batch, sequence, task } from 'daybreak-jobs';
import { testClock } from 'daybreak-jobs/testing';
import { and, gt, ne, sql } from 'drizzle-orm';
import { DateTime } from 'luxon';
import { expect, test } from 'vitest';
import { addPoints, createClub, members } from '../support/members.js';

const bonus = (options) =>
  batch({ read: { table: members, key: members.id }, write: addPoints, chunkSize: 10, ...options });
const exporting = (columns, file = 'out.csv') => bonus({ export: { file, columns } });
const where = (condition) => bonus({ read: { table: members, key: members.id, where: condition } });
const selecting = (after) =>
  bonus({ read: { query: ({ db }) => db.select().from(members).where(gt(members.id, after)) } });
const tell = task({ run() {} });
const read = (club, name) => readFileSync(join(club.folder, name));

async function stoppedMidway(job, options) {
  const club = await createClub(30);
  await expect(club.runDefinition(job, { id: 'a', crashAt: { chunk: 2 }, ...options })).rejects.toThrow('Crashed');
  return club;
}

test.each([
  [
    'a renamed step',
    { bill: bonus(), tell },
    { charge: bonus(), tell },
    /steps bill, tell, but jobs.job now has charge, tell/,
  ],
  ['steps in another order', { bill: bonus(), tell }, { tell, bill: bonus() }, /now has tell, bill/],
  ['a step put before it', { bill: bonus() }, { tell, bill: bonus() }, /now has tell, bill/],
  ['a batch that has become a task', { bill: bonus() }, { bill: tell }, /bill.read was "members" by id/],
  [
    'another export column',
    { bill: exporting(['id']) },
    { bill: exporting(['id', 'points']) },
    /columns id, but .* id, points/,
  ],
  [
    'another export format',
    { bill: exporting(['id']) },
    { bill: exporting(['id'], 'out.jsonl') },
    /was CSV .* now JSON lines/,
  ],
  ['a new export', { bill: bonus() }, { bill: exporting(['id']) }, /export was not set/],
  [
    'a wider where',
    { bill: where(gt(members.id, 0)) },
    { bill: where(undefined) },
    /read.where was .* > \?, but that is now not set/,
  ],
  [
    'another value in the where',
    { bill: where(gt(members.id, 0)) },
    { bill: where(gt(members.id, -1)) },
    /read.where was .* > \?, but a value in it has changed/,
  ],
  [
    'another value in the query',
    { bill: selecting(0) },
    { bill: selecting(-1) },
    /read.query was .* > \?.*, but a value in it has changed/,
  ],
  ['an effect taken away', { bill: bonus({ effect() {} }) }, { bill: bonus() }, /effect was set/],
])('%s is refused mid-run, and the run finishes once that is put back', async (_, before, after, what) => {
  const club = await stoppedMidway(sequence({ steps: before }));
  const refusal = await club.runDefinition(sequence({ steps: after }), { id: 'a' }).catch((error) => error);
  expect(refusal).toMatchObject({ code: 'plan-changed', message: expect.stringMatching(what) });
  expect(refusal.message).toContain('daybreak run job --id a');
  expect(await club.points()).toEqual({ 0: 20, 100: 10 });
  await club.runDefinition(sequence({ steps: before }), { id: 'a' });
  expect(await club.points()).toEqual({ 100: 30 });
});

test('new code resumes a run, and a step that has not begun takes its new settings', async () => {
  const club = await stoppedMidway(sequence({ steps: { bill: bonus(), list: exporting(['id']) } }));
  const list = bonus({ write() {}, export: { file: 'out.csv', columns: ['points'] } });
  await club.runDefinition(sequence({ steps: { bill: bonus({ process: (row) => row, chunkSize: 7 }), list } }), {
    id: 'a',
  });
  expect([await club.points(), String(read(club, 'out.csv'))]).toEqual([{ 100: 30 }, `points\n${'100\n'.repeat(30)}`]);
});

test('a where may gain a condition mid-run', async () => {
  const club = await stoppedMidway(where(gt(members.id, 0)));
  const narrower = where(and(gt(members.id, 0), ne(members.id, 15)));
  expect(await club.runDefinition(narrower, { id: 'a' })).toMatchObject({ written: 29 });
});

test('a where that could admit rows behind the checkpoint is refused mid-run, with the way to leave a row out', async () => {
  const club = await stoppedMidway(where('id > 10'));
  await expect(club.runDefinition(where('id > 10 and id <> 25 OR id < 5'), { id: 'a' })).rejects.toMatchObject({
    code: 'plan-changed',
    message: expect.stringContaining('return nothing for it from `process`'),
  });
});

/** The members who joined after a time. Member 1 joined on 1 March 2026, member 2 a day later, and so on. */
const joinedAfter = (time) => sql`date '2026-02-28' + ${members.id} > ${time}::timestamptz`;

test.each([
  ['a Date', where(() => joinedAfter(new Date()))],
  ['a date from Luxon', where(() => joinedAfter(DateTime.now().toISODate()))],
  ['seconds in a function call', where(() => joinedAfter(sql`to_timestamp(${Date.now() / 1000})`))],
  ['a query', bonus({ read: { query: ({ db }) => db.select().from(members).where(joinedAfter(new Date())) } })],
])('a cut-off from the clock stands still for a resumed run: %s', async (_, job) => {
  const clock = testClock('2026-02-28T12:00Z');
  const club = await stoppedMidway(job, { clock });
  expect(await club.runDefinition(job, { id: 'a', clock: clock.advance('20d') })).toMatchObject({ written: 30 });
});

test('a condition that is added mid-run goes by the time at which its step began', async () => {
  const clock = testClock('2026-02-28T12:00Z');
  const club = await stoppedMidway(where(gt(members.id, 0)), { clock });
  const narrower = where(() => and(gt(members.id, 0), joinedAfter(new Date())));
  expect(await club.runDefinition(narrower, { id: 'a', clock: clock.advance('20d') })).toMatchObject({ written: 30 });
});

test('a condition that was added mid-run may not be widened', async () => {
  const club = await stoppedMidway(where(gt(members.id, 0)));
  const after = (day) => where(() => and(gt(members.id, 0), joinedAfter(day)));
  await expect(club.runDefinition(after('2026-03-12'), { id: 'a', crashAt: { chunk: 2 } })).rejects.toThrow('Crashed');
  await expect(club.runDefinition(after('2026-03-01'), { id: 'a' })).rejects.toMatchObject({ code: 'plan-changed' });
});

test('a run that failed before its first commit takes a corrected date', async () => {
  const club = await createClub(30);
  await expect(
    club.runDefinition(
      where(() => joinedAfter('2026-13-01')),
      { id: 'a' },
    ),
  ).rejects.toThrow('out of range');
  expect(
    await club.runDefinition(
      where(() => joinedAfter('2026-03-20')),
      { id: 'a' },
    ),
  ).toMatchObject({ written: 10 });
});

test.each([
  ['a plain where', (day) => joinedAfter(day)],
  ['a where function', (day) => () => joinedAfter(day)],
])('an edited date in %s is refused mid-run, with the date to put back', async (_, conditionOn) => {
  const club = await stoppedMidway(where(conditionOn('2026-02-28')));
  await expect(club.runDefinition(where(conditionOn('2026-03-20')), { id: 'a' })).rejects.toThrow(
    /was .* > '2026-02-28'.* now .* > '2026-03-20'/,
  );
});

test("a where that changes from the slot's end to the clock is refused mid-run", async () => {
  const before = where(({ to }) => sql`now() - interval '100 years' < ${to}`);
  const club = await stoppedMidway(before, { date: '2026-03-02' });
  const after = where(() => sql`now() - interval '100 years' < ${new Date()}`);
  await expect(club.runDefinition(after, { id: 'a' })).rejects.toMatchObject({ code: 'plan-changed' });
});

test("code that changes its slot's dates in place gets new ones for each call", async () => {
  const club = await createClub(30);
  const dayBefore = (to) => new Date(to.setUTCDate(to.getUTCDate() - 1));
  const seen = new Set();
  const job = bonus({
    read: { table: members, key: members.id, where: ({ to }) => joinedAfter(dayBefore(to)) },
    write: (_, { to }) => void seen.add(dayBefore(to).toISOString()),
  });
  expect(await club.runDefinition(job, { date: '2026-03-05' })).toMatchObject({ written: 26 });
  expect([...seen]).toEqual(['2026-03-04T23:00:00.000Z']);
});

test('a step goes by the time at which it begins, and not by that of its run', async () => {
  const club = await createClub(3);
  await club.sql('alter table members add touched_at timestamptz');
  const touch = task({ run: ({ db }) => db.execute(sql`update members set touched_at = ${new Date()}`) });
  const steps = { touch, bill: where(() => sql`touched_at <= ${new Date()}`) };
  await club.runDefinition(sequence({ steps }), { id: 'a' });
  expect(await club.points()).toEqual({ 100: 3 });
});

test('a run that began without a where may be given one', async () => {
  const club = await stoppedMidway(where(undefined));
  expect(await club.runDefinition(where(ne(members.id, 15)), { id: 'a' })).toMatchObject({ written: 29 });
});

test('a run whose plan does not record its where, as those of 0.1.0, resumes under any', async () => {
  const club = await stoppedMidway(where(gt(members.id, 0)));
  await club.sql(`update daybreak.runs set plan = plan #- '{steps,0,read.where}'`);
  expect(await club.runDefinition(where(ne(members.id, 15)), { id: 'a' })).toMatchObject({ written: 29 });
});

test('a changed plan can be started over at once', async () => {
  const club = await stoppedMidway(exporting(['id']));
  expect(await club.runDefinition(exporting(['points', 'id']), { id: 'a', again: true })).toMatchObject({
    revision: 2,
  });
  expect(String(read(club, 'out.csv')).split('\n')).toHaveLength(32);
});

test('a retry goes over the steps that its run had', async () => {
  const club = await createClub(3);
  const bad = bonus({ skipLimit: 1, process: (row) => (row.id === 2 ? Promise.reject(new Error('bad')) : row) });
  await club.runDefinition(sequence({ steps: { bill: bad } }), { id: 'a' });
  await expect(club.runDefinition(sequence({ steps: { charge: bonus() } }), { retry: true })).rejects.toThrow(
    /daybreak retry/,
  );
  expect(await club.value('select state from daybreak.runs')).toBe('finished');
  await club.runDefinition(sequence({ steps: { first: bonus(), bill: bonus() } }), { retry: true });
  expect(await club.points()).toEqual({ 100: 3 });
});

test('named runs of one date each keep their export', async () => {
  const club = await createClub(1);
  const job = exporting(['points'], 'out/m-{date}.csv.gz');
  const results = [];
  for (const id of ['a', 'b']) results.push(await club.runDefinition(job, { id, date: '2026-03-02' }));
  await club.runDefinition(job, { id: 'b', again: true });
  const files = readdirSync(join(club.folder, 'out')).map((name) => [
    name,
    String(gunzipSync(read(club, `out/${name}`))),
  ]);
  expect(Object.fromEntries(files)).toEqual({
    'm-2026-03-02.csv.gz': 'points\n0\n',
    'm-2026-03-02.b.csv.gz': 'points\n200\n',
  });
  expect(results.map(({ warnings }) => warnings)).toEqual([[], [expect.stringContaining('m-2026-03-02.b.csv.gz')]]);
});

test('an export whose name promises another format is refused before any row is written', async () => {
  const club = await createClub(1);
  for (const file of ['a.xlsx', 'a.JSON', 'a.csv.zip', () => 'a.parquet'])
    await expect(club.runDefinition(exporting(['id'], file), { id: 'a' })).rejects.toThrow(/does not write/);
  expect(await club.points()).toEqual({ 0: 1 });
});

test('an export has the format that its name promises', async () => {
  const club = await createClub(1);
  for (const file of ['a.tsv', 'a.NDJSON']) await club.runDefinition(exporting(['id', 'points'], file), { id: file });
  expect(['a.tsv', 'a.NDJSON'].map((name) => String(read(club, name)))).toEqual([
    'id\tpoints\n1\t0\n',
    '{"id":1,"points":100}\n',
  ]);
});

test('an export is not published when a failover has lost the last commit before it', async () => {
  const club = await createClub(25);
  await club.runDefinition(bonus({ write() {} }), { id: 'first' });
  // The last chunk seems to commit, and leaves nothing behind.
  await club.sql(`create function lose() returns trigger language plpgsql as $$ begin
      delete from daybreak.export_blocks where id = (select max(id) from daybreak.export_blocks);
      update daybreak.checkpoints set position = old.position, done = false, rows = old.rows, written = old.written where id = new.id;
      return null; end $$;
    create trigger lose after update on daybreak.checkpoints for each row when (new.done and new.purpose = 'rows') execute function lose()`);
  const job = bonus({ write() {}, export: { file: 'out/a.csv', columns: ['id'] } });
  await expect(club.runDefinition(job, { id: 'a' })).rejects.toMatchObject({ code: 'incomplete' });
  expect(readdirSync(club.folder)).not.toContain('out');
  await club.sql('drop trigger lose on daybreak.checkpoints');
  await club.runDefinition(job, { id: 'a' });
  expect(String(read(club, 'out/a.csv')).trim().split('\n')).toHaveLength(26);
});
