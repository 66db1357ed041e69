// Each kind at --rows and at ten times that, once, on a fresh worker. Runs of 100 rows show what Temporal costs.
import assert from 'node:assert/strict';
import { randomUUID } from 'node:crypto';
import { connect } from 'daybreak-jobs/client';
import { issueCoupons, valueOf } from './coupons.js';
import { figure, median, secondsOf } from './measure.js';
import { DATE, here, loadDay } from './payments.js';
import { startWorker } from './stack.js';

const KINDS = {
  async reconcile(stack, client, { truth }) {
    await stack.db.query('truncate daybreak.runs, daybreak.statement_deliveries cascade');
    return secondsOf(async () => {
      const { ours, theirs, matched, breaks } = await client.run('settlement', { date: DATE });
      assert.deepEqual({ ours, theirs, matched, breaks }, truth);
    });
  },
  async batch(stack, client, { truth }) {
    await stack.db.query(
      'drop table if exists fees; create table fees (payment_id bigint not null, cents integer not null)',
    );
    const seconds = await secondsOf(() => client.run('fees', { id: randomUUID() }));
    assert.equal(await valueOf(stack, 'select count(*)::int from fees'), truth.ours.rows);
    return seconds;
  },
  async expire(stack, client, { rows }) {
    await client.pause('coupons');
    await issueCoupons(stack, rows, 'now()');
    const seconds = await secondsOf(() => client.run('coupons'));
    assert.equal(await valueOf(stack, `select count(*)::int from coupons where state = 'expired'`), rows);
    return seconds;
  },
};

async function measureKinds(stack, rows, rounds = 1) {
  const { truth } = await loadDay(stack, rows);
  const measured = {};
  for (const [kind, run] of Object.entries(KINDS)) {
    const worker = await startWorker(here(`${kind}.config.js`));
    const client = await connect((await import(`./${kind}.config.js`)).default);
    await stack.db.query('checkpoint');
    const times = [];
    while (times.length < rounds) times.push(await run(stack, client, { truth, rows }));
    const seconds = median(times);
    await client.close();
    measured[kind] = { seconds, memory: await worker.stop() };
    console.error(`  ${kind}, ${rows} rows: ${seconds.toFixed(2)} s, ${measured[kind].memory} MB`);
  }
  return measured;
}

export default async function benchmark(stack, { rows, rounds }) {
  await issueCoupons(stack, 0, 'now()');
  const tiny = await measureKinds(stack, 100, rounds);
  const small = await measureKinds(stack, rows);
  const large = await measureKinds(stack, 10 * rows);
  return Object.keys(KINDS).flatMap((kind) => [
    figure(`${kind}: a run of 100 rows`, tiny[kind].seconds, 's'),
    figure(`${kind}: Temporal's share, at most`, Math.round((100 * tiny[kind].seconds) / small[kind].seconds), '%'),
    figure(`${kind}: time for ten times the rows`, large[kind].seconds / small[kind].seconds, '×', { atMost: 12 }),
    figure(`${kind}: memory for ten times the rows`, large[kind].memory / small[kind].memory, '×', { atMost: 1.2 }),
  ]);
}
