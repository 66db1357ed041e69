import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { runJob } from 'daybreak-jobs/testing';
import { expect, test } from 'vitest';
import { configIn, CREATE_TABLE, LOAD_TABLE } from '../../bench/month.config.js';
import payouts from '../../examples/payouts/daybreak.config.js';
import { all, ALL_RULES, clientOf, createBooks, march } from '../support/books.js';
import { createProject, ROOT } from '../support/project.js';

test('each rule matches what is its own, and a tolerance is totalled', async () => {
  const books = await createBooks({ rules: ALL_RULES });
  await books.pay(
    2,
    'A,10.00',
    'B,10.00',
    'INV-12,7.00',
    'INV-123,7.00',
    'G1,1.00,DEP-1',
    'G2,2.00,DEP-1',
    'PLAN,90.00',
    'X,55.55',
    '2026/7 B,4.00',
  );
  const day = await books.day(
    2,
    'A,9.98',
    'B,9.97',
    ',7.00,/ROC/inv-123/ thanks',
    'DEP-1,3.00',
    'PLAN,40.00',
    'PLAN,50.00',
    ',55.55,Transfer',
    ',4.00,for 2026/7  b.',
  );
  expect(await books.matches()).toEqual([
    'reference: 1 = 2.1',
    'reference-in-text: 4 = 2.3',
    'group: 5,6 = 2.4',
    'group: 7 = 2.5,2.6',
    'amount-and-date: 8 = 2.7',
    'reference-in-text: 9 = 2.8',
  ]);
  expect([day.absorbed, day.matched, await books.open()]).toEqual([
    { EUR: '-0.02' },
    7,
    ['amount_differs B', 'only_ours INV-12'],
  ]);
});

test('a rule with two candidates chooses neither, and shows both', async () => {
  const books = await createBooks({ rules: [{ by: 'reference', tolerance: '1%' }, { by: 'amount-and-date' }] });
  await books.pay(2, 'A,100.00', 'P,5.00', 'Q,5.00');
  await books.day(2, 'A,99.00', 'A,100.50', ',5.00');
  const breaks = await books.breaks();
  const idsOf = (test) =>
    breaks
      .filter(test)
      .map(({ id }) => id)
      .sort();
  expect(await books.matches()).toEqual([]);
  expect(breaks.find(({ reference, ours }) => reference === 'A' && ours).candidates.sort()).toEqual(
    idsOf(({ reference, theirs }) => reference === 'A' && theirs),
  );
  expect(breaks.find(({ reference }) => reference === '').candidates.sort()).toEqual(
    idsOf(({ ours }) => ours?.amount === '5.00'),
  );
});

test('weak evidence waits over the weekend, and gives way to stronger evidence that comes even later', async () => {
  const books = await createBooks({
    rules: ALL_RULES,
    settlesWithin: 1,
    calendar: { weekend: ['sat', 'sun'], holidays: [march(9)] },
  });
  await books.pay(6, 'A,5.00');
  expect(await books.day(6, ',5.00')).toMatchObject({ matched: 0, pending: 2 });
  expect(await books.run(9)).toMatchObject({ pending: 2, missingFiles: [] });
  expect(await books.day(10)).toMatchObject({ matchedBy: { 'amount-and-date': 1 } });
  await books.day(11, 'A,5.00');
  expect(await books.matches()).toEqual(['reference: 1 = 11.1']);
  expect(await books.breaks()).toMatchObject([{ kind: 'only_theirs', age: 2, theirs: { date: march(6) } }]);
});

test('each source has its own cut-off and zone', async () => {
  const books = await createBooks({
    settlesWithin: 1,
    ours: { timeZone: 'America/New_York', cutOff: '20:00' },
    theirs: { timeZone: 'Europe/Paris', cutOff: '17:00' },
  });
  await books.pay('2026-03-02 15:59Z', 'in time,1.00');
  await books.pay('2026-03-03 00:59Z', 'after theirs,1.00');
  await books.pay('2026-03-03 01:00Z', 'after ours,1.00');
  expect(await books.day(2)).toMatchObject({ ours: { rows: 2 } });
  await books.day(3);
  expect(await books.open()).toEqual(['only_ours in time']);
});

test('rows that are edited, deleted, cancelled or back-dated are noticed, and so is a second settlement', async () => {
  const books = await createBooks({ lookBack: 2 });
  await books.pay(2, 'EDITED,1.00', 'DELETED,2.00', 'CANCELLED,3.00', 'TWICE,4.00', 'UNPAID,5.00', 'LATER,7.00');
  const monday = await books.day(
    2,
    'EDITED,1.00',
    'DELETED,2.00',
    'CANCELLED,3.00',
    'TWICE,4.00',
    'BACKDATED,6.00',
    'LATER,7.00',
  );
  await books.sql(`update payments set amount = 1.5 where reference = 'EDITED'; delete from payments where reference in ('DELETED', 'UNPAID');
    update payments set state = 'cancelled' where reference = 'CANCELLED'`);
  await books.pay(2, 'BACKDATED,6.00');
  expect(await books.day(3, 'TWICE,4.00')).toMatchObject({
    corrections: { added: 2, withdrawn: 4 },
    forCancelled: 1,
    matched: 1,
  });
  const open = ['amount_differs EDITED', 'only_theirs CANCELLED', 'only_theirs DELETED', 'duplicate TWICE'];
  expect(await books.open()).toEqual(open);
  expect(await books.day(4)).toMatchObject({ corrections: { added: 0, withdrawn: 0 } });
  expect((await books.run(2)).breaks).toEqual(monday.breaks);

  await books.sql(`delete from payments where reference = 'LATER'`);
  await books.day(5);
  expect(await books.open()).toEqual(open);
  await books.run(2, { again: true });
  expect((await books.open()).sort()).toEqual([...open, 'only_theirs LATER'].sort());
});

test('a realistic month is matched precisely', async () => {
  const project = await createProject();
  const script = (name, args, input) => execFileSync(process.execPath, [join(ROOT, 'bench', name), ...args], { input });
  script('make-month.js', ['--out', project.folder, '--per-day', '300', '--seed', '7']);
  await project.sql(CREATE_TABLE);
  await project.sql(LOAD_TABLE, [
    readFileSync(join(project.folder, 'payments.csv'), 'utf8').trim().split('\n').slice(1),
  ]);
  const config = configIn(project.folder);
  await runJob(config, 'month', { databaseUrl: project.url, from: '2026-09-01', to: '2026-10-09' });
  const client = await clientOf(project, config);
  const score = JSON.parse(
    script('score-month.js', [project.folder], JSON.stringify(await all(client.matches('month')))),
  );
  expect(score.precision).toBeGreaterThanOrEqual(99.9);
  expect(score.rate).toBeGreaterThanOrEqual(98.5);
  const { rollForward } = await client.report('month', { from: '2026-09-10', to: '2026-09-20' });
  expect(rollForward.map(({ unexplained }) => unexplained)).toEqual(Array(2).fill({ rows: 0, amount: '0.00' }));
});

test('the payouts example ties a Stripe report three ways', async () => {
  const project = await createProject();
  const root = join(ROOT, 'examples/payouts');
  await project.sql(readFileSync(join(root, 'seed.sql'), 'utf8'));
  const run = (job) => runJob(payouts, job, { databaseUrl: project.url, root, date: march(2) });
  expect(await run('charges')).toMatchObject({ matched: 3, forCancelled: 1 });
  expect(await run('payouts')).toMatchObject({ matchedBy: { group: 7 }, matchedTotals: { EUR: '99.00' }, pending: 0 });
  expect(await run('bank')).toMatchObject({ matchedBy: { 'reference-in-text': 1 } });
  const open = await all((await clientOf(project, payouts)).breaks('charges', { pending: true }));
  expect(open.map(({ theirs, cancelled }) => [theirs.kind, cancelled])).toEqual([
    ['dispute', false],
    ['charge', true],
    ['contribution', false],
  ]);
});
