import { describe, expect, test } from 'vitest';
import { addDays, dayBefore } from '../../src/calendar/dates.js';
import { setUpOnce, until } from '../support/project.js';
import { createShop } from '../support/shop.js';

// A zone where it is about noon, so that no test sees the date change.
const OFFSET = new Date().getUTCHours() - 12;
const NOON = `${String(12 + OFFSET).padStart(2, '0')}:00Z`;
const ZONE = `Etc/GMT${OFFSET < 0 ? '' : '+'}${OFFSET}`;
const daysAgo = (days) => addDays(dayBefore(new Date(), ZONE), 1 - days);

async function scheduledShop({ job = '', theirs = "quietFor: '0s'" } = {}) {
  const shop = await createShop({ zone: ZONE, job: `schedule: { cron: '0 2 * * *' }, ${job}`, theirs });
  const client = await shop.temporal();
  const worker = await shop.worker();
  const schedule = client.schedule.getHandle(`${shop.name}/settlement`);
  async function trigger() {
    const { numActionsTaken } = (await schedule.describe()).info;
    await schedule.trigger('SKIP');
    const { info } = await until(async () => {
      const described = await schedule.describe();
      return described.info.numActionsTaken > numActionsTaken && described;
    });
    return client.workflow.getHandle(info.recentActions.at(-1).action.workflow.workflowId);
  }
  const isWaiting = async (wake) =>
    (await wake.fetchHistory()).events.some((event) => event.timerStartedEventAttributes);
  return { shop, client, worker, schedule, trigger, isWaiting };
}

describe("Temporal's own command", () => {
  let shop, client, schedule, queue;
  const temporal = (...args) => shop.spawn('temporal', args).ended;

  setUpOnce(async () => {
    ({ shop, client, schedule } = await scheduledShop());
    queue = `${shop.name}/settlement`;
    await shop.pay(`${daysAgo(2)} ${NOON}`, 'A,1.00,EUR');
    shop.settle(daysAgo(2), 'A,1.00,EUR');
    shop.settle(daysAgo(1));
  });

  test('starts a day', async () => {
    const input = JSON.stringify({ date: daysAgo(2) });
    await temporal(
      'workflow',
      'start',
      '--type',
      'reconcile',
      '--task-queue',
      queue,
      '--workflow-id',
      shop.name,
      '--input',
      input,
    );
    expect(await client.workflow.getHandle(shop.name).result()).toMatchObject({ date: daysAgo(2), matched: 1 });
  });

  test('triggers the schedule, whose day has a summary of its step in the history', async () => {
    await temporal('schedule', 'trigger', '--schedule-id', queue);
    await until(async () => (await shop.revisions()).includes(`${daysAgo(1)} 1 finished`));
    const { events } = await client.workflow.getHandle(`${queue}/${daysAgo(1)}`).fetchHistory();
    expect(events.flatMap(({ userMetadata }) => userMetadata?.summary?.data.toString() ?? [])).toContain(
      `"${daysAgo(1)}: match, prove and publish"`,
    );
  });

  test("finds a schedule that is in the job's zone, and skips overlaps", async () => {
    expect(await schedule.describe()).toMatchObject({ spec: { timezone: ZONE }, policies: { overlap: 'SKIP' } });
  });
});

test('days that the schedule missed run in order, past one whose file never came, which is taken in later', async () => {
  const { shop, trigger } = await scheduledShop();
  await shop.sql(`update daybreak.jobs set scheduled_since = now() - interval '4 days'`);
  await shop.pay(`${daysAgo(3)} ${NOON}`, 'A,1.00,EUR');
  shop.settle(daysAgo(4));
  shop.settle(daysAgo(2), 'A,1.00,EUR');
  shop.settle(daysAgo(1));
  const failure = await (await trigger()).result().catch((error) => error.cause.message);
  expect(failure).toContain(`No file for ${daysAgo(3)}`);
  expect(await shop.sql('select key, state from daybreak.runs order by id')).toEqual(
    [4, 3, 2, 1].map((days) => ({ key: daysAgo(days), state: days === 3 ? 'refused' : 'finished' })),
  );
  expect((await shop.json('status')).jobs[0].lastDay).toMatchObject({
    breaks: { only_theirs: 0, only_ours: 0 },
    missingFiles: [{ date: daysAgo(3) }],
  });

  shop.settle(daysAgo(3));
  expect(await (await trigger()).result()).toEqual({ reconciled: [daysAgo(3)] });
  expect((await shop.json('status')).jobs[0]).toMatchObject({
    lastDay: { revision: 2, missingFiles: [] },
    unfinished: [],
  });
});

test('a scheduled run waits for the file and its marker on a timer that outlives the worker', async () => {
  const { shop, worker, trigger, isWaiting } = await scheduledShop({ theirs: "marker: '.ready'" });
  shop.settle(daysAgo(1), 'A,1.00,EUR');
  const wake = await trigger();
  await until(() => isWaiting(wake));
  worker.child.kill('SIGKILL');
  expect(await shop.revisions()).toEqual([]);
  shop.settle(daysAgo(1), 'A,1.00,EUR', 'B,2.00,EUR');
  shop.write(`inbox/settlement-${daysAgo(1)}.csv.ready`, '');
  await shop.worker();
  await wake.result();
  expect(await shop.sql(`select result -> 'theirs' ->> 'rows' as rows from daybreak.runs`)).toEqual([{ rows: '2' }]);
});

describe('a scheduled run with a short wait for its file', () => {
  let shop, trigger, isWaiting, missed;

  setUpOnce(async () => {
    ({ shop, trigger, isWaiting } = await scheduledShop({ job: "waitForFiles: '2s'", theirs: "quietFor: '5s'" }));
    missed = await trigger();
    await Promise.allSettled([missed.result()]);
  });

  test('fails when the wait is over', async () => {
    await expect(missed.result()).rejects.toThrow();
    const { startTime, closeTime } = await missed.describe();
    expect(closeTime - startTime).toBeGreaterThanOrEqual(2000);
    expect(await shop.revisions()).toEqual([`${daysAgo(1)} 1 refused`]);
  });

  test('leaves a growing file alone', async () => {
    const lines = [];
    const grow = () => {
      lines.push(`R${lines.length},1.00,EUR`);
      shop.settle(daysAgo(1), ...lines);
    };
    grow();
    const wake = await trigger();
    await until(() => (grow(), isWaiting(wake)));
    grow();
    await wake.result();
    expect(await shop.sql(`select result -> 'theirs' -> 'rows' as rows from daybreak.runs`)).toEqual([
      { rows: lines.length },
    ]);
  });
});

describe('starts that come while a day is running', () => {
  let shop, meanwhile, joined;

  setUpOnce(async () => {
    shop = await createShop();
    const client = await shop.temporal();
    shop.settle('2026-03-02');
    shop.settle('2026-03-03');
    const gate = await shop.gate('match', 1);
    await shop.worker();
    const start = (id, date) =>
      client.workflow.start('reconcile', {
        workflowId: shop.name + id,
        taskQueue: `${shop.name}/settlement`,
        args: [{ date }],
      });
    const first = await start('a', '2026-03-02');
    await gate.reached();
    const others = [await start('b', '2026-03-02'), await start('c', '2026-03-03')];
    const command = shop.start('run settlement --date 2026-03-02 --json');
    for (const other of others)
      await until(async () => (await other.fetchHistory()).events.some((event) => event.timerStartedEventAttributes));
    meanwhile = await shop.revisions();
    await gate.open();
    await Promise.all([first, ...others].map((handle) => handle.result()));
    joined = await command.ended;
  });

  test('wait, so that runs of one job never overlap', () => {
    expect(meanwhile).toEqual(['2026-03-02 1 running']);
  });

  test('make one run of each day', async () => {
    expect(joined.json).toMatchObject({ revision: 1 });
    expect(await shop.revisions()).toEqual(['2026-03-02 1 finished', '2026-03-03 1 finished']);
  });
});

test('a refusal quotes the cell to the person, but not into history or the log', async () => {
  const shop = await createShop();
  const worker = await shop.worker();
  shop.write('inbox/settlement-2026-03-02.csv', ['reference;amount;currency', 'A;918.273;KWD']);
  const client = await shop.temporal();
  const handle = await client.workflow.start('reconcile', {
    workflowId: shop.name,
    taskQueue: `${shop.name}/settlement`,
    args: [{ date: '2026-03-02' }],
  });
  await expect(handle.result()).rejects.toMatchObject({ cause: { message: expect.stringMatching(/line 2.*decimal/) } });
  expect(JSON.stringify(await handle.fetchHistory()) + worker.output.stderr).not.toContain('918.273');
  expect((await shop.run('status')).stdout).toContain('918.273');
});

describe('a deploy that changes a paused schedule', () => {
  let shop, schedule, stopped;

  setUpOnce(async () => {
    const first = await scheduledShop();
    ({ shop, schedule } = first);
    await schedule.pause();
    first.worker.child.kill('SIGTERM');
    stopped = await first.worker.ended;
    shop.configure({ job: "schedule: { cron: '0 30 5 * * *' }" });
    await shop.worker();
  });

  test('stops the old worker with SIGTERM and exit 0', () => {
    expect(stopped.code).toBe(0);
  });

  test('gives the schedule its new time, and keeps the pause', async () => {
    await until(async () => (await schedule.describe()).spec.calendars[0].hour[0].start === 5);
    expect((await schedule.describe()).state.paused).toBe(true);
  });

  // Last, as it deletes the schedule.
  test('deletes the schedule once the config has none', async () => {
    shop.configure({ job: '' });
    await shop.worker();
    await until(() =>
      schedule.describe().then(
        () => false,
        () => true,
      ),
    );
  });
});
