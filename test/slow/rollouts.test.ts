import { expect, test } from 'vitest';
import { createClub } from '../support/members.js';
import { startOwnTemporal } from '../support/own-temporal.js';
import { until } from '../support/project.js';

const nightly = (name, hour = 2) => `${name}: bonus({ schedule: { cron: '0 ${hour} * * *' } }),`;
const paying = (points) =>
  `bonus: bonus({ chunkSize: 10, write: (items, { tx }) => tx.update(members).set({ points: sql\`points + ${points}\` }).where(inArray(members.id, items.map(({ id }) => id))) })`;

async function stop({ child, ended }) {
  child.kill('SIGTERM');
  await ended;
}

test("an old worker that restarts during a rollout leaves the new config's schedules as they are", async () => {
  const club = await createClub(1);
  const { schedule } = await club.temporal();
  const describe = (job) => schedule.getHandle(`${club.name}/${job}`).describe();
  const [old, next] = [nightly('a'), nightly('a', 5) + nightly('b')];
  const workerWith = (jobs) => (club.configure(jobs), club.worker());
  await stop(await workerWith(old));
  const newWorker = await workerWith(next);
  await stop(await workerWith(old));
  expect((await describe('a')).spec.calendars[0].hour[0].start).toBe(5);
  await stop(newWorker);
  await stop(await workerWith(old));
  await describe('b');

  await workerWith(nightly('a', 6));
  await until(() =>
    describe('b').then(
      () => false,
      () => true,
    ),
  );
});

test('a run stays with the code that it was started with, and new code resumes it once that has gone', async () => {
  const club = await createClub(40);
  club.configure(paying(1));
  await club.worker();
  club.configure(paying(100));
  await club.json('run bonus --id a');
  expect(await club.points()).toEqual({ 100: 40 });

  const gate = await club.gate('bonus', 3);
  const killed = club.start('run bonus --id b');
  await gate.reached();
  killed.child.kill('SIGKILL');
  await killed.ended;
  await gate.open();
  await until(() => club.value(`select state = 'finished' from daybreak.runs where key = 'b'`));
  expect(await club.points()).toEqual({ 101: 20, 200: 20 });
});

test('when Temporal loses its data, a worker restores the schedules and resumes the run that was under way', async () => {
  const club = await createClub(40);
  const temporal = await startOwnTemporal(club);
  await club.sql('create table ticks (key text)');
  club.configure(
    `${paying(100)}, ${nightly('held')} tick: task({ schedule: { every: '5s' }, run: ({ db, key }) => db.execute(sql\`insert into ticks values (\${key})\`) })`,
  );
  const gate = await club.gate('bonus', 3);
  const worker = await club.worker();
  await club.json('pause held');
  await temporal.client.workflow.start('batch', {
    workflowId: 'a',
    taskQueue: `${club.name}/bonus`,
    args: [{ id: 'a' }],
  });
  await gate.reached();

  worker.child.kill('SIGSTOP');
  await temporal.empty();
  await club.sql(`update daybreak.worker_leases set lease_ends_at = now()`);
  expect(await club.run('doctor')).toMatchObject({ code: 1, stdout: expect.stringContaining('lacks the schedule') });
  await club.sql('truncate ticks');
  worker.child.kill('SIGCONT');
  await gate.open();
  await until(() => club.value(`select count(*) > 1 from ticks`), 90_000);
  await until(() => club.value(`select state = 'finished' from daybreak.runs where key = 'a'`));
  const { state } = await temporal.client.schedule.getHandle(`${club.name}/held`).describe();
  expect([await club.points(), state.paused]).toEqual([{ 100: 40 }, true]);
}, 240_000);
