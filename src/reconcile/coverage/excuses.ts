// A person's word, on the record, that a source or an account owes no statement for some days, or has ended.
import { and, eq, sql } from 'drizzle-orm';
import { z } from 'zod';
import { Refusal } from '../../base/errors.js';
import { data, listOf, message } from '../../base/message.js';
import { validate } from '../../base/validate.js';
import { type CalendarDate, calendarDate } from '../../calendar/dates.js';
import type { Queryable } from '../../db/database.js';
import { decisions } from '../../db/schema/decisions.js';
import { accountNumber, MOST_ACCOUNTS_NAMED } from '../../statements/accounts.js';
import type { ReconcileContext } from '../context.js';
import { recordDecision, undoneBy } from '../decisions/current.js';
import { type Actor, decisionText, signatureOf } from '../decisions/signature.js';
import { closedThrough, publishedDays } from '../published.js';
import { firstOpenDay } from '../decisions/restate-day.js';

export const excuseInput = z
  .strictObject({
    /** An account's number, or the `name` of a source. */
    account: z.string().trim().min(1).transform(accountNumber),
    from: calendarDate,
    /** Without it the account has ended, until a statement of it comes again. */
    to: calendarDate.optional(),
    reason: decisionText,
    by: decisionText.optional(),
  })
  .refine(({ from, to }) => !to || from <= to, '`from` is after `to`');

export type ExcuseInput = z.input<typeof excuseInput>;

/** Days for which no statement is due. Without an end, they last until the next one. */
export interface Excuse {
  from: CalendarDate;
  to?: CalendarDate;
}

export interface Excused extends Excuse {
  id: number;
  account: string;
}

/** A decision's `value` is `ACCOUNT FROM` or `ACCOUNT FROM TO`. An account's number has no spaces. */
export async function excusesOf(db: Queryable, jobId: number): Promise<Excused[]> {
  const found = await db
    .select({ id: decisions.id, value: decisions.value })
    .from(decisions)
    .where(
      and(eq(decisions.jobId, jobId), eq(decisions.action, 'excuse'), sql`${decisions.id} not in (${undoneBy(jobId)})`),
    );
  return found.map(({ id, value }) => {
    const [account = '', from = '', to] = value?.split(' ') ?? [];
    return { id, account, from, to };
  });
}

/** `known` are the job's sources, and the accounts that it has seen or that its config names. */
export async function recordExcuse(
  { db, job, jobId }: ReconcileContext,
  actor: Actor,
  given: ExcuseInput,
  known: string[],
): Promise<Excused> {
  const { account, from, to, by, reason } = validate(excuseInput, given, 'excuse', 'bad-decision');
  const newest = (await publishedDays(db, jobId)).at(-1)?.date ?? from;
  if (!known.includes(account)) {
    const others = listOf(known.slice(0, MOST_ACCOUNTS_NAMED).map((one) => data(one)));
    throw new Refusal(
      'bad-decision',
      message`${job.name} has no source or account ${data(account)}; it has ${known.length ? others : 'none'}`,
    );
  }
  const effective = firstOpenDay(newest, await closedThrough(db, jobId));
  const value = [account, from, to].filter(Boolean).join(' ');
  const values = {
    ...signatureOf(actor, by),
    reason,
    jobId,
    action: 'excuse' as const,
    value,
    afterDay: newest,
    effective,
    rows: [],
  };
  const { id } = await recordDecision(db, values);
  return { id, account, from, to };
}
