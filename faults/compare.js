// Does the work of `bonus`, `coupons` and `settlement` again, with no fault, and compares every result.
import { createHash } from 'node:crypto';
import { connect } from 'daybreak-jobs/client';
import { runJob } from 'daybreak-jobs/testing';
import { configIn } from './daybreak.config.js';
import { poolOn } from './stage.js';
import { createTables, dateOf, issueCoupons, takePayments } from './workload.js';

async function runUndisturbed(db, databaseUrl, folder, rounds) {
  const run = (job, options) => runJob(configIn(folder), job, { databaseUrl, ...options });
  await createTables(db);
  for (let round = 0; round < rounds.bonus; round++) await run('bonus', { id: String(round) });
  for (let round = 0; round < rounds.coupons; round++) await issueCoupons(db, round, 0);
  await run('coupons');
  for (let round = 0; round < rounds.settlement; round++) await takePayments(db, round);
  await run('settlement', { from: dateOf(0), to: dateOf(rounds.settlement - 1) });
}

/** Every row of every result, each as a short hash. */
async function* resultsIn(db, databaseUrl, folder) {
  const hashOf = (row) => createHash('md5').update(JSON.stringify(row)).digest('base64');
  for (const table of ['id, points from members', 'id, state, refunds from coupons where id > 0'])
    yield* (await db.query(`select ${table}`)).rows.map(hashOf);
  process.env.DATABASE_URL = databaseUrl;
  const client = await connect(configIn(folder));
  // A match's id holds the number of its run, and the two databases have had different runs.
  for await (const match of client.matches('settlement')) yield hashOf({ ...match, id: undefined });
  for await (const open of client.breaks('settlement', { pending: true })) yield hashOf(open);
  await client.close();
}

export async function compareWithUndisturbed({ db, postgres, folder }, rounds) {
  await db.query('create database undisturbed');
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
  await calm.end();
  return { rowsCompared, rowsThatDiffer: [...balance.values()].filter(Boolean).length };
}
