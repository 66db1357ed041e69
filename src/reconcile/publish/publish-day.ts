import { planForManyRows } from '../../db/many-rows.js';
import { type Slice, workThrough } from '../../engine/chunks.js';
import { Superseded } from '../../engine/fence.js';
import { finishRun, getRun } from '../../engine/runs.js';
import { changesBetween, countBreaksOnlyIn } from './changes.js';
import { checkContinuity } from './continuity.js';
import { loadDay } from '../day.js';
import type { ReconcileJob } from '../definition.js';
import { proveBalanced } from './prove.js';
import { publishedDays } from '../published.js';
import { assertUnchanged } from '../read/store-file.js';
import { summarise } from './summarise.js';
import type { DaySummary } from '../summary.js';

/** Proves the day and makes it visible, in one commit. */
export async function publishDay(slice: Slice, job: ReconcileJob, runId: number): Promise<DaySummary> {
  await workThrough(slice, { runId, step: 'publish', part: 0 }, async (tx) => {
    await planForManyRows(tx);
    const day = await loadDay(tx, runId);
    const published = await publishedDays(tx, day.run.jobId);
    if ((published.findLast(({ date }) => date < day.date)?.runId ?? null) !== day.openingRunId) throw new Superseded();
    await proveBalanced(tx, day);
    await checkContinuity(tx, job, day);

    const summary = await summarise(tx, job, day);
    const replaced = published.find(({ date }) => date === day.date);
    const changes = replaced ? await changesBetween(tx, await loadDay(tx, replaced.runId), day, summary) : null;
    for (const source of [...day.sources, ...day.corrections]) {
      const { file } = source;
      if (file && source.runId === runId) await assertUnchanged(job.root, { ...source, file });
    }
    const newBreaks = changes?.breaksOpened ?? (await countBreaksOnlyIn(tx, runId, day.openingRunId));
    await finishRun(tx, runId, { ...summary, newBreaks, changes });
    return { position: null, done: true, rows: 0 };
  });
  return (await getRun(slice.db, runId)).result as DaySummary;
}
