import { expect, test } from 'vitest';
import { withEarlierRuns } from '../../src/batch/running/earlier-runs.js';

const caughtUp = { runs: ['monday', 'tuesday'], skippedInAll: 5, computed: true };

test('items that a joined workflow set aside while catching up still count', () => {
  expect(withEarlierRuns({ runs: ['tuesday'], skippedInAll: 0, computed: false }, caughtUp)).toEqual(caughtUp);
});

test('items that a second retry has resolved do not count', () => {
  expect(withEarlierRuns({ ...caughtUp, skippedInAll: 0 }, caughtUp).skippedInAll).toBe(0);
});

test('a retry that finds nothing left gives the result of the one that it waited for', () => {
  expect(withEarlierRuns(null, caughtUp)).toEqual(caughtUp);
});
