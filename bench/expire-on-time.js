import assert from 'node:assert/strict';
import { setTimeout as delay } from 'node:timers/promises';
import { expiryOf } from 'daybreak-jobs';
import { and, eq, sql } from 'drizzle-orm';
import { drizzle } from 'drizzle-orm/node-postgres';
import { isDue } from '../dist/expire/conditions.js';
import { issueCoupons, untilNoneIsActive, valueOf } from './coupons.js';
import config from './expire.config.js';
import { figure, median, secondsOf } from './measure.js';
import { here } from './payments.js';
import { startWorker } from './stack.js';
import { coupons } from './tables.js';

const IS_NEW = 'id < 0';
const LATENESS = 'extract(epoch from changed_at - expires_at)::float8';

/** The query that the watch makes, in milliseconds. */
async function lookMs(db) {
  const look = () =>
    db.select().from(coupons).where(isDue(config.jobs.coupons.options, 30_000)).orderBy(coupons.expiresAt).limit(51);
  const times = [];
  while (times.length < 300) times.push(1000 * (await secondsOf(look)));
  return median(times);
}

/** Plain inserts, each due three seconds later. Returns the 99th percentile of lateness in seconds. */
async function trickle(stack, perSecond, count) {
  await stack.db.query(`delete from coupons where ${IS_NEW}`);
  for (let n = 1; n <= count; n++) {
    await stack.db.query(`insert into coupons values (${-n}, 'active', clock_timestamp() + interval '3 seconds')`);
    await delay(1000 / perSecond);
  }
  await untilNoneIsActive(stack, IS_NEW);
  assert.equal(
    await valueOf(stack, `select count(*)::int from coupons where ${IS_NEW} and ${LATENESS} < 0`),
    0,
    'expired early',
  );
  return valueOf(
    stack,
    `select percentile_disc(0.99) within group (order by ${LATENESS}) from coupons where ${IS_NEW}`,
  );
}

/** Redeems coupons right at their deadlines while one of two workers is killed. */
async function race(stack, db, workers) {
  const count = 3000;
  await stack.db.query(`delete from coupons where ${IS_NEW};
    insert into coupons select -n, 'active', now() + n * interval '2 milliseconds' + interval '1 second' from generate_series(1, ${count}) as n`);
  const { isLive } = expiryOf(config, 'coupons');
  const start = performance.now();
  const redeem = async (n) => {
    await delay(start + 1000 + 2 * n + ((n * 37) % 200) - 130 - performance.now());
    // The time is noted as the statement begins, so it cannot be after the moment that `isLive` looked at.
    const used = await db
      .update(coupons)
      .set({ state: 'used', changedAt: sql`statement_timestamp()` })
      .where(and(eq(coupons.id, -n), isLive));
    return used.rowCount ? [-n] : [];
  };
  const killing = delay(3000).then(() => workers[0].kill());
  const used = (await Promise.all(Array.from({ length: count }, (_, index) => redeem(index + 1)))).flat();
  await killing;
  await untilNoneIsActive(stack, IS_NEW);
  assert.ok(used.length > 0 && used.length < count, 'no race took place');
  return {
    both: await valueOf(stack, `select count(*)::int from coupons where id in (${used}) and state <> 'used'`),
    late: await valueOf(
      stack,
      `select count(*)::int from coupons where ${IS_NEW} and state = 'used' and ${LATENESS} >= 0`,
    ),
  };
}

export default async function benchmark(stack, { rows }) {
  const db = drizzle(process.env.DATABASE_URL);
  const farOff = `now() + interval '30 days' + n * interval '1 second'`;
  await issueCoupons(stack, 100, farOff);
  const lookAmongFew = await lookMs(db);
  await issueCoupons(stack, 10 * rows, farOff);
  const lookAmongMany = await lookMs(db);

  const workers = [await startWorker(here('expire.config.js'))];
  const [slow, fast] = [await trickle(stack, 2, 100), await trickle(stack, 50, 500)];
  workers.push(await startWorker(here('expire.config.js')));
  const { both, late } = await race(stack, db, workers);
  await Promise.all([workers[1].stop(), db.$client.end(), stack.db.query('drop table coupons')]);
  return [
    figure('expire: p99 lateness, 2 rows a second', slow, 's', { atMost: 1 }),
    figure('expire: p99 lateness, 50 rows a second', fast, 's', { atMost: 1 }),
    figure(`expire: a look among ${10 * rows} far-off rows, over 100`, lookAmongMany / lookAmongFew, '×'),
    figure('expire: both used and expired', both, 'rows', { atMost: 0 }),
    figure('expire: used late', late, 'rows', { atMost: 0 }),
  ];
}
