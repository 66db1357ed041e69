import { getTableColumns, type InferSelectModel, is, SQL } from 'drizzle-orm';
import type { PgColumn, PgTable, PgUpdateSetSource } from 'drizzle-orm/pg-core';
import { z } from 'zod';
import { timeZone, timing } from '../calendar/schedule.js';
import { scopedByPolicy } from '../db/row-security.js';
import type { Transaction } from '../db/transaction.js';
import { column, table } from '../db/user-tables.js';
import { effectConcurrency, type EffectContext } from '../engine/effects.js';
import { timeoutSetting } from '../engine/timeout.js';
import { aFunction } from '../base/validate.js';

export interface ExpireOptions<Table extends PgTable = PgTable> {
  table: Table;
  /** A unique column. It names the row's workflow. */
  id: PgColumn;
  /** A timestamp column. A row where it is null never expires. */
  deadline: PgColumn;
  /** The zone of a `deadline` that is a timestamp without one. The default is UTC, if that is also the database's. */
  columnTimeZone?: string;
  /** The job is meant to expire only the rows that row-level security lets its role see. */
  scopedByPolicy?: boolean;
  /** True of rows that can still expire. */
  where: SQL | undefined;
  /** What expiring does. It must make `where` false. */
  set: PgUpdateSetSource<Table>;
  /** Gets the rows just expired, in the same transaction, so its writes happen once for each. */
  onExpired?: (rows: InferSelectModel<Table>[], context: { tx: Transaction; signal: AbortSignal }) => unknown;
  /** Reaches outside the database: at least once for each expired row, and only after the commit. */
  effect?: (row: InferSelectModel<Table>, context: EffectContext) => unknown;
  effectConcurrency?: number;
  /** For one call of `onExpired` or `effect`. The default is `'30s'`. */
  timeout?: string;
  /** Expire only at these times, instead of at each deadline. */
  schedule?: z.input<typeof timing>;
  timeZone?: string;
}

export const expireOptions = z
  .strictObject({
    table,
    id: column,
    deadline: column.refine((one) => one.getSQLType().startsWith('timestamp'), 'must be a timestamp column'),
    columnTimeZone: timeZone.optional(),
    scopedByPolicy,
    where: z.custom<SQL>((value) => is(value, SQL), 'must be a Drizzle condition'),
    set: z
      .record(z.string(), z.unknown())
      .refine((set) => Object.values(set).some((value) => value !== undefined), 'must set a column'),
    onExpired: aFunction<Required<ExpireOptions>['onExpired']>().optional(),
    effect: aFunction<Required<ExpireOptions>['effect']>().optional(),
    effectConcurrency,
    timeout: timeoutSetting.prefault('30s'),
    schedule: timing.optional(),
    timeZone: timeZone.optional(),
  })
  .superRefine((options, context) => {
    const refuse = (path: string[]): void =>
      context.addIssue({ code: 'custom', path, message: 'must be a column of `table`' });
    for (const setting of ['id', 'deadline'] as const) if (options[setting].table !== options.table) refuse([setting]);
    for (const property of Object.keys(options.set))
      if (!(property in getTableColumns(options.table))) refuse(['set', property]);
  });

export interface ExpireJob extends z.output<typeof expireOptions> {
  kind: 'expire';
  app: string;
  name: string;
  timeZone: string;
  root: string;
}
