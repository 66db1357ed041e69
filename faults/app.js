// What the app does all through the faults: it takes orders, issues coupons and starts runs.
import { setTimeout as delay } from 'node:timers/promises';
import { until } from './until.js';
import { dateOf, issueCoupons, saveSettlement, takeOrder, takePayments } from './workload.js';

/** Longer than a slot takes to start, so that most slots end inside such a transaction. */
const SLOW_COMMIT_SECONDS = 4;

/** Starts a run once, as an app would, and waits for it to finish. */
export async function runOnce(stage, job, asked) {
  const key = asked.id ?? asked.date;
  let startedIn;
  await until(`${job} ${key} to finish`, async () => {
    const { timesEmptied } = stage;
    const state = await stage.stateOf(job, key);
    // A start that Temporal forgot before any worker had seen it has left no trace to resume from.
    if (!state && startedIn !== timesEmptied) {
      await stage.client.start(job, asked);
      startedIn = timesEmptied;
    }
    return state === 'finished';
  });
}

/** The last order is handled by a later slot than any other, or by the same one. */
async function untilOrdersAreHandled(stage) {
  const [{ id }] = await stage.rows('insert into orders default values returning id');
  const isHandled = 'select from handled where work = $1 and item = $2';
  for (const job of ['fees', ...stage.release.addedJobs]) {
    await until(`${job} to reach the last order`, async () => (await stage.rows(isHandled, [job, id])).length);
    const begun = new Set((await stage.runsOf(job)).map(({ key }) => key));
    await until(`the slots of ${job} to finish`, async () =>
      (await stage.runsOf(job)).every(({ key, state }) => !begun.has(key) || state === 'finished'),
    );
  }
}

/** Returns a function that stops the app, waits for its work to be done, and gives the number of rounds of each kind. */
export async function startApp(stage) {
  const { db, folder } = stage;
  await stage.client.run('billing');
  // A new job does not run the past, so orders begin when it has begun.
  await until('the first slot of fees', async () => (await stage.runsOf('fees')).length);

  const ROUNDS = {
    bonus: (round) => runOnce(stage, 'bonus', { id: String(round) }),
    statements: (round) => runOnce(stage, 'statements', { id: String(round) }),
    coupons: (round) => until('coupons to be issued', () => issueCoupons(db, round, 4000)).then(() => delay(6000)),
    async settlement(round) {
      await until('payments to be taken', () => takePayments(db, round));
      saveSettlement(folder, round);
      await runOnce(stage, 'settlement', { date: dateOf(round) });
      await delay(5000);
    },
    orders: () => until('an order', () => takeOrder(db)).then(() => delay(200)),
    slowOrders: () => until('a slow order', () => takeOrder(db, SLOW_COMMIT_SECONDS)),
  };
  const rounds = Object.fromEntries(Object.keys(ROUNDS).map((name) => [name, 0]));
  let isOver = false;
  const working = Object.fromEntries(
    Object.entries(ROUNDS).map(([name, doRound]) => [
      name,
      (async () => {
        do await doRound(rounds[name]++);
        while (!isOver);
      })(),
    ]),
  );

  return async () => {
    isOver = true;
    const orders = Promise.all([working.orders, working.slowOrders]).then(() => untilOrdersAreHandled(stage));
    await Promise.all([orders, ...Object.values(working), ...stage.background]);
    const live = `select from coupons where state = 'active' limit 1`;
    await until('every coupon to expire', async () => (await stage.rows(live)).length === 0);
    await until('the billing to end', async () =>
      (await stage.runsOf('billing')).every((run) => run.state !== 'running'),
    );
    return rounds;
  };
}
