// The person who is called when a run fails or is refused, and who runs it again.
import { setTimeout as delay } from 'node:timers/promises';

const LOOK_EVERY_MS = 1000;

/** The only call that is expected is for a run whose plan a deploy has changed. */
async function takeCall(stage, job, { key, state, error }) {
  if (state === 'refused' && job === 'statements' && key === stage.changedPlan?.key) return stage.changedPlan.remedy();
  stage.runsThatFailed += 1;
  console.error(`  ${job} ${key} ${state}: ${error}`);
}

/** Returns a function that ends the operator's watch. */
export function startOperator(stage) {
  const seen = new Set();
  let isOver = false;
  async function look() {
    for (const job of ['bonus', 'settlement', 'statements', 'letters', 'billing', 'fees', ...stage.release.addedJobs]) {
      for (const run of (await stage.runsOf(job)).filter(({ state }) => ['failed', 'refused'].includes(state))) {
        const call = `${job} ${run.key} ${run.endedAt}`;
        if (!seen.has(call)) await takeCall(stage, job, run);
        seen.add(call);
        // This is done at every look, as a start does nothing while the workflow that failed is still closing.
        await stage.client.start(job, job === 'settlement' ? { date: run.key } : { id: run.key }).catch(() => {});
      }
    }
  }
  const watching = (async () => {
    for (; !isOver; await delay(LOOK_EVERY_MS)) await look();
    await look();
  })();
  return () => ((isOver = true), watching);
}
