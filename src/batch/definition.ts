import { is, SQL } from 'drizzle-orm';
import { z } from 'zod';
import { type Schedule, schedule, timeZone } from '../calendar/schedule.js';
import { scopedByPolicy } from '../db/row-security.js';
import { column, table } from '../db/user-tables.js';
import { effectConcurrency } from '../engine/effects.js';
import { waitForWritersSetting } from '../engine/open-writers.js';
import { timeoutSetting } from '../engine/timeout.js';
import { readOptions } from '../statements/options.js';
import { aFunction } from '../base/validate.js';
import type { BatchOptions, FileRead, Slot, TableRead, TaskOptions } from './options.js';

type AnyBatch = Required<BatchOptions<TableRead, Record<string, unknown>>>;

const path = z.union(
  [z.string().min(1), aFunction<(slot: Slot) => string>()],
  'must be a path, or a function that gives one',
);

const tableRead = z
  .strictObject({
    table,
    key: z.union([column.transform((one) => [one]), z.array(column).min(1)], 'must be a column, or a list of columns'),
    where: z
      .custom<TableRead['where']>(
        (value) => is(value, SQL) || typeof value === 'function',
        'must be a Drizzle condition, or a function that gives one',
      )
      .optional(),
    scopedByPolicy,
  })
  .refine((read) => read.key.every((one) => one.table === read.table), {
    path: ['key'],
    error: 'must be columns of `table`',
  });

const fileRead = readOptions
  .pick({ separator: true, encoding: true })
  .extend({ file: path, columns: z.array(z.string().min(1)).min(1) }) satisfies z.ZodType<FileRead>;

export const scheduled = z.strictObject({ schedule: schedule.optional(), timeZone: timeZone.optional() });

export const batchOptions = scheduled
  .extend({
    read: z.union([tableRead, fileRead], 'must name either a `table` or a `file`'),
    process: aFunction<AnyBatch['process']>().optional(),
    write: aFunction<AnyBatch['write']>().optional(),
    export: z
      .strictObject({ file: path, columns: z.array(z.string()).min(1), escapeFormulas: z.boolean().default(true) })
      .optional(),
    effect: aFunction<AnyBatch['effect']>().optional(),
    effectConcurrency,
    skipLimit: z.int().min(0).max(1_000_000).default(0),
    chunkSize: z.int().min(1).max(100_000).optional(),
    partitions: z.int().min(1).max(64).default(1),
    concurrency: z.int().min(1).max(64).default(4),
    rowsPerSecond: z.number().positive().optional(),
    timeout: timeoutSetting.prefault('5m'),
    waitForWriters: waitForWritersSetting,
  })
  .refine((options) => options.write ?? options.export ?? options.effect, 'needs `write`, `export` or `effect`')
  .refine(({ read, partitions }) => 'table' in read || partitions === 1, {
    path: ['partitions'],
    error: 'needs a table; a file is read in order',
  });

export const taskOptions = scheduled.extend({
  run: aFunction<TaskOptions['run']>(),
  timeout: timeoutSetting.prefault('1h'),
  retries: z.int().min(0).max(1000).default(2),
});

export type TableReading = z.output<typeof tableRead>;
export type FileReading = z.output<typeof fileRead>;
export type ChunkStep = z.output<typeof batchOptions> & { kind: 'batch'; name: string };
export type TaskStep = z.output<typeof taskOptions> & { kind: 'task'; name: string };
export type Step = ChunkStep | TaskStep;

/** A batch, a task or a sequence of them. The first two are a sequence of one. */
export interface StepsJob {
  kind: 'batch' | 'task' | 'sequence';
  app: string;
  name: string;
  timeZone: string;
  root: string;
  schedule?: Schedule;
  steps: Step[];
}
