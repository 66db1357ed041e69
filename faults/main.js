// npm run faults -- [--count 200] [--seed 1] [--only FAULT] [--without-guard]
// Runs all three kinds of job on three workers under random faults, and compares every row with an undisturbed run.
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { parseArgs } from 'node:util';
import { connect } from 'daybreak-jobs/client';
import fc from 'fast-check';
import pg from 'pg';
import { configIn } from './daybreak.config.js';
import { buildWithoutGuard, keepWorker, startServer } from './rig.js';
import {
  checkEffects,
  createTables,
  dateOf,
  issueCoupons,
  latestSender,
  resultsIn,
  runUndisturbed,
  saveSettlement,
  takePayments,
} from './workload.js';

const RESUME_WITHIN_SECONDS = 15;
const PAST_A_TAKE_OVER_MS = 13_000;
const GIVE_UP_AFTER_MS = 300_000;

const { values: options } = parseArgs({
  options: {
    count: { type: 'string', default: '200' },
    seed: { type: 'string', default: '1' },
    only: { type: 'string' },
    'without-guard': { type: 'boolean' },
  },
});
const folder = mkdtempSync(join(tmpdir(), 'daybreak-faults-'));
const [postgres, temporal] = await Promise.all([startServer(folder, 'postgres'), startServer(folder, 'temporal')]);
for (const name of Object.keys(process.env)) if (name.startsWith('TEMPORAL_')) delete process.env[name];
Object.assign(process.env, {
  DATABASE_URL: postgres.address,
  TEMPORAL_ADDRESS: temporal.address,
  FAULTS_FOLDER: folder,
});
const poolOn = (connectionString) =>
  new pg.Pool({ connectionString, application_name: 'faults' }).on('error', () => {});
const db = poolOn(postgres.address);
await createTables(db);
const build = options['without-guard'] ? buildWithoutGuard(folder) : undefined;
const workers = await Promise.all([0, 1, 2].map((number) => keepWorker(folder, number, build)));
process.on('exit', () => workers.forEach((worker) => worker.signal('SIGKILL')));
const client = await connect(configIn(folder));

/** Until it gives something, through any outage. */
async function until(attempt) {
  for (const start = Date.now(); Date.now() - start < GIVE_UP_AFTER_MS; await delay(200)) {
    const value = await attempt().catch(() => undefined);
    if (value) return value;
  }
  throw new Error(`Gave up on ${attempt}; see ${folder}`);
}

let runsThatFailed = 0;

/** Starts a run once, as an app would. One that then fails would need a person, and is counted. */
async function runOnce(job, asked) {
  await until(() => client.start(job, asked));
  const ended = `select state from daybreak.runs r join daybreak.jobs j on j.id = job_id where name = $1 and key = $2 and state <> 'running'`;
  const { state } = await until(async () => (await db.query(ended, [job, Object.values(asked)[0]])).rows[0]);
  if (state === 'finished') return;
  runsThatFailed += 1;
  await until(() => client.run(job, asked));
}

const ROUNDS = {
  bonus: (round) => runOnce('bonus', { id: String(round) }),
  coupons: (round) => until(() => issueCoupons(db, round, 4000)).then(() => delay(3000)),
  async settlement(round) {
    await until(() => takePayments(db, round));
    saveSettlement(folder, round);
    await runOnce('settlement', { date: dateOf(round) });
    await delay(2000);
  },
};
const rounds = { bonus: 0, coupons: 0, settlement: 0 };
let isOver = false;
const working = Object.entries(ROUNDS).map(async ([job, doRound]) => {
  do await doRound(rounds[job]++);
  while (!isOver);
});

async function openLanes() {
  const { rows } = await db.query(
    `select id, commits from daybreak.checkpoints where step = 'bonus' and part >= 0 and not done`,
  );
  return new Map(rows.map(({ id, commits }) => [id, Number(commits)]));
}

/** Waits until every partition that is open now has committed twice more, as one commit may already be under way. */
async function untilBatchAdvances() {
  const before = await until(openLanes);
  await until(async () =>
    [...(await openLanes())].every(([id, commits]) => !before.has(id) || commits > before.get(id) + 1),
  );
}

const resumedAfter = [];
let frozen = Promise.resolve();
const FAULTS = {
  async SIGKILL(worker) {
    // So that what is measured is this death, and not the tail of an earlier fault.
    await frozen;
    await untilBatchAdvances();
    const start = performance.now();
    worker.signal('SIGKILL');
    await untilBatchAdvances();
    resumedAfter.push((performance.now() - start) / 1000);
  },
  // Half are long enough for another worker to take over, and all go on through the next faults.
  async SIGSTOP(worker, chance) {
    worker.signal('SIGSTOP');
    frozen = Promise.all([
      frozen,
      delay(chance < 0.5 ? 2000 : PAST_A_TAKE_OVER_MS).then(() => worker.signal('SIGCONT')),
    ]);
  },
  // The busy worker goes on committing while Temporal hands its step to another. Only the guard stands between them.
  async 'cut off from Temporal'(anyWorker) {
    await frozen;
    await untilBatchAdvances();
    const sender = latestSender(folder);
    await (workers.find(({ pid }) => pid() === sender) ?? anyWorker).cutOffFor(PAST_A_TAKE_OVER_MS);
  },
  SIGTERM: async (worker) => worker.signal('SIGTERM'),
  'PostgreSQL crash': () => postgres.crash(),
  'cut connections': () =>
    until(() => db.query(`select pg_terminate_backend(pid) from pg_stat_activity where application_name = 'daybreak'`)),
  'Temporal restart': () => temporal.crash(),
};
const WEIGHTS = {
  SIGKILL: 4,
  SIGSTOP: 3,
  'cut off from Temporal': 2,
  SIGTERM: 3,
  'PostgreSQL crash': 3,
  'cut connections': 3,
  'Temporal restart': 2,
};
const deck = Object.entries(WEIGHTS).flatMap(([name, weight]) => Array(weight).fill(options.only ?? name));
const count = Number(options.count);
const draw = (arbitrary, numRuns) => fc.sample(arbitrary, { seed: Number(options.seed), numRuns, unbiased: true });
const series = draw(fc.shuffledSubarray(deck, { minLength: deck.length }), Math.ceil(count / deck.length)).flat();
const details = draw(
  fc.record({ worker: fc.nat(2), chance: fc.nat(999), gapMs: fc.integer({ min: 200, max: 2500 }) }),
  count,
);

await until(async () => (await openLanes()).size > 0);
for (const [index, { worker, chance, gapMs }] of details.entries()) {
  await delay(gapMs);
  console.error(`${index + 1}/${count} ${series[index]}`);
  await FAULTS[series[index]](workers[worker], chance / 1000);
}
await frozen;
isOver = true;
await Promise.all(working);
await until(async () => (await db.query(`select from coupons where state = 'active' limit 1`)).rowCount === 0);
await Promise.all([client.close(), ...workers.map((worker) => worker.stop())]);

await until(() => db.query('create database undisturbed'));
const calmUrl = postgres.address.replace(/\w+$/, 'undisturbed');
const calm = poolOn(calmUrl);
await runUndisturbed(calm, calmUrl, folder, rounds);
const balance = new Map();
let rowsCompared = 0;
for await (const row of resultsIn(calm, calmUrl, folder)) {
  balance.set(row, (balance.get(row) ?? 0) + 1);
  rowsCompared += 1;
}
for await (const row of resultsIn(db, postgres.address, folder)) balance.set(row, (balance.get(row) ?? 0) - 1);
const rowsThatDiffer = [...balance.values()].filter(Boolean).length;
await Promise.all([db.end(), calm.end()]);
await Promise.all([postgres.stop(), temporal.stop()]);

const { effectsWrong, effectsRepeated } = checkEffects(folder, rounds.bonus);
const slowestResume = Number(Math.max(0, ...resumedAfter).toFixed(1));
const faults = Object.fromEntries(
  Object.keys(FAULTS).map((name) => [name, series.slice(0, count).filter((one) => one === name).length]),
);
console.log(
  JSON.stringify(
    {
      seed: Number(options.seed),
      faults,
      rounds,
      rowsCompared,
      rowsThatDiffer,
      runsThatFailed,
      effectsWrong,
      effectsRepeated,
      slowestResume,
    },
    null,
    2,
  ),
);
if (slowestResume > RESUME_WITHIN_SECONDS)
  console.log(`MISSED: work should resume within ${RESUME_WITHIN_SECONDS} s of a worker's death`);

// Time is reported, but decides nothing: it depends on the machine.
const isSound = rowsThatDiffer + runsThatFailed + effectsWrong === 0;
console.log(isSound ? 'Every row was handled exactly once' : `FAILED; the logs are in ${folder}`);
if (isSound) rmSync(folder, { recursive: true });
process.exit(isSound ? 0 : 1);
