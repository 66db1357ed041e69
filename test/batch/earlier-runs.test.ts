// A command that has waited for an earlier workflow reports the runs of both.
import { expect, test } from 'vitest';
import { withEarlierRuns } from '../../src/batch/running/earlier-runs.js';
import { openDatabase } from '../../src/db/database.js';
import { createClub } from '../support/members.js';

/** A job whose runs have each set some items aside. */
async function jobThatSetAside(counts) {
  const club = await createClub(9);
  for (const [id, count] of Object.entries(counts)) {
    const process = (row) => (row.id <= count ? Promise.reject(new Error('bad')) : row);
    await club.runBatch({ process, skipLimit: 9 }, { id });
  }
  const db = await openDatabase(club.url, 1);
  club.defer(() => db.$client.end());
  return { db, jobId: await club.value('select id from daybreak.jobs') };
}

test('what each workflow set aside counts, and what other runs did does not', async () => {
  const context = await jobThatSetAside({ sunday: 1, monday: 5, tuesday: 3 });
  const earlier = { runs: ['monday'], skippedInAll: 5, computed: true };
  expect(await withEarlierRuns({ runs: ['tuesday'], skippedInAll: 3, computed: false }, earlier, context)).toEqual({
    runs: ['monday', 'tuesday'],
    skippedInAll: 8,
    computed: true,
  });
});

test('items that the later workflow has resolved do not count', async () => {
  const context = await jobThatSetAside({ monday: 0, tuesday: 0 });
  const earlier = { runs: ['monday', 'tuesday'], skippedInAll: 5, computed: true };
  const result = await withEarlierRuns({ runs: ['tuesday'], skippedInAll: 0, computed: true }, earlier, context);
  expect(result).toEqual({ ...earlier, skippedInAll: 0 });
});

test('a retry that finds nothing left gives the result of the one that it waited for', async () => {
  const earlier = { runs: ['monday'], skippedInAll: 5, computed: true };
  expect(await withEarlierRuns(null, earlier, {})).toEqual(earlier);
});
