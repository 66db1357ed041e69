import { access, constants } from 'node:fs/promises';
import { dirname, resolve } from 'node:path';
import { sql } from 'drizzle-orm';
import type { PgTable } from 'drizzle-orm/pg-core';
import { checkKey } from '../batch/check-key.js';
import { settingOf } from '../batch/context.js';
import type { StepsJob } from '../batch/definition.js';
import type { Job } from '../config/app.js';
import { type Database, only, rowsOf } from '../db/database.js';
import { createIndexStatement, factsOf } from '../db/indexes.js';
import { nameOf, qualifiedName } from '../db/user-tables.js';
import { Refusal } from '../base/errors.js';
import { checkExpireJob } from '../expire/check.js';
import { type ReconcileJob, SIDES } from '../reconcile/definition.js';
import { tableQuery } from '../reconcile/read/table-query.js';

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

async function requireRightToUpdate(db: Database, table: PgTable): Promise<void> {
  const { may, user } = only(
    await rowsOf<{ may: boolean; user: string }>(
      db,
      sql`select has_any_column_privilege(${qualifiedName(table)}, 'UPDATE') as may, quote_ident(current_user) as user`,
    ),
  );
  if (!may)
    throw new Refusal(
      'unfit-database',
      `${user} may not change the table; run GRANT UPDATE ON ${qualifiedName(table)} TO ${user};`,
    );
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
    const at = nameOf(side.at, db.casing);
    if ((await factsOf(db, side.table)).indexes.some(({ columns }) => columns[0] === at)) continue;
    warnings.push(
      `${setting}.at has no index, so each day scans the table; run ${createIndexStatement(side.table, [at])}`,
    );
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
  if (job.kind !== 'expire') return checkStepsJob(db, job);
  const warnings = await checkExpireJob(db, job);
  await requireRightToUpdate(db, job.table);
  return warnings;
}
