// Deliveries (the files and fetched days that a job has taken), their bytes, and each reading of them.
import {
  bigint,
  boolean,
  customType,
  date,
  index,
  integer,
  jsonb,
  primaryKey,
  text,
  timestamp,
} from 'drizzle-orm/pg-core';
import type { ErrorRecord } from '../../base/error-record.js';
import { runs } from './runs.js';
import { jobs } from './jobs.js';
import { daybreak } from './namespace.js';

/** `ours` is what the business expects to settle. `theirs` is what a bank or processor says has settled. */
export type Side = 'ours' | 'theirs';

const instant = (name: string) => timestamp(name, { withTimezone: true });
export const bytea = customType<{ data: Buffer }>({ dataType: () => 'bytea' });

/** What one pass over a file's unpacked bytes tells. */
export interface Survey {
  sha256: string;
  isUtf8: boolean;
  mixesEncodings?: boolean;
  isZip: boolean;
  lineCount: number;
}

/** Why a delivery could not be read, under which settings, and in which execution of a workflow. */
export type StoredRefusal = NonNullable<ErrorRecord['own']> & {
  settings: string;
  execution: string;
  /** Of the lines that were read before it was refused. */
  lineDates?: { from: string; to: string };
};

/** A file as it was once found in an inbox, a day that `fetch` gave, or an opening position. Its content never changes. */
export const deliveries = daybreak.table(
  'statement_deliveries',
  {
    id: integer().primaryKey().generatedAlwaysAsIdentity(),
    jobId: integer('job_id')
      .notNull()
      .references(() => jobs.id),
    side: text().$type<Side>().notNull(),
    /** The `name` of its source in the config. */
    source: text().notNull(),
    /** Its path in the inbox. */
    name: text().notNull(),
    /** The inbox. */
    origin: text().notNull(),
    /** A person uploaded the file, so no inbox has it. */
    isUploaded: boolean('is_uploaded').notNull().default(false),
    /** The date that `{date}` stands for in its name. */
    namedDate: date('named_date'),
    /** All its lines count on `namedDate`, whatever their own dates are. */
    keepsDay: boolean('keeps_day').notNull().default(false),
    /** Of an opening position: the job's first day, which its rows come before. */
    opensDay: date('opens_day'),
    /**
     * As detected from its first bytes, `fetched` for the lines that `fetch` gave, or `table`. Null if detection
     * failed.
     */
    format: text(),
    survey: jsonb().$type<Survey>(),
    /** Of the bytes as they were delivered. Null if those are not kept. */
    size: bigint({ mode: 'number' }),
    /** The inbox's cheap version of the file, such as its size and time. Null makes the next run take the file anew. */
    stamp: text(),
    /** False until the transfer has ended. Nothing reads the row before then. */
    isWhole: boolean('is_whole').notNull().default(false),
    takenAt: instant('taken_at').notNull(),
    /** The last day that the run which took it was asked for, or that an upload covers. */
    takenFor: date('taken_for'),
    /** When the inbox was last found to have this content. */
    seenAt: instant('seen_at').notNull(),
    refusal: jsonb().$type<StoredRefusal>(),
    /** The decision that withdrew it. */
    withdrawnBy: integer('withdrawn_by'),
  },
  (table) => [index().on(table.jobId)],
);

/** A delivery's bytes in blocks of one size, each compressed by itself with Brotli. */
export const deliveryBlocks = daybreak.table(
  'statement_blocks',
  {
    deliveryId: integer('delivery_id')
      .notNull()
      .references(() => deliveries.id, { onDelete: 'cascade' }),
    number: integer().notNull(),
    bytes: bytea().notNull(),
  },
  (table) => [primaryKey({ columns: [table.deliveryId, table.number] })],
);

/** A range of days that a delivery is the statement of one account for. Both ends are included. */
export interface Cover {
  /** Empty if the file names no account. */
  account: string;
  from: string;
  to: string;
  /** The id of a bank's statement, or empty if the bank gives none. Undefined for a CSV or Excel file. */
  id?: string;
  number?: number;
  currency?: string;
  opening?: string;
  closing?: string;
}

/** What reading a whole delivery has found out about it. */
export interface ReadingFacts {
  format: string;
  covers: Cover[];
  /** Each line counts on its own date, and not on the date in the file's name. */
  isDatedByLines: boolean;
  /** It has only reports and notifications, whose entries the day's statement has too. */
  isInterim: boolean;
  /** Some lines have an id of the bank's, by which a repeat is known. */
  hasIdentities: boolean;
  namesAccounts?: boolean;
  /** The first and the last date that its lines have. */
  lineDates?: { from: string; to: string };
  /** How many lines could not be read. */
  rejected: number;
  /** The day that lists the unreadable lines, and the figures that concern the whole file. */
  summaryDate?: string;
  /** How a CSV or Excel file was read. `given` is a fingerprint of the settings that its source had. */
  layout?: { header: string; settings: object; given: string };
}

/** The `execution` of a reading that 0.1.0 made. */
export const READ_BY_FIRST_RELEASE = '0.1.0';

/** A delivery's lines, as read under some settings. The latest whole reading is the one that counts. */
export const readings = daybreak.table(
  'statement_readings',
  {
    id: integer().primaryKey().generatedAlwaysAsIdentity(),
    deliveryId: integer('delivery_id')
      .notNull()
      .references(() => deliveries.id, { onDelete: 'cascade' }),
    /** The run that is still reading. If the run is discarded, so is the reading. Null once it is complete. */
    runId: integer('run_id').references(() => runs.id, { onDelete: 'cascade' }),
    /** A fingerprint of the content together with the source's settings. */
    settings: text().notNull(),
    /** Settings that were taken over from an earlier file of the source. */
    remembered: jsonb().$type<object>(),
    execution: text().notNull(),
    readAt: instant('read_at'),
    /** Null until the reading is complete. */
    facts: jsonb().$type<ReadingFacts>(),
    /** The lines that it shares with other deliveries of its source have been counted, in `sources.shares`. */
    isCompared: boolean('is_compared').notNull().default(false),
  },
  (table) => [index().on(table.deliveryId), index().on(table.runId)],
);
