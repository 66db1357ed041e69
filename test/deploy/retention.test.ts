import { expect, test } from 'vitest';
import { cleanUp } from '../../src/monitor/clean-up.js';
import { beginNextDay } from '../../src/reconcile/plan/next-day.js';
import { readSides } from '../../src/reconcile/read/read-sides.js';
import { EXECUTION, openEngine, reconcileJob } from '../support/engine.js';
import { createProject } from '../support/project.js';
import { HEADER } from '../support/shop.js';

const FAR_FUTURE = new Date('2100-01-01');

test('published days are deleted only under retain, which keeps what is still open', async () => {
  const project = await createProject();
  const engine = await openEngine(project);
  const days = {
    1: [['OLD,1.00,EUR', 'A,2.00,EUR'], ['A,2.00,EUR']],
    2: [[], []],
    3: [[], []],
    4: [[], ['OLD,1.00,EUR']],
  };
  for (const [day, sides] of Object.entries(days))
    sides.forEach((rows, side) => project.write(`${side}-2026-03-0${day}`, [day, HEADER, ...rows]));
  const { context, run } = await reconcileJob(project, engine, 'job', {
    ours: { files: '0-{date}' },
    theirs: { files: '1-{date}' },
  });
  const { job } = context;
  const stored = () => project.value('select count(*)::int from daybreak.rows');
  for (const day of [1, 2, 3]) await run(`2026-03-0${day}`);

  const { runId } = await beginNextDay(context, { dates: ['2026-03-04'], scheduled: false, execution: EXECUTION });
  await readSides(engine.slice, job, runId);
  await project.sql(`update daybreak.runs set state = 'failed', ended_at = now() where id = ${runId}`);
  await cleanUp(context);
  expect(await stored()).toBe(4);
  await cleanUp(context, FAR_FUTURE);
  expect(await stored()).toBe(3);

  await cleanUp({ ...context, job: { ...job, retain: 86_400_000 } }, FAR_FUTURE);
  expect([await stored(), await project.value('select count(*)::int from daybreak.match_blocks')]).toEqual([1, 0]);
  await expect(run('2026-03-02')).rejects.toThrow(/deleted under `retain`/);
  expect(await run('2026-03-04')).toMatchObject([{ date: '2026-03-04', matched: 1 }]);
});
