// The fault in which the job's own code never returns. It goes on through the next faults.
import { rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { runOnce } from './app.js';
import { HANGS_AT } from './daybreak.config.js';
import { until } from './until.js';

/** The settings of the jobs that hang. The default timeout would outlast the whole run. */
export const SHORT_LIMITS = { timeout: '3s' };

/** The ids of the items that are set aside. */
function idsSetAside(stage, job, options) {
  return until(`the items that ${job} set aside`, async () => {
    const ids = [];
    for await (const { item } of stage.client.setAside(job, options)) ids.push(Number(/-?\d+/.exec(item)[0]));
    return ids;
  });
}

async function hangLetters(stage, id) {
  await runOnce(stage, 'letters', { id });
  const ids = await idsSetAside(stage, 'letters', { id });
  for (const [hook, letter] of Object.entries(HANGS_AT))
    if (!ids.includes(letter)) stage.problem(`letters ${id} did not set aside the item whose ${hook} hung`);
}

async function hangCoupon(stage, id) {
  await stage.rows(`insert into coupons values ($1, 'active', now()) on conflict do nothing`, [id]);
  await until('the hung coupon to be set aside', async () => (await idsSetAside(stage, 'coupons')).includes(id));
}

/** When all are set aside the hooks are mended. The letters are then retried by hand; expiry must retry by itself. */
async function hangAndMend(stage, number) {
  const [id, marker] = [String(number), join(stage.folder, `hang-${number}`)];
  writeFileSync(marker, '');
  await Promise.all([hangLetters(stage, id), hangCoupon(stage, -number)]);
  rmSync(marker);
  await until(`a retry of letters ${id}`, async () => {
    const result = await stage.client.retry('letters', { id });
    return !result?.skipped;
  });
}

export const HANGS = {
  'hung hook': async (stage) => void stage.background.push(hangAndMend(stage, ++stage.hangs)),
};
