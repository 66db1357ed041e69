import { access, constants } from 'node:fs/promises';
import { dirname, resolve } from 'node:path';
import { checkKey } from '../batch/check-key.js';
import { settingOf } from '../batch/context.js';
import type { StepsJob } from '../batch/definition.js';
import type { Job } from '../config/app.js';
import type { Database } from '../db/database.js';
import { Refusal } from '../base/errors.js';
import { checkExpireJob } from '../expire/check.js';
import { type ReconcileJob, SIDES } from '../reconcile/definition.js';
import { indexWarnings, tableQuery } from '../reconcile/read/table-query.js';

/** Checks the part of a path that comes before any date or wildcard. */
async function checkFolder(root: string, pattern: string, setting: string, use: 'read' | 'write'): Promise<void> {
  let folder = dirname(resolve(root, `${pattern.replace(/[{*?[(].*/s, '')}x`));
  const exists = (path: string): Promise<boolean> =>
    access(path).then(
      () => true,
      () => false,
    );
  // An export makes its own folder.
  while (use === 'write' && !(await exists(folder))) folder = dirname(folder);
  await access(folder, (use === 'read' ? constants.R_OK : constants.W_OK) | constants.X_OK).catch(() => {
    throw new Refusal(
      'unfit-database',
      `${setting}: ${folder} is missing, or this user may not ${use} it; create or mount it on every worker`,
    );
  });
}

async function checkReconcileJob(db: Database, job: ReconcileJob): Promise<string[]> {
  const warnings: string[] = [];
  for (const name of SIDES) {
    const [side, setting] = [job[name], `jobs.${job.name}.${name}`];
    if ('files' in side) {
      await checkFolder(job.root, side.files, setting, 'read');
      continue;
    }
    await tableQuery(db, setting, side, job.timeZone);
    warnings.push(...(await indexWarnings(db, setting, side)));
  }
  return warnings;
}

async function checkStepsJob(db: Database, job: StepsJob): Promise<string[]> {
  const warnings: string[] = [];
  for (const step of job.steps.filter((one) => one.kind === 'batch')) {
    const { read, export: output } = step;
    const setting = settingOf({ job, step });
    if ('table' in read) warnings.push(...(await checkKey(db, `${setting}.read`, read, db.casing)));
    else if (typeof read.file === 'string') await checkFolder(job.root, read.file, `${setting}.read`, 'read');
    if (typeof output?.file === 'string') await checkFolder(job.root, output.file, `${setting}.export`, 'write');
  }
  return warnings;
}

/** Checks a job's tables and folders. Returns warnings, and throws a failure. */
export async function checkJob(db: Database, job: Job): Promise<string[]> {
  if (job.kind === 'reconcile') return checkReconcileJob(db, job);
  return job.kind === 'expire' ? checkExpireJob(db, job) : checkStepsJob(db, job);
}
