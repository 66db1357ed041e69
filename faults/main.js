// npm run faults -- [--count 200] [--seed 1] [--only FAULT] [--without-guard]
// Runs jobs on three workers under random crashes, deploys and hangs, and checks that each row was handled once.
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { parseArgs } from 'node:util';
import { startApp } from './app.js';
import { compareWithUndisturbed } from './compare.js';
import { countRows } from './count.js';
import { openLanes, RESTORE_WITHIN_SECONDS } from './crashes.js';
import { checkEffects } from './effects.js';
import { SHORT_LIMITS } from './hangs.js';
import { startOperator } from './operator.js';
import { FIRST_RELEASE } from './releases.js';
import { drawSeries, FAULTS } from './series.js';
import { setStage } from './stage.js';
import { until } from './until.js';

const RESUME_WITHIN_SECONDS = 15;

const { values: options } = parseArgs({
  options: {
    count: { type: 'string', default: '200' },
    seed: { type: 'string', default: '1' },
    only: { type: 'string' },
    'without-guard': { type: 'boolean' },
  },
});
const seed = Number(options.seed);
const series = drawSeries({ count: Number(options.count), seed, only: options.only });
const faults = Object.fromEntries(
  Object.keys(FAULTS).map((name) => [name, series.filter((fault) => fault.name === name).length]),
);

const folder = mkdtempSync(join(tmpdir(), 'daybreak-faults-'));
// A wait that is given up, here or in the background, ends the run with its error.
process.on('exit', (code) => code && console.log(`FAILED; the logs are in ${folder}`));
for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => process.exit(1));
const stage = await setStage(folder, {
  release: { ...FIRST_RELEASE, limits: faults['hung hook'] ? SHORT_LIMITS : {} },
  withoutGuard: options['without-guard'],
});
const finishWork = await startApp(stage);
const dismissOperator = startOperator(stage);

await until('the batch to begin', async () => (await openLanes(stage)).size > 0);
for (const [index, { name, worker, chance, gapMs }] of series.entries()) {
  await delay(gapMs);
  console.error(`${index + 1}/${series.length} ${name}, at ${Math.round(process.uptime())} s`);
  await FAULTS[name](stage, stage.workers[worker], chance);
}
await stage.thawed;
const rounds = await finishWork();
await dismissOperator();
await Promise.all([stage.client.close(), ...stage.workers.map((worker) => worker.stop())]);

const counted = await countRows(stage, rounds);
const slowest = (seconds) => Number(Math.max(0, ...seconds).toFixed(1));
const result = {
  seed,
  faults,
  rounds,
  ...(await compareWithUndisturbed(stage, rounds)),
  rowsCounted: Object.values(counted).reduce((sum, { rows }) => sum + rows, 0),
  lostOrDoubled: Object.fromEntries(Object.entries(counted).filter(([, { lost, doubled }]) => lost + doubled > 0)),
  runsThatFailed: stage.runsThatFailed,
  runsRefused: stage.runsRefused,
  ...checkEffects(stage, rounds),
  problems: stage.problems,
  slowestResume: slowest(stage.secondsToResume),
  slowestRestore: slowest(stage.secondsToRestore),
};
await stage.db.end();
await Promise.all([stage.postgres.stop(), stage.temporal.stop()]);
console.log(JSON.stringify(result, null, 2));

// Time is reported, but decides nothing: it depends on the machine.
if (result.slowestResume > RESUME_WITHIN_SECONDS)
  console.log(`MISSED: work should resume within ${RESUME_WITHIN_SECONDS} s of a worker's death`);
if (result.slowestRestore > RESTORE_WITHIN_SECONDS)
  console.log(`MISSED: lost schedules should be back within ${RESTORE_WITHIN_SECONDS} s`);

const { rowsThatDiffer, lostOrDoubled, runsThatFailed, effectsWrong, problems } = result;
if (rowsThatDiffer + Object.keys(lostOrDoubled).length + runsThatFailed + effectsWrong + problems.length > 0)
  process.exit(1);
console.log('Every row was handled exactly once');
rmSync(folder, { recursive: true });
process.exit(0);
