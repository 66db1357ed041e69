import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { dayBefore } from '../../src/calendar/dates.js';
import { createShop, HEADER, NO_BREAKS } from '../support/shop.js';

const [MON, TUE, WED] = ['2026-03-02', '2026-03-03', '2026-03-04'];

test('open items are pending, then breaks, and clear when the other side arrives', async () => {
  const shop = await createShop({ job: 'settlesWithin: 1' });
  await shop.pay(MON, 'A,10.00,EUR', ' B ,20.00,eur', '=1+1,-5.00,EUR');
  shop.settle(MON, 'A,10.00,EUR');
  shop.settle(TUE);
  shop.settle(WED, 'B,20.00,EUR');

  expect(await shop.day(MON, '--fail-on-breaks')).toMatchObject({
    ours: { rows: 3, totals: { EUR: '25.00' } },
    theirs: { rows: 1, totals: { EUR: '10.00' } },
    ...{ matched: 1, pending: 2, breaks: NO_BREAKS, rejected: 0, resumedAfter: 0 },
  });
  const range = await shop.run(`run settlement --from ${TUE} --to ${WED} --json --fail-on-breaks`);
  expect(range.code).toBe(4);
  expect(range.json).toMatchObject({ date: WED, matched: 1, pending: 0, breaks: { ...NO_BREAKS, only_ours: 1 } });

  expect(await shop.json('matches settlement')).toMatchObject([
    { ours: ['1'], theirs: [{ file: `inbox/settlement-${MON}.csv`, line: 2 }], rule: 'reference' },
    { ours: ['2'], theirs: [{ file: `inbox/settlement-${WED}.csv`, line: 2 }], rule: 'reference', date: WED },
  ]);
  expect(await shop.json(`breaks settlement --date ${TUE}`)).toHaveLength(2);
  expect((await shop.run('breaks settlement --csv')).stdout.split('\n')[1]).toContain(
    `only_ours,false,'=1+1,${MON},2,3,-5.00,EUR,,,,5.00,`,
  );
  expect(
    await shop.sql(`select key, reference, amount, currency from daybreak.rows where key is not null order by key`),
  ).toEqual([
    { key: '1', reference: 'A', amount: '10.00', currency: 'EUR' },
    { key: '2', reference: 'B', amount: '20.00', currency: 'EUR' },
    { key: '3', reference: '=1+1', amount: '-5.00', currency: 'EUR' },
  ]);
});

test('the same files do no work; a correction revises that day and the later ones from what they stored', async () => {
  const shop = await createShop();
  await shop.pay(MON, 'A,10.00,EUR', 'B,20.00,EUR');
  await shop.pay(TUE, 'C,30.00,EUR');
  shop.settle(MON, 'A,10.00,EUR', 'B,19.00,EUR');
  shop.settle(TUE, 'C,30.00,EUR');
  const first = await shop.day(MON);
  await shop.day(TUE);

  shop.write(
    `inbox/settlement-${MON}-copy.csv.gz`,
    gzipSync(readFileSync(join(shop.folder, `inbox/settlement-${MON}.csv`))),
  );
  expect(await shop.day(MON)).toEqual(first);
  expect(await shop.revisions()).toEqual([`${MON} 1 finished`, `${TUE} 1 finished`]);

  shop.remove(`inbox/settlement-${MON}-copy.csv.gz`);
  shop.remove(`inbox/settlement-${TUE}.csv`);
  await shop.sql(`delete from payments where reference = 'C'`);
  shop.settle(MON, 'A,10.00,EUR', 'B,20.00,EUR');
  const { stdout } = await shop.run(`run settlement --date ${MON}`);
  expect(stdout).toContain(
    `Revision 2 replaces revision 1: payments was copied again, inbox/settlement-${MON}.csv changed. 1 break cleared, 0 opened.`,
  );
  expect(stdout).toMatch(/matched +1 +2/);
  expect(await shop.day(TUE)).toMatchObject({
    revision: 2,
    matched: 1,
    breaks: NO_BREAKS,
    changes: { causes: ['an earlier day changed'] },
  });
  expect(await shop.json('matches settlement')).toHaveLength(3);

  await shop.pay(MON, 'LATE,1.00,EUR');
  expect(await shop.day(MON, '--again')).toMatchObject({
    revision: 3,
    ours: { rows: 3 },
    changes: { breaksOpened: 1 },
  });
  expect(await shop.revisions()).toHaveLength(6);
  expect(await shop.value(`select count(*)::int from daybreak.open_items where kind = 'amount_differs'`)).toBe(4);
});

test('a correction beside the original is refused, and so is the file of another day', async () => {
  const shop = await createShop();
  shop.settle(MON, 'A,1.00,EUR', 'B,2.00,EUR', 'C,3.00,EUR');
  shop.write(`inbox/settlement-${MON}-v2.csv`, [HEADER, 'A,1.00,EUR', 'B,2.00,EUR', 'C,3.50,EUR']);
  const beside = await shop.run(`run settlement --date ${MON}`);
  expect(beside).toMatchObject({ code: 2, stderr: expect.stringContaining(`remove inbox/settlement-${MON}.csv with`) });
  expect(await shop.revisions()).toEqual([`${MON} 1 refused`]);

  shop.write(`inbox/settlement-${MON}-v2.csv`, [HEADER, 'A,1.00,EUR', 'D,2.00,EUR', 'E,3.00,EUR']);
  expect(await shop.day(MON)).toMatchObject({ revision: 1, theirs: { rows: 6 } });

  shop.settle(TUE, 'A,1.00,EUR', 'B,2.00,EUR', 'C,3.00,EUR');
  expect(await shop.run(`run settlement --date ${TUE}`)).toMatchObject({
    code: 2,
    stderr: expect.stringContaining(`counted on ${MON}`),
  });
});

test('a missing file is refused, its payments carry forward, and it is taken in when it comes', async () => {
  const shop = await createShop();
  await shop.pay(TUE, 'A,1.00,EUR', 'B,2.00,EUR');
  shop.settle(MON);
  shop.settle(WED, 'A,1.00,EUR');
  await shop.day(MON);
  const missing = await shop.run(`run settlement --date ${TUE}`);
  expect(missing).toMatchObject({
    code: 2,
    stderr: expect.stringContaining(join(shop.folder, `inbox/settlement-${TUE}*`)),
  });
  expect(await shop.day(WED)).toMatchObject({
    ours: { rows: 0 },
    matched: 1,
    breaks: { only_ours: 1 },
    missingFiles: [{ date: TUE }],
  });
  expect((await shop.json('status')).jobs).toMatchObject([
    { lastDay: { date: WED }, unfinished: [{ key: TUE, state: 'refused' }] },
  ]);

  shop.settle(TUE, 'B,2.00,EUR');
  await shop.day(TUE);
  expect((await shop.json('status')).jobs).toMatchObject([
    { lastDay: { revision: 2, matched: 1, breaks: NO_BREAKS, missingFiles: [] }, unfinished: [] },
  ]);
  expect(await shop.json('matches settlement')).toHaveLength(2);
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

test('an integer column must say whether it holds minor units, and a float is refused', async () => {
  const shop = await createShop({ amount: 'bigint' });
  await shop.pay(MON, 'A,1050,EUR', 'B,1050,JPY', 'C,1050,KWD', 'D,9007199254740993,IDR', 'E,5,BTC');
  shop.settle(MON, 'A,10.50,EUR', 'B,1050,JPY', 'C,1.050,KWD', 'D,90071992547409.93,IDR', 'E,0.00000005,BTC');
  const refusal = async () => (await shop.run(`run settlement --date ${MON} --again --json`)).json;
  expect(await refusal()).toMatchObject({ exitCode: 2, error: expect.stringContaining('minorUnits') });
  shop.configure({ ours: 'minorUnits: true' });
  expect(await refusal()).toMatchObject({ exitCode: 2, error: expect.stringContaining('minor unit of BTC') });
  shop.configure({ ours: 'minorUnits: { BTC: 8 }' });
  expect(await shop.day(MON)).toMatchObject({ matched: 5, breaks: NO_BREAKS });
  await shop.sql('alter table payments alter amount type double precision');
  expect(await refusal()).toMatchObject({ exitCode: 2, error: expect.stringContaining('not exact') });
});

test('unreadable lines and rows are set aside, and exit 3 comes before 4', async () => {
  const shop = await createShop();
  await shop.pay(MON, 'A,1.00,EUR', 'B,null,EUR', 'C,NaN,EUR', 'D,1.00,null', 'E,1.00,Euros', 'null,1.00,EUR');
  shop.settle(MON, 'A,1.00,EUR', 'B,,EUR');
  const { code, json } = await shop.run(`run settlement --date ${MON} --json --fail-on-breaks`);
  expect([code, json]).toMatchObject([3, { ours: { rows: 2 }, matched: 1, rejected: 5, breaks: { only_ours: 1 } }]);
  expect(json.rejectedLines.map(({ id, line }) => id ?? line)).toEqual(['2', '3', '4', '5', 3]);
  expect((await shop.run(`run settlement --date ${MON}`)).code).toBe(3);
  expect((await shop.json('set-aside settlement')).at(-1)).toMatchObject({
    item: 'line 3',
    reason: 'the amount is empty',
    content: 'B,,EUR',
  });
});
