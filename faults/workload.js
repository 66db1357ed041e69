import { createHash } from 'node:crypto';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { runJob } from 'daybreak-jobs/testing';
import { addDays } from '../dist/calendar/dates.js';
import { resolveApp } from '../dist/config/app.js';
import { listBreaks, listMatches } from '../dist/service/results.js';
import { openSession } from '../dist/runtime/session.js';
import { configIn } from './daybreak.config.js';

export const MEMBERS = 6000;
const PAYMENTS_A_DAY = 3000;

export const dateOf = (round) => addDays('2020-01-01', round);

export async function createTables(db) {
  await db.query(`
    create table members (id integer primary key, points integer not null default 0);
    insert into members select generate_series(1, ${MEMBERS});
    create table coupons (id integer primary key, state text not null, due timestamptz not null, refunds integer not null default 0);
    create index on coupons (due) where state = 'active';
    create table payments (id integer primary key, reference text not null, amount numeric not null, at timestamptz not null);
    create index on payments (at)`);
}

/** Few enough for a workflow each in most rounds, and a mass in every fourth. Safe to repeat. */
export function issueCoupons(db, round, spreadMs) {
  return db.query(`insert into coupons select ${round} * 10000 + n, 'active', now() + random() * ${spreadMs} * interval '1 millisecond'
    from generate_series(1, ${round % 4 ? 3 : 2000}) as n on conflict do nothing`);
}

export function takePayments(db, round) {
  return db.query(`insert into payments select n, 'P' || n, (100 + n % 900) / 100.0, '${dateOf(round)} 12:00Z'
    from generate_series(${round * PAYMENTS_A_DAY}, ${(round + 1) * PAYMENTS_A_DAY - 1}) as n on conflict do nothing`);
}

/** Each day's file settles part of the day before, and has missing, doubled and wrong lines. */
export function saveSettlement(folder, round) {
  const lines = ['reference,amount,currency'];
  for (let n = Math.max(0, round * PAYMENTS_A_DAY - 500); n < (round + 1) * PAYMENTS_A_DAY - 500; n++) {
    const cents = String(100 + (n % 900) + Number(n % 401 === 0));
    const line = `P${n},${cents.slice(0, -2)}.${cents.slice(-2)},EUR`;
    lines.push(...Array(n % 307 === 0 ? 0 : n % 503 === 0 ? 2 : 1).fill(line));
  }
  writeFileSync(join(folder, `${dateOf(round)}.csv`), lines.join('\n'));
}

/** As many rounds of each job, on another database, with no fault. */
export async function runUndisturbed(db, databaseUrl, folder, rounds) {
  const run = (job, options) => runJob(configIn(folder), job, { databaseUrl, ...options });
  await createTables(db);
  for (let round = 0; round < rounds.bonus; round++) await run('bonus', { id: String(round) });
  for (let round = 0; round < rounds.coupons; round++) await issueCoupons(db, round, 0);
  await run('coupons');
  for (let round = 0; round < rounds.settlement; round++) await takePayments(db, round);
  await run('settlement', { from: dateOf(0), to: dateOf(rounds.settlement - 1) });
}

/** Every row of every result, each as a short hash. */
export async function* resultsIn(db, databaseUrl, folder) {
  const hashOf = (row) => createHash('md5').update(JSON.stringify(row)).digest('base64');
  for (const table of ['id, points from members', 'id, state, refunds from coupons'])
    yield* (await db.query(`select ${table}`)).rows.map(hashOf);
  const session = await openSession(resolveApp(configIn(folder), folder, 'faults'), {
    databaseUrl: async () => databaseUrl,
  });
  for await (const match of listMatches(session, 'settlement')) yield hashOf(match);
  for await (const open of listBreaks(session, 'settlement', { pending: true })) yield hashOf(open);
  await session.close();
}

function effectsIn(folder) {
  const lines = readFileSync(join(folder, 'effects'), 'utf8').trim().split('\n');
  return lines.map((line) => line.split(' by '));
}

/** The process that is working on the batch. */
export const latestSender = (folder) => Number(effectsIn(folder).at(-1)[1]);

/** An effect may be repeated, but only with the same key, and none may be missing. */
export function checkEffects(folder, rounds) {
  const lines = effectsIn(folder).map(([effect]) => effect);
  const distinct = new Set(lines).size;
  return { effectsWrong: Math.abs(distinct - rounds * MEMBERS), effectsRepeated: lines.length - distinct };
}
