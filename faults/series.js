// Which faults come, in what order. It depends only on the seed.
import fc from 'fast-check';
import { CRASHES } from './crashes.js';
import { DEPLOYS } from './deploys.js';
import { HANGS } from './hangs.js';

export const FAULTS = { ...CRASHES, ...DEPLOYS, ...HANGS };

/** How many of each are in the first 20, which has every kind, and in each 60 after, where the slow kinds are rarer. */
const SHARES = {
  SIGKILL: [2, 4],
  SIGSTOP: [2, 10],
  'cut off from Temporal': [1, 2],
  SIGTERM: [3, 13],
  'PostgreSQL crash': [2, 8],
  'cut connections': [2, 12],
  'Temporal restart': [1, 2],
  'Temporal emptied': [1, 1],
  'changed cron': [1, 1],
  'changed zone': [1, 1],
  'renamed step': [1, 1],
  'changed export': [1, 1],
  rollout: [1, 1],
  'hung hook': [1, 3],
};

/** Each fault has its name, the number of the worker that it strikes, a number below 1, and the pause before it. */
export function drawSeries({ count, seed, only }) {
  if (only && !(only in FAULTS)) throw new Error(`--only takes one of: ${Object.keys(FAULTS).join(', ')}`);
  const draw = (arbitrary, numRuns) => fc.sample(arbitrary, { seed, numRuns, unbiased: true });
  const names = [0, 1].flatMap((column) => {
    const deck = Object.entries(SHARES).flatMap(([name, shares]) => Array(shares[column]).fill(name));
    return draw(
      fc.shuffledSubarray(deck, { minLength: deck.length }),
      column ? Math.ceil(count / deck.length) : 1,
    ).flat();
  });
  const details = fc.record({
    worker: fc.nat(2),
    chance: fc.nat(999).map((number) => number / 1000),
    gapMs: fc.integer({ min: 200, max: 2500 }),
  });
  return draw(details, count).map((detail, index) => ({ name: only ?? names[index], ...detail }));
}
