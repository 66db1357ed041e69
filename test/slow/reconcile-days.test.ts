import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { describe, expect, test } from 'vitest';
import { dayBefore } from '../../src/calendar/dates.js';
import { setUpOnce } from '../support/project.js';
import { createShop, HEADER, NO_BREAKS } from '../support/shop.js';

const [MON, TUE, WED] = ['2026-03-02', '2026-03-03', '2026-03-04'];

describe('three days, with one payment settled at once, one late and one never', () => {
  let shop, monday, range;

  setUpOnce(async () => {
    shop = await createShop({ job: 'settlesWithin: 1' });
    await shop.pay(MON, 'A,10.00,EUR', ' B ,20.00,eur', '=1+1,-5.00,EUR');
    shop.settle(MON, 'A,10.00,EUR');
    shop.settle(TUE);
    shop.settle(WED, 'B,20.00,EUR');
    monday = await shop.day(MON, '--fail-on-breaks');
    range = await shop.run(`run settlement --from ${TUE} --to ${WED} --json --fail-on-breaks`);
  });

  test('open items are pending at first, which --fail-on-breaks lets pass', () => {
    expect(monday).toMatchObject({
      ours: { rows: 3, totals: { EUR: '25.00' } },
      theirs: { rows: 1, totals: { EUR: '10.00' } },
      ...{ matched: 1, pending: 2, breaks: NO_BREAKS, rejected: 0, resumedAfter: 0 },
    });
  });

  test('an open item clears when the other side arrives, or else is a break that exits 4', () => {
    expect(range.code).toBe(4);
    expect(range.json).toMatchObject({ date: WED, matched: 1, pending: 0, breaks: { ...NO_BREAKS, only_ours: 1 } });
  });

  test('a match names its row, its line and its rule', async () => {
    expect(await shop.json('matches settlement')).toMatchObject([
      { ours: ['1'], theirs: [{ file: `inbox/settlement-${MON}.csv`, line: 2 }], rule: 'reference' },
      { ours: ['2'], theirs: [{ file: `inbox/settlement-${WED}.csv`, line: 2 }], rule: 'reference', date: WED },
    ]);
  });

  test('the breaks of an earlier day include one that has cleared since', async () => {
    expect(await shop.json(`breaks settlement --date ${TUE}`)).toHaveLength(2);
  });

  test('the breaks as CSV escape a reference that looks like a formula', async () => {
    expect((await shop.run('breaks settlement --csv')).stdout.split('\n')[1]).toContain(
      `only_ours,false,'=1+1,${MON},2,3,-5.00,EUR,,,,5.00,`,
    );
  });

  test('rows are stored with trimmed references and currencies in capitals', async () => {
    expect(
      await shop.sql(`select key, reference, amount, currency from daybreak.rows where key is not null order by key`),
    ).toEqual([
      { key: '1', reference: 'A', amount: '10.00', currency: 'EUR' },
      { key: '2', reference: 'B', amount: '20.00', currency: 'EUR' },
      { key: '3', reference: '=1+1', amount: '-5.00', currency: 'EUR' },
    ]);
  });
});

describe('two days that have been reconciled', () => {
  let shop, first, repeat, correction, tuesday, matches, again;

  setUpOnce(async () => {
    shop = await createShop();
    await shop.pay(MON, 'A,10.00,EUR', 'B,20.00,EUR');
    await shop.pay(TUE, 'C,30.00,EUR');
    shop.settle(MON, 'A,10.00,EUR', 'B,19.00,EUR');
    shop.settle(TUE, 'C,30.00,EUR');
    first = await shop.day(MON);
    await shop.day(TUE);

    shop.write(
      `inbox/settlement-${MON}-copy.csv.gz`,
      gzipSync(readFileSync(join(shop.folder, `inbox/settlement-${MON}.csv`))),
    );
    repeat = { day: await shop.day(MON), revisions: await shop.revisions() };

    shop.remove(`inbox/settlement-${MON}-copy.csv.gz`);
    shop.remove(`inbox/settlement-${TUE}.csv`);
    await shop.sql(`delete from payments where reference = 'C'`);
    shop.settle(MON, 'A,10.00,EUR', 'B,20.00,EUR');
    correction = await shop.run(`run settlement --date ${MON}`);
    tuesday = await shop.day(TUE);
    matches = await shop.json('matches settlement');

    await shop.pay(MON, 'LATE,1.00,EUR');
    again = await shop.day(MON, '--again');
  });

  test('the same file, even with a compressed copy beside it, does no work', () => {
    expect(repeat.day).toEqual(first);
    expect(repeat.revisions).toEqual([`${MON} 1 finished`, `${TUE} 1 finished`]);
  });

  test('a correction revises its day, and says what changed', () => {
    expect(correction.stdout).toContain(
      `Revision 2 replaces revision 1: payments was copied again, inbox/settlement-${MON}.csv changed. 1 break cleared, 0 opened.`,
    );
    expect(correction.stdout).toMatch(/matched +1 +2/);
  });

  test('a correction revises the later days from what they stored', () => {
    expect(tuesday).toMatchObject({
      revision: 2,
      matched: 1,
      breaks: NO_BREAKS,
      changes: { causes: ['an earlier day changed'] },
    });
    expect(matches).toHaveLength(3);
  });

  test('--again takes in a late row, as a new revision of each day', async () => {
    expect(again).toMatchObject({
      revision: 3,
      ours: { rows: 3 },
      changes: { breaksOpened: 1 },
    });
    expect(await shop.revisions()).toHaveLength(6);
  });

  test('the open items of replaced revisions are kept', async () => {
    expect(await shop.value(`select count(*)::int from daybreak.open_items where kind = 'amount_differs'`)).toBe(4);
  });
});

test('a correction beside the original is refused, until the second file has other lines', async () => {
  const shop = await createShop();
  shop.settle(MON, 'A,1.00,EUR', 'B,2.00,EUR', 'C,3.00,EUR');
  shop.write(`inbox/settlement-${MON}-v2.csv`, [HEADER, 'A,1.00,EUR', 'B,2.00,EUR', 'C,3.50,EUR']);
  const beside = await shop.run(`run settlement --date ${MON}`);
  expect(beside).toMatchObject({ code: 2, stderr: expect.stringContaining(`remove inbox/settlement-${MON}.csv with`) });
  expect(await shop.revisions()).toEqual([`${MON} 1 refused`]);

  shop.write(`inbox/settlement-${MON}-v2.csv`, [HEADER, 'A,1.00,EUR', 'D,2.00,EUR', 'E,3.00,EUR']);
  expect(await shop.day(MON)).toMatchObject({ revision: 1, theirs: { rows: 6 } });
});

test('the file of another day is refused', async () => {
  const shop = await createShop();
  shop.settle(MON, 'A,1.00,EUR', 'B,2.00,EUR', 'C,3.00,EUR');
  await shop.day(MON);
  shop.settle(TUE, 'A,1.00,EUR', 'B,2.00,EUR', 'C,3.00,EUR');
  expect(await shop.run(`run settlement --date ${TUE}`)).toMatchObject({
    code: 2,
    stderr: expect.stringContaining(`counted on ${MON}`),
  });
});

describe('a day whose file is missing', () => {
  let shop, missing, wednesday, status;

  setUpOnce(async () => {
    shop = await createShop();
    await shop.pay(TUE, 'A,1.00,EUR', 'B,2.00,EUR');
    shop.settle(MON);
    shop.settle(WED, 'A,1.00,EUR');
    await shop.day(MON);
    missing = await shop.run(`run settlement --date ${TUE}`);
    wednesday = await shop.day(WED);
    status = await shop.json('status');
  });

  test('is refused, with the path that was looked for', () => {
    expect(missing).toMatchObject({
      code: 2,
      stderr: expect.stringContaining(join(shop.folder, `inbox/settlement-${TUE}*`)),
    });
  });

  test('has its payments carried forward', () => {
    expect(wednesday).toMatchObject({
      ours: { rows: 0 },
      matched: 1,
      breaks: { only_ours: 1 },
      missingFiles: [{ date: TUE }],
    });
  });

  test('shows as unfinished in the status', () => {
    expect(status.jobs).toMatchObject([{ lastDay: { date: WED }, unfinished: [{ key: TUE, state: 'refused' }] }]);
  });

  test('is taken in when the file comes', async () => {
    shop.settle(TUE, 'B,2.00,EUR');
    await shop.day(TUE);
    expect((await shop.json('status')).jobs).toMatchObject([
      { lastDay: { revision: 2, matched: 1, breaks: NO_BREAKS, missingFiles: [] }, unfinished: [] },
    ]);
    expect(await shop.json('matches settlement')).toHaveLength(2);
  });
});

test('a range that is refused halfway still leaves the later days consistent', async () => {
  const shop = await createShop();
  await shop.pay(MON, 'A,1.00,EUR');
  shop.settle(MON);
  shop.settle(TUE);
  shop.settle(WED, 'A,1.00,EUR');
  await shop.json(`run settlement --from ${MON} --to ${WED}`);
  shop.settle(MON, 'A,1.0,EUR');
  shop.settle(TUE, 'Total,5.00,EUR');
  expect((await shop.run(`run settlement --from ${MON} --to ${TUE}`)).code).toBe(2);
  expect(await shop.json('matches settlement')).toMatchObject([{ date: MON }]);
  expect(await shop.json('breaks settlement')).toMatchObject([{ kind: 'duplicate' }]);
});

test.each(['timestamptz', 'timestamp'])('a day of 25 hours takes each of its rows from a %s column', async (at) => {
  const shop = await createShop({ ours: "columnTimeZone: 'UTC'", at });
  const times = {
    before: '2026-10-24 21:59:59.999999Z',
    first: '2026-10-24 22:00Z',
    last: '2026-10-25 22:59:59.999999Z',
    after: '2026-10-25 23:00Z',
  };
  for (const [reference, time] of Object.entries(times)) await shop.pay(time, `${reference},1.00,EUR`);
  await shop.sql(`alter database ${shop.name} set timezone = 'Asia/Tokyo'`);
  shop.settle('2026-10-25', 'first,1.00,EUR', 'last,1.00,EUR');
  expect(await shop.day('2026-10-25')).toMatchObject({ matched: 2, breaks: NO_BREAKS });
});

test("the default is yesterday in the job's zone", async () => {
  const zone = new Date().getUTCHours() < 10 ? 'Pacific/Pago_Pago' : 'Pacific/Kiritimati';
  const shop = await createShop({ zone });
  shop.settle(dayBefore(new Date(), zone));
  expect(await shop.json('run settlement')).toMatchObject({ date: dayBefore(new Date(), zone) });
});

test('a day that was copied before it was over is copied again afterwards', async () => {
  const shop = await createShop();
  shop.settle(MON, 'A,1.00,EUR');
  await shop.day(MON);
  await shop.sql('update daybreak.days set provisional = true');
  await shop.pay(MON, 'A,1.00,EUR');
  expect(await shop.day(MON)).toMatchObject({ revision: 2, matched: 1, provisional: false });
});

describe('an integer column of amounts', () => {
  let shop;
  const refusal = async () => (await shop.run(`run settlement --date ${MON} --again --json`)).json;

  setUpOnce(async () => {
    shop = await createShop({ amount: 'bigint' });
    await shop.pay(MON, 'A,1050,EUR', 'B,1050,JPY', 'C,1050,KWD', 'D,9007199254740993,IDR', 'E,5,BTC');
    shop.settle(MON, 'A,10.50,EUR', 'B,1050,JPY', 'C,1.050,KWD', 'D,90071992547409.93,IDR', 'E,0.00000005,BTC');
  });

  test('must say whether it holds minor units', async () => {
    shop.configure();
    expect(await refusal()).toMatchObject({ exitCode: 2, error: expect.stringContaining('minorUnits') });
  });

  test('must give the minor unit of a currency that has no known one', async () => {
    shop.configure({ ours: 'minorUnits: true' });
    expect(await refusal()).toMatchObject({ exitCode: 2, error: expect.stringContaining('minor unit of BTC') });
  });

  test('is read exactly, in the minor unit of each currency', async () => {
    shop.configure({ ours: 'minorUnits: { BTC: 8 }' });
    expect(await shop.day(MON)).toMatchObject({ matched: 5, breaks: NO_BREAKS });
  });
});

test('a float column of amounts is refused', async () => {
  const shop = await createShop({ amount: 'double precision', ours: 'minorUnits: { BTC: 8 }' });
  await shop.pay(MON, 'A,1050,EUR');
  shop.settle(MON, 'A,10.50,EUR');
  expect((await shop.run(`run settlement --date ${MON} --json`)).json).toMatchObject({
    exitCode: 2,
    error: expect.stringContaining('not exact'),
  });
});

describe('unreadable lines and rows', () => {
  let shop, run;

  setUpOnce(async () => {
    shop = await createShop();
    await shop.pay(MON, 'A,1.00,EUR', 'B,null,EUR', 'C,NaN,EUR', 'D,1.00,null', 'E,1.00,Euros', 'null,1.00,EUR');
    shop.settle(MON, 'A,1.00,EUR', 'B,,EUR');
    run = await shop.run(`run settlement --date ${MON} --json --fail-on-breaks`);
  });

  test('are set aside, and the rest is reconciled', () => {
    expect(run.json).toMatchObject({ ours: { rows: 2 }, matched: 1, rejected: 5, breaks: { only_ours: 1 } });
    expect(run.json.rejectedLines.map(({ id, line }) => id ?? line)).toEqual(['2', '3', '4', '5', 3]);
  });

  test('exit 3, which comes before the 4 of a break', () => {
    expect(run.code).toBe(3);
  });

  test('exit 3 again when the day is run again', async () => {
    expect((await shop.run(`run settlement --date ${MON}`)).code).toBe(3);
  });

  test('are listed with their reason and content', async () => {
    expect((await shop.json('set-aside settlement')).at(-1)).toMatchObject({
      item: 'line 3',
      reason: 'the amount is empty',
      content: 'B,,EUR',
    });
  });
});
