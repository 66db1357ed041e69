import { getTableName, is, SQL } from 'drizzle-orm';
import { PgColumn, PgTable } from 'drizzle-orm/pg-core';
import { z } from 'zod';
import { businessCalendar } from '../calendar/business-days.js';
import { duration } from '../calendar/duration.js';
import { timeZone, timing } from '../calendar/schedule.js';
import { scopedByPolicy } from '../db/row-security.js';
import { DIFFERENCE_KINDS } from '../db/schema/books.js';
import type { Side } from '../db/schema/deliveries.js';
import { column, table } from '../db/user-tables.js';
import { waitForWritersSetting } from '../engine/open-writers.js';
import { currencyCode, rejectLimit } from '../statements/options.js';
import { approval, ledger, openingBalance } from './books/settings.js';
import { clock, type StatementSource, statementSource } from './source-settings.js';

const MOST_SOURCES = 100;
const INTEGER_TYPE = /^(?:smallint|integer|bigint|(?:small|big)?serial)$/;

const tolerance = z
  .string("must be text such as '0.02' or '0.5%'")
  .regex(/^\d+(?:\.\d+)?%?$/, "must be such as '0.02' or '0.5%'")
  .optional();

const rule = z.discriminatedUnion(
  'by',
  [
    z.strictObject({
      by: z.enum(['reference', 'reference-in-text', 'group', 'remittance']),
      tolerance,
      as: z.enum(DIFFERENCE_KINDS).optional(),
    }),
    z.strictObject({ by: z.literal('party') }),
    z.strictObject({ by: z.literal('amount-and-date'), within: z.int().min(0).max(60).optional() }),
  ],
  "must be 'reference', 'reference-in-text', 'group', 'remittance', 'party' or 'amount-and-date'",
);

export type Rule = z.output<typeof rule>;

const condition = z.custom<SQL>((value) => is(value, SQL), 'must be a Drizzle condition');

const tableSide = z
  .strictObject({
    table,
    id: column,
    reference: column,
    amount: column,
    /** A column, or the one currency of the whole table. */
    currency: z.union([column, currencyCode], "must be a column, or a currency code such as 'EUR'"),
    /** Decides which business day a row belongs to. */
    at: column,
    /** The zone of an `at` that is a timestamp without one. The default is UTC, if that is also the database's. */
    columnTimeZone: timeZone.optional(),
    /** The side is meant to be only the rows that row-level security lets the job's role see. */
    scopedByPolicy,
    /** Whether `amount` counts cents and their like. An object gives the digits of currencies that differ from ISO. */
    minorUnits: z.union([z.boolean(), z.record(currencyCode, z.int().min(0).max(30))]).optional(),
    rejectLimit,
    /** Rows that settle together, as one line, share a value here. */
    group: column.optional(),
    /** The rows that should settle. Money that comes for another is named as being for a cancelled payment. */
    where: condition.optional(),
    /** The bank or processor account that a row should settle in. */
    account: column.optional(),
    /** Who pays, or is paid. */
    party: column.optional(),
    /** Such as `charge` or `refund`. */
    kind: column.optional(),
    /** The rows from before the first day that were still open. They are copied once. */
    opening: condition.optional(),
    openingBalance,
    ...clock,
  })
  .superRefine((side, context) => {
    const refuse = (setting: string, message: string): void =>
      context.addIssue({ code: 'custom', path: [setting], message });
    for (const [setting, value] of Object.entries(side)) {
      if (is(value, PgColumn) && is(side.table, PgTable) && value.table !== side.table) {
        refuse(setting, `must be a column of ${getTableName(side.table)}`);
      }
    }
    if (INTEGER_TYPE.test(side.amount.getSQLType()) && side.minorUnits === undefined) {
      refuse(
        'minorUnits',
        `must be true or false, to say whether 1050 in the integer column ${side.amount.name} means 10.50`,
      );
    }
  });

const side = z.union(
  [tableSide, statementSource, z.array(statementSource).min(1).max(MOST_SOURCES)],
  'must name a `table`, `files` or `fetch`, or be a list of sources',
);

export const reconcileOptions = z.strictObject({
  schedule: timing.optional(),
  timeZone: timeZone.optional(),
  ours: side,
  theirs: side,
  /** Strongest first. */
  rules: z
    .array(rule)
    .min(1)
    .max(20)
    .default([{ by: 'reference' }]),
  calendar: businessCalendar.prefault({}),
  /** Days in which edited rows, second settlements and stronger evidence are noticed. */
  lookBack: z.int().min(0).max(366).default(7),
  /** Business days that a row may be in transit before it is a break. */
  settlesWithin: z.int().min(0).max(366).default(0),
  /** How long to wait for transactions that were open at a day's end. */
  waitForWriters: waitForWritersSetting,
  /** How long a scheduled run waits for a missing file. */
  waitForFiles: duration.pipe(z.number().max(86_400_000, 'must be at most 24h')).prefault('6h'),
  approval,
  ledger,
});

export type ReconcileOptions = z.input<typeof reconcileOptions>;
export type TableSide = z.output<typeof tableSide>;

export interface ReconcileJob extends Omit<z.output<typeof reconcileOptions>, Side> {
  kind: 'reconcile';
  app: string;
  name: string;
  timeZone: string;
  /** The folder that file patterns start from. */
  root: string;
  ours: TableSide | StatementSource[];
  theirs: TableSide | StatementSource[];
}

export const SIDES = ['ours', 'theirs'] as const;

export function tableOf(job: ReconcileJob, side: Side): TableSide | undefined {
  const given = job[side];
  return 'table' in given ? given : undefined;
}

/** The sources of both sides, or of one. A table is none. */
export function statementSources(job: ReconcileJob, side?: Side): StatementSource[] {
  return (side ? [job[side]] : [job.ours, job.theirs]).flatMap((given) => ('table' in given ? [] : given));
}

/** When the days of a side end. Each of its sources may have its own clock. */
export function clocksOf(job: ReconcileJob, side: Side): { timeZone: string; cutOff?: string }[] {
  return [job[side]].flat().map(({ timeZone = job.timeZone, cutOff }) => ({ timeZone, cutOff }));
}
