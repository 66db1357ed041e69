// Whether the web app slows down with a hundred times the open breaks and forty times the history.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { defineConfig, reconcile } from 'daybreak-jobs';
import { runJob } from 'daybreak-jobs/testing';
import { workbench } from 'daybreak-jobs/ui';
import pg from 'pg';
import { figure, median, secondsOf } from './measure.js';

const SIZES = { small: { days: 10, breaks: 1000 }, large: { days: 400, breaks: 100_000 } };
const PAIRS_A_DAY = 500;
const dayOf = (number) => new Date(Date.UTC(2025, 0, 1 + number)).toISOString().slice(0, 10);
const range = (length) => Array.from({ length }, (_, index) => index);
const referenceOf = (prefix, day, row) => `${prefix}-2025-${String(1000 * day + row + 2000).padStart(6, '0')}`;

function configOf(size) {
  const sideOf = (side) => ({ files: `workbench-${size}-${side}-{date}.csv`, currency: 'EUR' });
  return defineConfig({
    name: `workbench-${size}`,
    jobs: { books: reconcile({ ours: sideOf('ours'), theirs: sideOf('theirs') }) },
  });
}

/** Every day leaves the same number of breaks, half on each side. Each of ours has one of theirs with its amount. */
async function build({ folder }, size, databaseUrl) {
  const { days, breaks } = SIZES[size];
  for (const day of range(days)) {
    const line = (reference, row) => `${reference},${1000 * day + row + 1}.25,Payment of customer ${1000 + row}`;
    for (const side of ['ours', 'theirs']) {
      const lines = [
        ...range(PAIRS_A_DAY).map((row) => line(referenceOf('PAID', day, row), row)),
        ...range(breaks / days / 2).map((row) => line(referenceOf(side, day, PAIRS_A_DAY + row), PAIRS_A_DAY + row)),
      ];
      writeFileSync(
        join(folder, `workbench-${size}-${side}-${dayOf(day)}.csv`),
        `reference,amount,text\n${lines.join('\n')}\n`,
      );
    }
  }
  await runJob(configOf(size), 'books', { databaseUrl, root: folder, from: dayOf(0), to: dayOf(days - 1) });
}

/** Each size has a database of its own, so that the small one does not pay for the other's rows. */
async function buildBoth(stack) {
  for (const size of Object.keys(SIZES)) {
    await stack.db.query(`create database workbench_${size}`);
    await build(stack, size, urlOf(size));
  }
}

const urlOf = (size) => process.env.DATABASE_URL.replace(/\w+$/, `workbench_${size}`);

async function serve(size) {
  const [server, usual] = [createServer().listen(0, '127.0.0.1'), process.env.DATABASE_URL];
  await once(server, 'listening');
  const origin = `http://127.0.0.1:${server.address().port}`;
  const db = new pg.Client((process.env.DATABASE_URL = urlOf(size)));
  const app = await workbench(configOf(size), { url: origin, links: [{ id: 'bench', roles: ['preparer'] }] });
  process.env.DATABASE_URL = usual;
  server.on('request', app.handle);
  const [cookie] = (await fetch(app.links[0], { redirect: 'manual' })).headers.get('set-cookie').split(';');
  async function ask(path, body) {
    const headers = { cookie, origin, 'content-type': 'application/json' };
    const response = await fetch(`${origin}/api/jobs/books/${path}`, {
      headers,
      ...(body && { method: 'POST', body: JSON.stringify(body) }),
    });
    const answer = await response.json();
    assert.equal(response.status, 200, answer.error);
    return answer;
  }
  const firstPage = await secondsOf(() => ask('breaks'));
  // As autovacuum would have, over so many days.
  await db
    .connect()
    .then(() => db.query('analyze'))
    .finally(() => db.end());
  const { next } = await ask('breaks');
  return { ask, firstPage, next, close: () => (server.close().closeAllConnections(), app.close()) };
}

const hasItems =
  (count) =>
  ({ items }) =>
    assert.equal(items.length, count);
const breakOf = (side, turn) => referenceOf(side, turn % 10, PAIRS_A_DAY + Math.floor(turn / 10));
const UNTOUCHED = 499;

/** Each is given a number that no other call for that size has had. */
const WITH_A_TARGET = {
  'a page of the queue': ({ ask, next }) => ask(`breaks?after=${next}`).then(hasItems(50)),
  'a page, largest first': ({ ask }) => ask('breaks?order=largest&kind=only_ours').then(hasItems(50)),
  'a search for a reference': ({ ask }, turn) => ask(`search?text=${referenceOf('PAID', 5, turn)}`).then(hasItems(2)),
  'a search for an amount': ({ ask }, turn) => ask(`search?text=${1001 + turn}.25`).then(hasItems(2)),
  'a search for a common word': ({ ask }) => ask('search?text=customer').then(hasItems(20)),
  'a write-off': ({ ask }, turn) =>
    ask('decisions', { action: 'write-off', reason: 'r', rows: [breakOf('ours', turn)] }),
  'a match, and the page after it': async ({ ask }, turn) => {
    await ask('decisions', { action: 'match', reason: 'r', rows: [breakOf('ours', turn), breakOf('theirs', turn)] });
    await ask('breaks').then(hasItems(50));
  },
};

/** These look at every open break. */
const WITHOUT = {
  'the count and sum of the queue': ({ ask }) => ask('stake'),
  'a page under a filter that few pass': ({ ask }) =>
    ask(`breaks?search=${breakOf('theirs', UNTOUCHED)}`).then(hasItems(1)),
  'the candidates for a break': ({ ask }) =>
    ask(`rows/${breakOf('theirs', UNTOUCHED)}/counterparts`).then(({ found }) =>
      assert.equal(found[0].reference, breakOf('ours', UNTOUCHED)),
    ),
  "Today's card": ({ ask }) => ask('overview'),
};

async function measureBoth(rounds) {
  let turn = 0;
  const apps = { small: await serve('small'), large: await serve('large') };
  const figures = [figure('workbench: the first page after a run, the larger', 1000 * apps.large.firstPage, 'ms')];
  for (const [name, work] of Object.entries({ ...WITH_A_TARGET, ...WITHOUT })) {
    const times = { small: [], large: [] };
    for (let round = 0; round <= (name in WITHOUT ? rounds : 4 * rounds); round += 1, turn += 1)
      for (const size of Object.keys(apps)) times[size].push(await secondsOf(() => work(apps[size], turn)));
    const [small, large] = [median(times.small), median(times.large)];
    figures.push(
      figure(`workbench: ${name}`, large / small, '×', name in WITHOUT ? {} : { atMost: 2 }),
      figure(`workbench: ${name}, the larger`, 1000 * large, 'ms'),
    );
  }
  for (const app of Object.values(apps)) await app.close();
  return figures;
}

export default async function benchmark(stack, { rounds }) {
  await buildBoth(stack);
  return measureBoth(rounds);
}
