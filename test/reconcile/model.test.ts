// Days, late, overlapping, corrected and withdrawn files, edited and moved rows, decisions, closing and `retain`, in
// random order. MODEL_OPERATIONS=10000 plays a long series.
import { test } from 'vitest';
import { openEngine } from '../support/engine.js';
import { Episode } from '../support/model.js';
import { createProject } from '../support/project.js';

const OPERATIONS_IN_AN_EPISODE = 40;
const FIRST_SEED = Number(process.env.MODEL_SEED ?? 1);
const episodes = Math.ceil(Number(process.env.MODEL_OPERATIONS ?? 120) / OPERATIONS_IN_AN_EPISODE);

test.each(Array.from({ length: episodes }, (_, index) => FIRST_SEED + index))(
  'money is conserved, nothing is allocated twice, and the order of arrival does not matter (seed %i)',
  async (seed) => {
    const project = await createProject();
    await new Episode(project, await openEngine(project), seed, seed % 3 === 0).play(OPERATIONS_IN_AN_EPISODE);
  },
  120_000,
);
