import { appendFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { setUpOnce, until } from '../support/project.js';
import { createShop } from '../support/shop.js';

const RUN = 'run settlement --date 2026-03-02 --json';
// Three chunks of the file, and two of each lane of the matching.
const ROWS = 130_000;

async function expectEachRowOnce(shop, truth) {
  const counts = (query) =>
    shop.sql(`select count(*)::int as rows, count(distinct id)::int as distinct from (${query}) as ids`);
  const once = [{ rows: truth.ours.rows + truth.theirs.rows, distinct: truth.ours.rows + truth.theirs.rows }];
  expect(await counts('select id from daybreak.rows')).toEqual(once);
  expect(
    await counts(
      'select unnest(ours || theirs) as id from daybreak.match_blocks union all select row_id from daybreak.open_items',
    ),
  ).toEqual(once);
  expect(await shop.revisions()).toEqual(['2026-03-02 1 finished']);
}

test.each([
  ['read theirs', 2, ROWS],
  // Enough for a second chunk in each lane.
  ['match', 2, 240_000],
  ['publish', 1, ROWS],
])('SIGKILL in the middle of "%s" gives the same result', async (step, commits, rows) => {
  const shop = await createShop();
  const truth = await shop.generateDay(rows);
  const gate = await shop.gate(step, commits);
  const killed = shop.start(RUN);
  await gate.reached();
  killed.child.kill('SIGKILL');
  await killed.ended;
  await gate.open();
  const stored = await shop.value('select count(*)::int from daybreak.rows');
  expect(stored).toBeGreaterThan(0);
  expect((await shop.run('breaks settlement')).code).toBe(2);

  const { code, json } = await shop.run(RUN);
  expect([code, json]).toMatchObject([0, { ...truth, resumedAfter: stored }]);
  await expectEachRowOnce(shop, truth);
});

test('a frozen worker is taken over, and does no harm when it wakes', async () => {
  const shop = await createShop();
  const truth = await shop.generateDay(ROWS);
  const gate = await shop.gate('read theirs', 2);
  const frozen = shop.start(RUN);
  await gate.reached();
  frozen.child.kill('SIGSTOP');
  await gate.open();
  expect((await shop.run(RUN)).json).toMatchObject(truth);
  frozen.child.kill('SIGCONT');
  expect((await frozen.ended).json).toMatchObject(truth);
  await expectEachRowOnce(shop, truth);
});

describe('a run in the middle of a file', () => {
  let shop, truth, gate, running;

  setUpOnce(async () => {
    shop = await createShop();
    truth = await shop.generateDay(ROWS);
    gate = await shop.gate('read theirs', 2);
    running = shop.start(RUN);
    await gate.reached();
  });

  test('retries its chunk when its connection is cut', async () => {
    const backend = await gate.reached();
    await shop.sql('select pg_terminate_backend($1)', [backend]);
    await until(async () => (await gate.reached()) !== backend);
  });

  // Last, as it ends the run. Its count of the rows also covers the chunk that was retried.
  test('exits 143 on SIGTERM, and resumes with each row once', async () => {
    running.child.kill('SIGTERM');
    await gate.open();
    expect((await running.ended).code).toBe(143);
    expect((await shop.run(RUN)).json).toMatchObject(truth);
    await expectEachRowOnce(shop, truth);
  });
});

test('a file that changes after it was taken is a correction in the next run', async () => {
  const shop = await createShop();
  shop.settle('2026-03-02', 'A,1.00,EUR');
  const gate = await shop.gate('match', 1);
  const running = shop.start(RUN);
  await gate.reached();
  appendFileSync(join(shop.folder, 'inbox/settlement-2026-03-02.csv'), 'B,2.00,EUR\n');
  await gate.open();
  expect((await running.ended).json).toMatchObject({ revision: 1, theirs: { rows: 1 } });
  expect((await shop.run(RUN)).json).toMatchObject({ revision: 2, theirs: { rows: 2 }, resumedAfter: 0 });
});

test('a terminated workflow shows as such, and running the day again resumes it', async () => {
  const shop = await createShop();
  shop.settle('2026-03-02', 'A,1.00,EUR');
  const gate = await shop.gate('match', 1);
  const running = shop.start(RUN);
  await gate.reached();
  expect((await shop.json('status')).jobs[0].unfinished).toMatchObject([{ state: 'running' }]);
  await (await shop.temporal()).workflow.getHandle(`${shop.name}/settlement/2026-03-02`).terminate();
  expect(await running.ended).toMatchObject({ code: 1, stderr: expect.stringContaining('terminated') });
  expect((await shop.json('status')).jobs[0].unfinished).toMatchObject([{ state: 'terminated' }]);
  await gate.open();
  expect((await shop.run(RUN)).json).toMatchObject({ revision: 1, resumedAfter: 1 });
});

test('the command that finishes a killed run shows its days as computed', async () => {
  const shop = await createShop();
  for (const date of ['2026-03-02', '2026-03-03']) shop.settle(date, `R${date},1.00,EUR`);
  const range = 'run settlement --from 2026-03-02 --to 2026-03-03';
  const gate = await shop.gate('publish', 1);
  const killed = shop.start(range);
  await gate.reached();
  killed.child.kill('SIGKILL');
  await killed.ended;
  await gate.open();
  expect((await shop.run(range)).stdout.match(/computed now|as it was/g)).toEqual(['computed now', 'computed now']);
});
