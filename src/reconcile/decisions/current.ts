// A decision is never changed. A later `redate` entry gives it another day, and the latest such entry counts.
import { and, asc, desc, eq, getTableColumns, gt, inArray, lte, type SQL, sql } from 'drizzle-orm';
import { QueryBuilder } from 'drizzle-orm/pg-core';
import type { CalendarDate } from '../../calendar/dates.js';
import { only, type Queryable, rowsOf } from '../../db/database.js';
import { decisions, NAMES_DECIDED_ON, ROW_ACTIONS } from '../../db/schema/decisions.js';
import type { Day } from '../day.js';
import type { Signature } from './signature.js';

export type Decision = typeof decisions.$inferSelect;

const redated = new QueryBuilder()
  .selectDistinctOn([decisions.value], {
    value: decisions.value,
    afterDay: decisions.afterDay,
    effective: decisions.effective,
  })
  .from(decisions)
  .where(eq(decisions.action, 'redate'))
  .orderBy(decisions.value, desc(decisions.id))
  .as('redated');

/** The columns of `decisions`, with the days that count now. */
export const currentDecisions = new QueryBuilder()
  .select({
    ...getTableColumns(decisions),
    afterDay: sql<CalendarDate>`coalesce(${redated.afterDay}, ${decisions.afterDay})`.as('after_day'),
    effective: sql<CalendarDate>`coalesce(${redated.effective}, ${decisions.effective})`.as('effective'),
  })
  .from(decisions)
  .leftJoin(redated, eq(redated.value, sql`${decisions.id}::text`))
  .as('current_decisions');

/** In the order in which they were made. `which` tests the columns of `currentDecisions`. */
export function decisionsOf(db: Queryable, jobId: number, which?: SQL): Promise<Decision[]> {
  return db
    .select()
    .from(currentDecisions)
    .where(and(eq(currentDecisions.jobId, jobId), which))
    .orderBy(asc(currentDecisions.id));
}

/** Tests for a decision on a row with one of an array of ids or references. */
export function namesOneOf(names: SQL): SQL {
  return sql`${currentDecisions.id} = any(array(select id from ${decisions} where ${NAMES_DECIDED_ON} ?| ${names}))`;
}

export function decisionsNaming(db: Queryable, jobId: number, names: string[]): Promise<Decision[]> {
  return decisionsOf(db, jobId, namesOneOf(sql`${sql.param(names)}::text[]`));
}

/** Selects the ids of a job's decisions that have been undone, by a date if one is given. */
export function undoneBy(jobId: number, date?: CalendarDate): SQL {
  return sql`select value::integer as id from ${decisions} where job_id = ${jobId} and action = 'undo' ${sql`and effective <= ${date}`.if(date)}`;
}

export async function undoneDecisions(db: Queryable, jobId: number): Promise<Set<number>> {
  return new Set((await rowsOf<{ id: number }>(db, undoneBy(jobId))).map(({ id }) => id));
}

export type NewDecision = typeof decisions.$inferInsert & Signature;

export async function recordDecision(db: Queryable, decision: NewDecision): Promise<Decision> {
  return only(await db.insert(decisions).values(decision).returning());
}

/** The decisions on rows that a day makes: its own, and any that wait for a date since the published day before it. */
export function decisionsOfDay(db: Queryable, day: Day): Promise<Decision[]> {
  const { action, afterDay } = currentDecisions;
  const before = day.chain.at(-2)?.date;
  return decisionsOf(
    db,
    day.run.jobId,
    and(inArray(action, ROW_ACTIONS), lte(afterDay, day.date), before ? gt(afterDay, before) : undefined),
  );
}
