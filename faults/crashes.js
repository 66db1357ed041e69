// Faults in which a process dies, freezes or loses a connection. Each takes the stage, a worker, and a number below 1.
import { setTimeout as delay } from 'node:timers/promises';
import { latestSender } from './effects.js';
import { until } from './until.js';

const PAST_A_TAKE_OVER_MS = 13_000;
export const RESTORE_WITHIN_SECONDS = 60;

/** The commits so far of each partition of `bonus` that is under way. */
export async function openLanes({ rows }) {
  const open = await rows(
    `select id, commits from daybreak.checkpoints where step = 'bonus' and rows > 0 and not done`,
  );
  return new Map(open.map(({ id, commits }) => [id, Number(commits)]));
}

/** Waits until every partition that is open now has committed twice more, as one commit may already be under way. */
async function untilBatchAdvances(stage) {
  const before = await openLanes(stage);
  await until('the batch to advance', async () =>
    [...(await openLanes(stage))].every(([id, commits]) => !before.has(id) || commits > before.get(id) + 1),
  );
}

/** No deploy comes until all is restored, as a worker that starts would make the schedules anyway. */
async function emptyTemporal(stage) {
  await stage.thawed;
  await Promise.all(stage.workers.map((worker) => worker.ready()));
  await stage.temporal.crashAndForget();
  stage.timesEmptied += 1;
  const start = performance.now();
  const limitMs = 2 * RESTORE_WITHIN_SECONDS * 1000;
  const scheduled = ['fees', 'billing', ...stage.release.addedJobs];
  const haveSchedules = async () => (await Promise.all(scheduled.map(stage.hasSchedule))).every(Boolean);
  await until('the workers to restore the schedules', haveSchedules, limitMs);
  stage.secondsToRestore.push((performance.now() - start) / 1000);
  const noneIsLost = async () =>
    (await stage.client.status()).every(({ unfinished }) => unfinished.every(({ state }) => state !== 'terminated'));
  await until('the workers to resume the runs whose workflows were lost', noneIsLost, limitMs);
}

export const CRASHES = {
  async SIGKILL(stage, worker) {
    // So that what is measured is this death, and not the tail of an earlier fault.
    await stage.thawed;
    await untilBatchAdvances(stage);
    const start = performance.now();
    worker.signal('SIGKILL');
    await untilBatchAdvances(stage);
    stage.secondsToResume.push((performance.now() - start) / 1000);
  },
  // Half are long enough for another worker to take over, and all go on through the next faults.
  async SIGSTOP(stage, worker, chance) {
    worker.signal('SIGSTOP');
    stage.thawed = Promise.all([
      stage.thawed,
      delay(chance < 0.5 ? 2000 : PAST_A_TAKE_OVER_MS).then(() => worker.signal('SIGCONT')),
    ]);
  },
  // The busy worker goes on committing while Temporal hands its step to another. Only the guard stands between them.
  async 'cut off from Temporal'(stage, anyWorker) {
    await stage.thawed;
    await untilBatchAdvances(stage);
    const sender = latestSender(stage.folder);
    await (stage.workers.find(({ pid }) => pid() === sender) ?? anyWorker).cutOffFor(PAST_A_TAKE_OVER_MS);
  },
  SIGTERM: async (_stage, worker) => worker.signal('SIGTERM'),
  'PostgreSQL crash': ({ postgres }) => postgres.crash(),
  'cut connections': ({ rows }) =>
    rows(`select pg_terminate_backend(pid) from pg_stat_activity where application_name like 'daybreak%'`),
  'Temporal restart': ({ temporal }) => temporal.crash(),
  'Temporal emptied': emptyTemporal,
};
