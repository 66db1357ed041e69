// Faults in which the config changes. Each takes the stage and a worker.
import { Refusal } from 'daybreak-jobs';
import { withAddedJob, withOtherColumns, withOtherCrons, withOtherZone, withRenamedStep } from './releases.js';
import { until } from './until.js';
import { ACCOUNTS } from './workload.js';

const FIRST_SLOT_WITHIN_MS = 120_000;

/** An undated run follows, as a team's own scheduler would make one. The month is billed, so it has nothing to do. */
async function changeSchedule(stage, change) {
  await stage.thawed;
  await stage.deploy(change(stage.release));
  await until('an undated run of billing', () => stage.client.start('billing'));
}

/** Whether the run is refused when it is run again as the config now is. */
async function isRefusedAgain(stage, id) {
  const outcome = await until(`statements ${id} to be run again`, () =>
    stage.client.run('statements', { id }).catch((error) => (error instanceof Refusal ? error : Promise.reject(error))),
  );
  return outcome instanceof Refusal;
}

/** Strikes early in a step of `statements`, whose run must then be refused until the operator puts the config back. */
async function changePlan(stage, change, work) {
  await stage.thawed;
  const early = 'select run from handled where work = $1 group by run having count(*) <= $2';
  const { run: key } = await until(`an early moment of ${work}`, async () => {
    const [found] = await stage.rows(early, [work, ACCOUNTS / 2]);
    return found;
  });
  const previous = stage.release;
  let wasMidWay;
  const deploying = stage.deploy(change(previous), {
    whileDown: async () => (wasMidWay = (await stage.countHandled(work, key)) < ACCOUNTS),
  });

  // Like most people, the operator first just tries again.
  async function remedy() {
    await deploying;
    if (!(await isRefusedAgain(stage, key))) return false;
    stage.runsRefused += 1;
    await stage.deploy(previous);
    return true;
  }
  let wasPutBack;
  stage.changedPlan = { key, remedy: () => (wasPutBack ??= remedy()) };
  await deploying;
  await until(`statements ${key} to finish`, async () => (await stage.stateOf('statements', key)) === 'finished');
  if (!(await wasPutBack) && wasMidWay) stage.problem(`statements ${key} went on under a changed plan`);
  stage.changedPlan = undefined;
}

/** One worker gets a config with a new job and another cron. An old one then restarts, and only later do the rest follow. */
async function rollOut(stage, first) {
  const [previous, next] = [stage.release, withAddedJob(stage.release)];
  const added = next.addedJobs.at(-1);
  const others = stage.workers.filter((worker) => worker !== first);
  await stage.deploy(next, { workers: [first] });
  await until(`the schedule of ${added}`, () => stage.hasSchedule(added));
  await others[0].replace(previous);
  await others[0].ready();
  const { isKept } = await until('Temporal to answer', async () => ({ isKept: await stage.hasSchedule(added) }));
  if (isKept) await until(`${added} to run on the new worker`, () => stage.countHandled(added), FIRST_SLOT_WITHIN_MS);
  else stage.problem(`An old worker removed the schedule of ${added}`);
  await stage.deploy(next, { workers: others });
}

export const DEPLOYS = {
  'changed cron': (stage) => changeSchedule(stage, withOtherCrons),
  'changed zone': (stage) => changeSchedule(stage, withOtherZone),
  'renamed step': (stage) => changePlan(stage, withRenamedStep, 'charge'),
  'changed export': (stage) => changePlan(stage, withOtherColumns, 'list'),
  rollout: rollOut,
};
