import assert from 'node:assert/strict';
import { randomUUID } from 'node:crypto';
import { connect } from 'daybreak-jobs/client';
import { gt } from 'drizzle-orm';
import { drizzle } from 'drizzle-orm/node-postgres';
import config, { toFee, write } from './batch.config.js';
import { figure, medians, percentile, secondsOf } from './measure.js';
import { here, loadDay, runScript } from './payments.js';
import { importRivals, startWorker } from './stack.js';
import { payments } from './tables.js';

const LOOP_SIZES = [1000, 5000, 25_000];

/** One chunk of what a team would write by hand. Returns the last id, or null at the end. */
function chunkAfter(db, after, size) {
  return db.transaction(async (tx) => {
    const rows = await tx.select().from(payments).where(gt(payments.id, after)).orderBy(payments.id).limit(size);
    await write(rows.map(toFee), { tx });
    return rows.at(-1)?.id ?? null;
  });
}

async function startDbos(db) {
  const { DBOS } = await importRivals();
  const loop = DBOS.registerWorkflow(
    async () => {
      for (let after = 0; after !== null;)
        after = await DBOS.runStep(() => chunkAfter(db, after, 1000), { name: 'chunk' });
    },
    { name: 'fees' },
  );
  DBOS.setConfig({
    name: 'bench',
    systemDatabaseUrl: process.env.DATABASE_URL,
    logLevel: 'error',
    runAdminServer: false,
  });
  await DBOS.launch();
  return { loop, stop: () => DBOS.shutdown() };
}

/** The 99th percentile, in milliseconds, of a look-up by key that is made every 5 ms while `work` runs. */
async function appLatencyDuring({ db }, rows, work) {
  const times = [];
  let isOver = false;
  const working = work().finally(() => (isOver = true));
  while (!isOver) {
    times.push(
      1000 * (await secondsOf(() => db.query('select * from payments where id = $1', [(times.length * 7919) % rows]))),
    );
    await new Promise((resolve) => setTimeout(resolve, 5));
  }
  await working;
  return percentile(times, 0.99);
}

export default async function benchmark(stack, { rows, rounds }) {
  const { truth } = await loadDay(stack, rows);
  await stack.db.query('create table if not exists fees (payment_id bigint not null, cents integer not null)');
  const db = drizzle(process.env.DATABASE_URL);
  const dbos = await startDbos(db);
  const worker = await startWorker(here('batch.config.js'));
  const client = await connect(config);

  const checked = (work) => async () => {
    await stack.db.query('truncate fees');
    const seconds = await secondsOf(work);
    const { rows: counts } = await stack.db.query(
      'select count(*)::int as all, count(distinct payment_id)::int as distinct from fees',
    );
    assert.deepEqual(counts, [{ all: truth.ours.rows, distinct: truth.ours.rows }]);
    return seconds;
  };
  const loop = (size) =>
    checked(async () => {
      for (let after = 0; after !== null;) after = await chunkAfter(db, after, size);
    });
  const job = (name) => () => client.run(name, { id: randomUUID() });
  const seconds = await medians(stack, rounds, {
    ...Object.fromEntries(LOOP_SIZES.map((size) => [size, loop(size)])),
    dbos: checked(dbos.loop),
    daybreak: checked(job('fees')),
    partitioned: checked(job('partitioned')),
  });
  await dbos.stop();

  const p99 = {
    idle: await appLatencyDuring(stack, rows, () => new Promise((resolve) => setTimeout(resolve, 3000))),
    full: await appLatencyDuring(stack, rows, job('fees')),
    paced: await appLatencyDuring(stack, rows, job('paced')),
  };
  const second = await startWorker(here('batch.config.js'));
  const { twoWorkers } = await medians(stack, rounds, { twoWorkers: checked(job('partitioned')) });
  await Promise.all([second.stop(), client.close(), db.$client.end()]);
  const memory = await worker.stop();
  const cold = await checked(() =>
    runScript('../dist/cli/main.js', 'run', 'fees', '--id', 'cold', '--config', here('batch.config.js')),
  )();

  const best = Math.min(...LOOP_SIZES.map((size) => seconds[size]));
  return [
    figure('batch: Daybreak', seconds.daybreak, 's'),
    figure('batch: time over a loop of 1,000', seconds.daybreak / seconds[1000], '×', { atMost: 1.2 }),
    figure('batch: time over the best loop', seconds.daybreak / best, '×', { atMost: 1 }),
    figure('batch: speed over DBOS', seconds.dbos / seconds.daybreak, '×', { atLeast: 1.5 }),
    figure('batch: cold run, start to exit', cold, 's'),
    figure('batch: speed with a second worker', seconds.partitioned / twoWorkers, '×'),
    figure("batch: worker's peak memory, three jobs", memory, 'MB', { atMost: 300 }),
    ...Object.entries(p99).map(([when, ms]) => figure(`batch: app query p99, ${when}`, ms, 'ms')),
  ];
}
