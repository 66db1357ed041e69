import { setTimeout as delay } from 'node:timers/promises';
import { SingleBar } from 'cli-progress';
import type { Queryable } from '../db/database.js';
import { unfinishedRuns } from '../engine/runs.js';
import { stepFiguresOf } from '../engine/step-figures.js';
import { grouped } from '../base/wording.js';

const REFRESH_MS = 200;

async function draw(bar: SingleBar, db: Queryable, jobId: number): Promise<void> {
  const run = (await unfinishedRuns(db, jobId)).find(({ state }) => state === 'running');
  const steps = run ? await stepFiguresOf(db, run.id) : [];
  const step = steps.find(({ done, expected }) => !done && expected) ?? steps.find(({ done }) => !done) ?? steps.at(-1);
  if (!run || !step) return;
  const rows = step.expected
    ? `${grouped(step.rows)} of ${grouped(step.expected)} rows`
    : step.rows
      ? `${grouped(step.rows)} rows`
      : '';
  bar.update(step.expected ? step.rows / step.expected : 0, { label: `${run.key} ${step.step}`, rows });
}

/** On a terminal, follows the checkpoints of the job's run, whichever worker moves them. Returns how to stop it. */
export function showProgress(db: Queryable, jobId: number): () => void {
  if (!process.stderr.isTTY) return () => undefined;
  const bar = new SingleBar({
    format: '{bar} {label}  {rows}',
    barsize: 30,
    barCompleteChar: '█',
    barIncompleteChar: '░',
    clearOnComplete: true,
    linewrap: true,
  });
  bar.start(1, 0, { label: 'starting', rows: '' });
  void (async () => {
    while (bar.isActive) {
      // The run itself reports a database that is away.
      await draw(bar, db, jobId).catch(() => undefined);
      await delay(REFRESH_MS);
    }
  })();
  return () => bar.stop();
}
