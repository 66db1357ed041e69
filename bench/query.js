// A batch that reads a join, against a cursor loop with the same `write`; then once with ten times the rows.
import assert from 'node:assert/strict';
import { randomUUID } from 'node:crypto';
import { connect } from 'daybreak-jobs/client';
import { drizzle } from 'drizzle-orm/node-postgres';
import { write } from './batch.config.js';
import { figure, medians, secondsOf } from './measure.js';
import { here, loadDay } from './payments.js';
import config, { query, toFee } from './query.config.js';
import { startWorker } from './stack.js';

const LOOP_SIZES = [1000, 10_000];

/** What a team would write by hand: one connection holds the cursor, and each page is written in a transaction. */
async function cursorLoop(db, size) {
  const reader = await db.$client.connect();
  await reader.query(`begin; declare joined no scroll cursor for ${query({ db }).toSQL().sql}`);
  for (let rows; ({ rows } = await reader.query(`fetch ${size} from joined`)).rowCount;)
    await db.transaction((tx) => write(rows.map(toFee), { tx }));
  await reader.query('commit');
  reader.release();
}

export default async function benchmark(stack, { rows, rounds }) {
  const { truth } = await loadDay(stack, rows);
  await stack.db.query(`create table if not exists fees (payment_id bigint not null, cents integer not null);
    create table tariffs as select distinct currency, 30 as cents from payments; analyze tariffs`);
  const db = drizzle(process.env.DATABASE_URL);
  const worker = await startWorker(here('query.config.js'));
  const client = await connect(config);
  const checked =
    (work, copies = 1) =>
    async () => {
      await stack.db.query('truncate fees');
      const seconds = await secondsOf(work);
      const { rows: counts } = await stack.db.query(
        'select count(*)::int as all, count(distinct payment_id)::int as distinct from fees',
      );
      assert.deepEqual(counts, [{ all: copies * truth.ours.rows, distinct: truth.ours.rows }]);
      return seconds;
    };
  const run = () => client.run('joined', { id: randomUUID() });
  const seconds = await medians(stack, rounds, {
    ...Object.fromEntries(LOOP_SIZES.map((size) => [size, checked(() => cursorLoop(db, size))])),
    daybreak: checked(run),
  });
  await stack.db.query('insert into tariffs select tariffs.* from tariffs, generate_series(2, 10); analyze tariffs');
  const { tenfold } = await medians(stack, 1, { tenfold: checked(run, 10) });
  await Promise.all([client.close(), db.$client.end(), stack.db.query('drop table tariffs')]);
  const best = Math.min(...LOOP_SIZES.map((size) => seconds[size]));
  return [
    figure('query: Daybreak', seconds.daybreak, 's'),
    figure('query: the best cursor loop', best, 's'),
    figure('query: time over a cursor loop of 1,000', seconds.daybreak / seconds[1000], '×', { atMost: 1.3 }),
    figure('query: time over the best loop', seconds.daybreak / best, '×', { atMost: 1.3 }),
    figure('query: time for ten times the rows', tenfold / seconds.daybreak, '×', { atMost: 12 }),
    figure("query: worker's peak memory, both sizes", await worker.stop(), 'MB', { atMost: 300 }),
  ];
}
