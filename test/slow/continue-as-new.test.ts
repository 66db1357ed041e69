// The server here calls a history long after a few events, so that each workflow has to go on as a new one.
import { describe, expect, test } from 'vitest';
import { addDays, dayBefore } from '../../src/calendar/dates.js';
import { createClub } from '../support/members.js';
import { startOwnTemporal } from '../support/own-temporal.js';
import { setUpOnce, until } from '../support/project.js';
import { HEADER } from '../support/shop.js';

const daysAgo = (days) => addDays(dayBefore(new Date(), 'Europe/Paris'), 1 - days);

async function createWithShortHistories(rows) {
  const club = await createClub(rows);
  const { client } = await startOwnTemporal(club, { 'limit.historyCount.suggestContinueAsNew': 12 });
  const hasContinued = (type) =>
    until(
      async () =>
        (await client.workflow.count(`WorkflowType = '${type}' and ExecutionStatus = 'ContinuedAsNew'`)).count > 0,
    );
  return { club, client, hasContinued };
}

describe('slots', () => {
  let club, hasContinued;

  setUpOnce(async () => {
    ({ club, hasContinued } = await createWithShortHistories(10));
    club.configure(`bonus: bonus({ partitions: 2 }), note: task({ run() {} }), both: sequence({ steps: { bonus: bonus({}), note: task({ run() {} }) } }),
    loop: task({ schedule: { after: '1s' }, run() {} })`);
  });

  test.each([
    ['batch', 'bonus', 300],
    ['task', 'note', 0],
    ['sequence', 'both', 300],
  ])('a range of a %s continues as new, with each slot run once', async (type, job, points) => {
    await club.sql('update members set points = 0');
    expect((await club.run(`run ${job} --from 2026-03-01 --to 2026-03-03`)).stdout).toContain('the last of 3 runs');
    expect(await club.points()).toEqual({ [points]: 10 });
    await hasContinued(type);
  });

  test('a looping schedule continues as new, and its windows join up', async () => {
    await club.worker();
    await hasContinued('runOnSchedule');
    const loops = `from daybreak.runs r join daybreak.jobs j on j.id = job_id where name = 'loop'`;
    await until(() => club.value(`select count(*) >= 4 ${loops}`));
    expect(
      await club.sql(
        `select from (select window_from <> lag(window_to) over (order by r.id) as is_apart ${loops}) as runs where is_apart`,
      ),
    ).toEqual([]);
  });
});

describe('days', () => {
  let club, hasContinued, range;

  setUpOnce(async () => {
    ({ club, hasContinued } = await createWithShortHistories(0));
    club.configure(
      `days: reconcile({ ours: { files: 'a-{date}', quietFor: '0s' }, theirs: { files: 'b-{date}', quietFor: '0s' } })`,
    );
    const save = (days) =>
      ['a', 'b'].forEach((side) => club.write(`${side}-${daysAgo(days)}`, [HEADER, `R${days},1.00,EUR`]));
    [6, 5, 4, 2, 1].forEach(save);
    range = await club.run(`run days --from ${daysAgo(6)} --to ${daysAgo(4)}`);
  });

  test('a range of days continues as new', async () => {
    expect(range.stdout.match(/computed now/g)).toHaveLength(3);
    await hasContinued('reconcile');
  });

  test('an undated run continues as new, past a day that fails', async () => {
    await club.sql(`update daybreak.jobs set scheduled_since = $1`, [`${daysAgo(3)} 12:00Z`]);
    expect(await club.run('run days')).toMatchObject({
      code: 2,
      stderr: expect.stringContaining(`No file for ${daysAgo(3)}`),
    });
    expect(await club.json('matches days')).toHaveLength(5);
    await hasContinued('reconcileOnSchedule');
  });
});

describe('expiry', () => {
  let club, client, hasContinued, taskQueue, swept;

  setUpOnce(async () => {
    ({ club, client, hasContinued } = await createWithShortHistories(401));
    await club.sql(
      `alter table members add due timestamptz default now(); update members set due = now() + interval '1 day' where id = 1`,
    );
    club.configure(`lapse: expire({ schedule: { cron: '0 0 1 1 *' }, table: timed, id: timed.id, deadline: timed.due, where: sql\`points = 0\`, set: { points: sql\`points - 1\` },
    onExpired: (_, { tx }) => tx.execute(sql\`select pg_advisory_xact_lock_shared(1)\`) })`);
    const gate = await club.gate('none', 1);
    taskQueue = `${club.name}/lapse`;
    const first = await club.worker();
    const sweep = await client.workflow.start('expire', { workflowId: 'sweep', taskQueue });
    // A worker that is stopping ends its slice after the chunk that it has open.
    await gate.reached();
    first.child.kill('SIGTERM');
    await until(() => club.value('select lease_ends_at <= now() from daybreak.worker_leases'));
    await gate.open();
    await first.ended;
    await club.worker();
    swept = await sweep.result();
  });

  test('a long sweep continues as new, and counts the rows of all its slices', async () => {
    expect(swept).toMatchObject({ expired: 400 });
    await hasContinued('expire');
  });

  test("a row's workflow that is often signalled continues as new, and expires its row once", async () => {
    const wake = () =>
      client.workflow.signalWithStart('expireOne', {
        workflowId: 'row',
        taskQueue,
        args: [{ id: '1' }],
        signal: 'lookAgain',
      });
    const row = await wake();
    await until(async () => (await wake()).signaledRunId !== row.signaledRunId);
    await club.sql('update members set due = now() where id = 1');
    await wake();
    expect([await row.result(), await club.points()]).toEqual(['expired', { '-1': 401 }]);
    await hasContinued('expireOne');
  });
});
