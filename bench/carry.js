// What a day stores when it does nothing but carry the breaks of the day before.
import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { defineConfig, reconcile } from 'daybreak-jobs';
import { runJob } from 'daybreak-jobs/testing';
import { figure, secondsOf } from './measure.js';

const BREAKS = 200_000;
const [FIRST, SECOND] = ['2026-03-02', '2026-03-03'];

export default async function benchmark({ db, folder }) {
  const sideOf = (side) => ({ files: `carry-${side}-{date}.csv`, currency: 'EUR' });
  const rules = [{ by: 'reference', tolerance: '0.02' }, { by: 'reference-in-text' }];
  const config = defineConfig({
    name: 'carry',
    jobs: { carry: reconcile({ ours: sideOf('ours'), theirs: sideOf('theirs'), rules }) },
  });
  // Half differ in amount, so that a rule has something to say of them, and half have no counterpart.
  const lines = { ours: [BREAKS, '10.00'], theirs: [BREAKS / 2, '11.00'] };
  for (const [side, [length, amount]] of Object.entries(lines)) {
    const rows = Array.from({ length }, (_, number) => `R${number},${amount}\n`);
    writeFileSync(join(folder, `carry-${side}-${FIRST}.csv`), `reference,amount\n${rows.join('')}`);
    writeFileSync(join(folder, `carry-${side}-${SECOND}.csv`), 'reference,amount\n');
  }
  const run = async (date) => {
    const { breaks } = await runJob(config, 'carry', { databaseUrl: process.env.DATABASE_URL, root: folder, date });
    assert.equal(breaks.only_ours + breaks.amount_differs, BREAKS);
  };
  const size = `select sum(pg_total_relation_size(oid)) as bytes from pg_class where relnamespace = 'daybreak'::regnamespace and relkind = 'r'`;

  const first = await secondsOf(() => run(FIRST));
  // Otherwise the second day could hide what it stores in the first day's dead space, or be charged for autovacuum's maps.
  await db.query('vacuum full');
  await db.query('vacuum analyze');
  const before = (await db.query(size)).rows[0].bytes;
  const second = await secondsOf(() => run(SECOND));
  const after = (await db.query(size)).rows[0].bytes;
  return [
    figure('carry: stored by a day that carries 200,000 breaks', (after - before) / 1e6, 'MB', { atMost: 1 }),
    figure('carry: its time over the day that opened them', second / first, '×'),
    figure('carry: its time', second, 's'),
  ];
}
