import { createServer } from 'node:net';
import { describe, expect, test } from 'vitest';
import { createProject, setUpOnce } from '../support/project.js';
import { createShop, HEADER, NO_BREAKS } from '../support/shop.js';

function expectOneSentence({ code, stderr }, exitCode, message) {
  expect(stderr).toMatch(message);
  expect(stderr.trim().split('\n')).toHaveLength(1);
  expect(code).toBe(exitCode);
}

describe('reconcile with two files', () => {
  let project, ambiguous, first;

  setUpOnce(async () => {
    project = await createProject();
    project.write('ours.csv', [HEADER, 'A,10.00,EUR', 'B,1.234,KWD']);
    project.write('theirs.csv', ['Beleg;Betrag;Währung', 'B;1,234;KWD']);
    const call = 'reconcile ours.csv theirs.csv --column theirs:reference=Beleg';
    ambiguous = await project.run(call);
    first = await project.json(`${call} --decimal theirs:,`);
  });

  test('refuses an ambiguous amount, and names the flag that settles it', () => {
    expectOneSentence(ambiguous, 2, /theirs\.csv line 2: “1,234” could be .*`decimal` \(--decimal\)/);
  });

  test('matches their lines', async () => {
    expect(first).toMatchObject({ matched: 1, breaks: { ...NO_BREAKS, only_ours: 1 } });
    expect(await project.json(`matches ${first.job}`)).toMatchObject([
      { ours: [{ file: 'ours.csv', line: 3 }], theirs: [{ line: 2 }] },
    ]);
  });

  test('carries nothing over from another call', async () => {
    project.write('ours.csv', [HEADER]);
    project.write('theirs.csv', [HEADER, 'A,10.00,EUR']);
    const second = await project.run('reconcile ours.csv theirs.csv --fail-on-breaks');
    expect(second).toMatchObject({ code: 4, stdout: expect.stringContaining('0 matched, 1 open break') });
  });
});

test('an error in JSON has its code and fields', async () => {
  const project = await createProject();
  project.write('a.csv', ['reference;amount;currency', 'A;1,234;KWD']);
  expect((await project.run('inspect a.csv --json')).json).toEqual({
    error:
      'a.csv line 2: “1,234” could be “1234” or “1.234”, and nothing else in the file tells; set `decimal` (--decimal) to "." or ","',
    exitCode: 2,
    code: 'bad-file',
    file: 'a.csv',
    line: 2,
    settings: ['decimal'],
  });
  expect((await project.run('inspect b.csv --json')).json).toMatchObject({ code: 'missing-file', file: 'b.csv' });
});

test('inspect takes a job’s settings from the config that --config names', async () => {
  const project = await createProject();
  project.write('a.csv', ['reference;amount', 'A;1,234']);
  project.write('other.config.ts', [
    `import { defineConfig, reconcile } from 'daybreak-jobs';`,
    `const theirs = { files: 'theirs/*.csv', currency: 'KWD', decimal: ',' };`,
    `export default defineConfig({ name: 'other', jobs: { bank: reconcile({ ours: { files: 'ours/*.csv' }, theirs }) } });`,
  ]);
  expect(await project.json('inspect a.csv --job bank --config other.config.ts')).toMatchObject({
    net: { KWD: '1.234' },
  });
});

test('an error about a setting names its flag', async () => {
  const project = await createProject();
  project.write('a.csv', [HEADER]);
  expect((await project.run('inspect a.csv --date-format x --json')).json).toMatchObject({
    error: expect.stringContaining('`dateFormat` (--date-format)'),
    code: 'bad-request',
  });
});

test('inspect needs no server, and its exit code tells of unreadable lines', async () => {
  const project = await createProject();
  project.write('a.csv', ['reference,amount', 'A,1.50', 'B,n/a']);
  const { code, json } = await project.run('inspect a.csv --currency usd --json', {
    DATABASE_URL: '',
    TEMPORAL_ADDRESS: '',
    NODE_ENV: 'production',
  });
  expect([code, json]).toMatchObject([
    3,
    { format: 'csv', entries: 1, net: { USD: '1.50' }, rejected: 1, balanced: null },
  ]);
});

test('inspect says when no column is the reference', async () => {
  const project = await createProject();
  project.write('c.csv', ['amount,currency', '1.50,EUR']);
  expect((await project.run('inspect c.csv')).stdout).toContain('No column was taken for the reference');
});

test('inspect refuses a path that is no file', async () => {
  const project = await createProject();
  expectOneSentence(await project.run('inspect b.csv'), 2, /b\.csv does not exist/);
  expectOneSentence(await project.run('inspect .'), 2, /is a folder/);
});

test('the flags that inspect offers and prints read the file', async () => {
  const project = await createProject();
  project.write('a.csv', ['2026-03-02,10.00,110.00', '2026-03-03,-4.00,106.00', '2026-03-04,1.50,107.50']);
  const { suggestedFlags } = (await project.run('inspect a.csv --json')).json;
  const { flags, net } = await project.json(`inspect a.csv --currency EUR ${suggestedFlags.join(' ')}`);
  expect([net, (await project.json(`inspect a.csv ${flags.join(' ')}`)).balanced]).toEqual([{ EUR: '7.50' }, true]);
});

test('a format from the config is used by inspect and by a run', async () => {
  const project = await createProject();
  project.write(
    'daybreak.config.ts',
    `import { defineConfig, defineFormat, defineLayout, negate, reconcile } from 'daybreak-jobs';
    const format = defineFormat('acme', defineLayout({
      texts: { ticket: 'Ticket' }, amounts: { out: 'Out' }, dates: {}, recognisedBy: ['ticket', 'out'],
      read: ({ ticket, out = '0' }) => ({ amount: negate(out), currency: 'EUR', reference: ticket }),
    }));
    export default defineConfig({ name: '${project.name}', jobs: {
      acme: reconcile({ ours: { files: 'ours-{date}.csv' }, theirs: { files: 'acme-{date}.csv', format } }),
    } });`,
  );
  project.write('ours-2026-03-02.csv', ['reference,amount,currency', 'T1,-5.00,EUR']);
  project.write('acme-2026-03-02.csv', ['Ticket,Out', 'T1,5.00']);
  expect((await project.json('inspect acme-2026-03-02.csv --job acme')).net).toEqual({ EUR: '-5.00' });
  expect(await project.json('run acme --date 2026-03-02')).toMatchObject({ matched: 1 });
});

describe('a mistake is one sentence and exit 2', () => {
  let shop;
  setUpOnce(async () => {
    shop = await createShop();
  });

  test.each([
    ['run settlement --dat 2026-03-02', /unknown option '--dat'/],
    ['run setlement', /no job "setlement".*settlement/],
    ['run settlement --date 2026-02-30', /`date` must be a date/],
    ['run settlement --from 2026-03-02', /go together/],
    ['run settlement --no-migrate', /daybreak migrate/],
  ])('in the call: %s', async (line, message) => {
    shop.configure();
    expectOneSentence(await shop.run(line), 2, message);
  });

  test.each([
    [{ job: 'settleWithin: 2' }, /`settleWithin` is not a setting/],
    [{ job: "schedule: { cron: '0 0 30 2 *' }" }, /`schedule.cron`.*never fire/],
    [{ job: "timeZone: 'Paris'" }, /`timeZone` must be an IANA/],
    [{ theirs: "files: '{date:YYYY-MM-DD}.csv'" }, /must spell the date/],
    [{ ours: 'at: undefined' }, /`ours.at` must be a column/],
    [{ job: 'oops(' }, /daybreak\.config\.ts could not be loaded/],
  ])('in the config: %j', async (pieces, message) => {
    shop.configure(pieces);
    expectOneSentence(await shop.run('status'), 2, message);
  });

  test('a column that the table lacks', async () => {
    const shop = await createShop();
    shop.settle('2026-03-02');
    await shop.sql('alter table payments drop reference');
    expectOneSentence(
      await shop.run('run settlement --date 2026-03-02'),
      2,
      /jobs\.settlement\.ours.*reference does not exist/,
    );
  });

  test('no config', async () => {
    const project = await createProject();
    expectOneSentence(await project.run('worker'), 2, /no daybreak\.config\.ts/);
  });
});

describe('a server that cannot be used is one sentence', () => {
  let database, temporal, password, namespace, production;

  setUpOnce(async () => {
    const shop = await createShop();
    const silent = createServer(() => {}).listen(0, '127.0.0.1');
    await new Promise((resolve) => silent.on('listening', resolve));
    shop.defer(() => silent.close());
    const address = `127.0.0.1:${silent.address().port}`;
    [database, temporal, password, namespace, production] = await Promise.all(
      [
        { DATABASE_URL: `postgres://me:hunter2@${address}/shop` },
        { TEMPORAL_ADDRESS: address },
        { DATABASE_URL: shop.url.replace(/:\w+@/, ':hunter2@') },
        { TEMPORAL_NAMESPACE: 'elsewhere' },
        { DATABASE_URL: '', NODE_ENV: 'production' },
      ].map((env) => shop.run('run settlement', env)),
    );
  });

  test('an unreachable PostgreSQL', () => {
    expectOneSentence(database, 1, /PostgreSQL at 127\.0\.0\.1.*DATABASE_URL/);
  });

  test('an unreachable Temporal', () => {
    expectOneSentence(temporal, 1, /Temporal at 127\.0\.0\.1.*TEMPORAL_ADDRESS/);
  });

  test('a wrong password', () => {
    expectOneSentence(password, 2, /password authentication failed/);
  });

  test('an unknown namespace', () => {
    expectOneSentence(namespace, 2, /no namespace "elsewhere"/);
  });

  test('no database in production', () => {
    expectOneSentence(production, 2, /DATABASE_URL is not set/);
  });

  test('that leaves out the password', () => {
    expect(database.stderr + password.stderr).not.toContain('hunter2');
  });
});
