// The app's tables, and what it puts in them.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { DateTime } from 'luxon';

export const MEMBERS = 6000;
export const ACCOUNTS = 120;
const PAYMENTS_A_DAY = 3000;

export const dateOf = (round) => DateTime.utc(2020, 1, 1).plus({ days: round }).toISODate();

export async function createTables(db) {
  await db.query(`
    create table members (id integer primary key, points integer not null default 0);
    insert into members select generate_series(1, ${MEMBERS});
    create table coupons (id integer primary key, state text not null, due timestamptz not null, refunds integer not null default 0);
    create index on coupons (due) where state = 'active';
    create table payments (id integer primary key, reference text not null, amount numeric not null, at timestamptz not null);
    create index on payments (at);
    create table accounts (id integer primary key, name text not null, tier text not null);
    insert into accounts select n, 'name' || n, 'tier' || n from generate_series(1, ${ACCOUNTS}) as n;
    create table orders (id serial primary key, at timestamptz not null default now());
    create index on orders (at, id);
    create table handled (work text not null, run text not null, item integer not null);
    create index on handled (work, run)`);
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

/** The order is dated now, and nobody sees it until it commits. Several statements in one query are one transaction. */
export function takeOrder(db, commitAfterSeconds = 0) {
  return db.query(`insert into orders default values; select pg_sleep(${commitAfterSeconds})`);
}
