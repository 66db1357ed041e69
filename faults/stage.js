// What the faults act on: two servers, three workers, the app's own connections, and the figures gathered meanwhile.
import { Client, Connection } from '@temporalio/client';
import { connect } from 'daybreak-jobs/client';
import pg from 'pg';
import { configIn } from './daybreak.config.js';
import { buildWithoutGuard, keepWorker, startServer } from './rig.js';
import { until } from './until.js';
import { createTables } from './workload.js';

export function poolOn(connectionString) {
  const pool = new pg.Pool({ connectionString, application_name: 'faults' });
  return pool.on('error', () => {}).on('connect', (client) => client.on('error', () => {}));
}

export async function setStage(folder, { release, withoutGuard }) {
  const [postgres, temporal] = await Promise.all([startServer(folder, 'postgres'), startServer(folder, 'temporal')]);
  for (const name of Object.keys(process.env)) if (name.startsWith('TEMPORAL_')) delete process.env[name];
  Object.assign(process.env, { DATABASE_URL: postgres.address, TEMPORAL_ADDRESS: temporal.address });
  const db = poolOn(postgres.address);
  await createTables(db);
  const build = withoutGuard ? buildWithoutGuard(folder) : undefined;
  const workers = await Promise.all([0, 1, 2].map((number) => keepWorker(folder, number, release, build)));
  process.on('exit', () => workers.forEach((worker) => worker.signal('SIGKILL')));
  await Promise.all(workers.map((worker) => worker.ready()));
  const { schedule } = new Client({ connection: Connection.lazy({ address: temporal.address }) });

  const stage = {
    folder,
    postgres,
    temporal,
    workers,
    db,
    release,
    /** The app's client, which has the same release as the workers. */
    client: await connect(configIn(folder, release)),
    /** Settles when no worker is frozen. */
    thawed: Promise.resolve(),
    /** Work that goes on beside the faults, and must end before the results are checked. */
    background: [],
    /** While a deploy has changed the plan of a run under way: that run's key, and what the operator does if it is refused. */
    changedPlan: undefined,
    timesEmptied: 0,
    hangs: 0,
    runsRefused: 0,
    runsThatFailed: 0,
    /** Promises that were broken, and that the tables will not show. */
    problems: [],
    secondsToResume: [],
    secondsToRestore: [],

    problem(text) {
      console.error(`  ${text}`);
      stage.problems.push(text);
    },
    rows: async (text, values) => (await until(text, () => db.query(text, values))).rows,
    /** How many items some work has written, in one run or in all. */
    async countHandled(work, run) {
      const count = 'select count(*)::integer from handled where work = $1 and run = coalesce($2, run)';
      return (await stage.rows(count, [work, run]))[0].count;
    },
    /** The newest revision of each run of a job. */
    runsOf: (job) =>
      stage.rows(
        `select distinct on (key) key, state, ended_at::text as "endedAt", error
         from daybreak.runs join daybreak.jobs on jobs.id = job_id where name = $1 order by key, revision desc`,
        [job],
      ),
    stateOf: async (job, key) => (await stage.runsOf(job)).find((run) => run.key === key)?.state,
    hasSchedule: (job) =>
      schedule
        .getHandle(`faults/${job}`)
        .describe()
        .then(Boolean, (error) => (error.name === 'ScheduleNotFoundError' ? false : Promise.reject(error))),

    /** Replaces the workers together. `whileDown` is called when the last of the old ones has gone. */
    async deploy(next, { workers: replaced = workers, whileDown } = {}) {
      await stage.thawed;
      await Promise.all(replaced.map((worker) => worker.replace(next)));
      await whileDown?.();
      const previous = stage.client;
      stage.client = await until('a client', () => connect(configIn(folder, next)));
      stage.release = next;
      // A call that this cuts short is made again.
      previous.close().catch(() => {});
      await Promise.all(replaced.map((worker) => worker.ready()));
    },
  };
  return stage;
}
