// Whether a decision, an unmatch and a trace cost more as a job's history grows, or faster than what they return.
import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { defineConfig, reconcile } from 'daybreak-jobs';
import { connect } from 'daybreak-jobs/client';
import { runJob } from 'daybreak-jobs/testing';
import { figure, medians, secondsOf } from './measure.js';

const ROWS_A_DAY = 1000;
const dayOf = (number) => new Date(Date.UTC(2025, 0, 1 + number)).toISOString().slice(0, 10);
const range = (length) => Array.from({ length }, (_, index) => index);

export default async function benchmark(stack, { rounds }) {
  const { db, folder } = stack;
  const shapes = { short: [40, 0], long: [400, 0], few: [1, 10_000], many: [1, 100_000] };
  const sideOf = (job, side) => ({ files: `history-${job}-${side}-{date}.csv`, currency: 'EUR' });
  const rules = [{ by: 'reference', tolerance: '0.02' }];
  const jobs = Object.keys(shapes).map((job) => [
    job,
    reconcile({ ours: sideOf(job, 'ours'), theirs: sideOf(job, 'theirs'), rules }),
  ]);
  const clients = {};
  for (const [job, definition] of jobs) {
    const [days, alike] = shapes[job];
    // One row in twenty is a cent off, and so matched by the rule. The last day leaves a hundred breaks.
    for (const day of range(days)) {
      const lines = (side) => [
        ...range(ROWS_A_DAY).map((row) => `R${day}-${row},${side === 'theirs' && row % 20 === 19 ? '9.99' : '10.00'}`),
        ...range(alike).map(() => 'SAME,1.00'),
        ...range(side === 'ours' && day === days - 1 ? 100 : 0).map((row) => `OPEN-${row},1.00`),
      ];
      for (const side of ['ours', 'theirs'])
        writeFileSync(
          join(folder, `history-${job}-${side}-${dayOf(day)}.csv`),
          `reference,amount\n${lines(side).join('\n')}\n`,
        );
    }
    const config = defineConfig({ name: `history-${job}`, jobs: { [job]: definition } });
    await runJob(config, job, {
      databaseUrl: process.env.DATABASE_URL,
      root: folder,
      from: dayOf(0),
      to: dayOf(days - 1),
    });
    clients[job] = await connect(config);
  }
  await db.query('analyze');

  let turn = 0;
  const work = {
    'a write-off': (job) => clients[job].decide(job, 'write-off', { reason: 'r', rows: [`OPEN-${turn++ % 100}`] }),
    'an unmatch on the first day': (job) =>
      clients[job].decide(job, 'unmatch', { reason: 'r', rows: [`R0-${turn++}`] }),
    'a trace': async (job) => assert.equal((await clients[job].trace(`R1-${turn++}`))[0].rows.length, 2),
  };
  const compare = async (name, [small, large], run, atMost) => {
    const times = await medians(
      stack,
      2 * rounds + 1,
      Object.fromEntries([small, large].map((job) => [job, () => secondsOf(() => run(job))])),
    );
    return [
      figure(`history: ${name}`, times[large] / times[small], '×', { atMost }),
      figure(`history: ${name}, the larger`, 1000 * times[large], 'ms'),
    ];
  };
  const figures = [];
  for (const [name, run] of Object.entries(work))
    figures.push(...(await compare(`${name}, 400 days over 40`, ['short', 'long'], run, 1.5)));

  const ids = { few: [], many: [] };
  for (const job of Object.keys(ids))
    for await (const { id, reference } of clients[job].matches(job))
      if (reference === 'SAME' && ids[job].length < 100) ids[job].push(id);
  const unmatchOne = (job) => clients[job].decide(job, 'unmatch', { reason: 'r', rows: [ids[job].pop()] });
  figures.push(
    ...(await compare('an unmatch, ten times the pairs under its reference', ['few', 'many'], unmatchOne, 12)),
  );
  await Promise.all(Object.values(clients).map((client) => client.close()));
  return figures;
}
