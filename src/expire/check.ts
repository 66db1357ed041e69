import { getTableColumns, sql } from 'drizzle-orm';
import { type PgColumn, PgDialect } from 'drizzle-orm/pg-core';
import type { Database } from '../db/database.js';
import { createIndexStatement, factsOf, isUniqueKey } from '../db/indexes.js';
import { checked, nameOf, typesOf } from '../db/user-tables.js';
import { Refusal } from '../base/errors.js';
import { hasTimeZone, isDue } from './conditions.js';
import type { ExpireJob } from './definition.js';

export function leavesWhereTrue({ name }: ExpireJob): Refusal {
  return new Refusal(
    'unfit-database',
    `jobs.${name}.set leaves \`where\` true, so the same rows would expire for ever; set a column that \`where\` tests`,
  );
}

/** Refuses a job that does not fit its table, and returns a warning if it lacks its index. */
export async function checkExpireJob(db: Database, job: ExpireJob): Promise<string[]> {
  const setting = `jobs.${job.name}`;
  const [id, deadline] = [nameOf(job.id, db.casing), nameOf(job.deadline, db.casing)];
  const [deadlineType] = await typesOf(db, setting, job.table, [job.deadline, job.id]);
  if (deadlineType !== `timestamp ${hasTimeZone(job.deadline) ? 'with' : 'without'} time zone`) {
    throw new Refusal(
      'unfit-database',
      `${setting}.deadline is declared as ${job.deadline.getSQLType()}, but is a ${deadlineType} in the database; correct the declaration`,
    );
  }
  await checked(setting, db.execute(sql`select from ${job.table} where ${isDue(job)} limit 0`).execute());

  const where = new PgDialect({ casing: db.casing }).sqlToQuery(sql`${job.where}`.inlineParams(), 'indexes').sql;
  const columns: Record<string, PgColumn> = getTableColumns(job.table);
  const namesSet = Object.keys(job.set).flatMap((property) =>
    columns[property] ? nameOf(columns[property], db.casing) : [],
  );
  if (!namesSet.some((name) => name === deadline || where.toLowerCase().includes(name.toLowerCase())))
    throw leavesWhereTrue(job);

  const facts = await factsOf(db, job.table);
  if (!isUniqueKey(facts, [id]) || !facts.notNull.includes(id)) {
    throw new Refusal('unfit-database', `${setting}.id: ${id} must be unique and never null; use the primary key`);
  }
  if (facts.indexes.some((index) => index.columns.slice(0, 2).includes(deadline))) return [];
  const statement = createIndexStatement(job.table, [deadline]).replace(/;$/, () => ` WHERE ${where};`);
  return [`${setting}.deadline has no index, so every look for due rows scans the table; run ${statement}`];
}
