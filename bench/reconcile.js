import assert from 'node:assert/strict';
import { connect } from 'daybreak-jobs/client';
import { figure, medians, secondsOf } from './measure.js';
import { DATE, here, loadDay, runScript } from './payments.js';
import { startWorker } from './stack.js';

export default async function benchmark(stack, { rows, rounds }) {
  const { day, truth } = await loadDay(stack, rows);
  const worker = await startWorker(here('reconcile.config.js'));
  const client = await connect((await import('./reconcile.config.js')).default);

  const baseline = (name) => async () => {
    const { seconds, results } = JSON.parse(await runScript('reconcile-baselines.js', day, name));
    // The baselines take a duplicate for a match.
    assert.equal(results.matched, truth.matched + truth.breaks.duplicate);
    // Otherwise autovacuum would go through its results during the next contender's turn.
    await stack.db.query('drop schema baseline cascade');
    return seconds;
  };
  const seconds = await medians(stack, rounds, {
    sql: baseline('sql'),
    'chunk-loop': baseline('chunk-loop'),
    daybreak: async () => {
      await stack.db.query('truncate daybreak.runs, daybreak.statement_deliveries cascade');
      return secondsOf(async () => {
        const { ours, theirs, matched, breaks } = await client.run('settlement', { date: DATE });
        assert.deepEqual({ ours, theirs, matched, breaks }, truth);
      });
    },
  });
  const stored = await stack.db.query(`select sum(pg_total_relation_size(oid)) as bytes from pg_class
    where relnamespace = 'daybreak'::regnamespace and relkind = 'r'`);
  await client.close();

  return [
    figure('reconcile: Daybreak', seconds.daybreak, 's'),
    figure('reconcile: sql baseline', seconds.sql, 's'),
    figure('reconcile: chunk-loop baseline', seconds['chunk-loop'], 's'),
    figure('reconcile: time over sql', seconds.daybreak / seconds.sql, '×', { atMost: 1.4 }),
    figure('reconcile: speed over chunk-loop', seconds['chunk-loop'] / seconds.daybreak, '×', { atLeast: 2 }),
    figure("reconcile: worker's peak memory", await worker.stop(), 'MB', { atMost: 300 }),
    figure('reconcile: stored for each pair of rows', stored.rows[0].bytes / rows, 'bytes'),
  ];
}
