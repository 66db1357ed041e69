import { sql } from 'drizzle-orm';
import {
  bigint,
  boolean,
  date,
  index,
  integer,
  jsonb,
  numeric,
  primaryKey,
  smallint,
  text,
  timestamp,
} from 'drizzle-orm/pg-core';
import { daybreak, runs } from './runs.js';

export type Side = 'ours' | 'theirs';

const ownedByRun = () =>
  integer('run_id')
    .notNull()
    .references(() => runs.id, { onDelete: 'cascade' });

export interface StoredFile {
  sha256: string;
  isUtf8: boolean;
  lineCount: number;
  /** Size and times, which tell cheaply that the file has not been touched. */
  stamp: string;
}

/** One file, or one day of a table, as it was read. Later revisions use it again without reading anything. */
export const sources = daybreak.table(
  'sources',
  {
    id: integer().primaryKey().generatedAlwaysAsIdentity(),
    runId: ownedByRun(),
    date: date().notNull(),
    side: text().$type<Side>().notNull(),
    name: text().notNull(),
    /** The content of a file together with how it was read. */
    fingerprint: text().notNull(),
    file: jsonb().$type<StoredFile>(),
    /** The sum for each currency according to the reader, which the stored rows are proved against. */
    totals: jsonb().$type<Record<string, string>>(),
  },
  (table) => [index().on(table.runId), index('sources_sha256_index').on(sql`(file ->> 'sha256')`)],
);

/**
 * Input rows, packed as parallel arrays: a tuple for each would double the time and the space. Rows with the same
 * reference have the same `part`, so each part is matched by itself. The view `rows` unpacks them.
 */
export const rowBlocks = daybreak.table(
  'row_blocks',
  {
    sourceId: integer('source_id')
      .notNull()
      .references(() => sources.id, { onDelete: 'cascade' }),
    part: smallint().notNull(),
    currency: text().notNull(),
    rows: integer().notNull(),
    total: numeric().notNull(),
    lines: integer().array().notNull(),
    refs: text().array().notNull(),
    amounts: numeric().array().notNull(),
    keys: text().array(),
    instants: timestamp({ withTimezone: true }).array(),
    dates: date().array(),
    texts: text().array(),
  },
  (table) => [index().on(table.sourceId, table.part)],
);

export const rows = daybreak.view('rows').as((query) =>
  query
    .select({
      id: sql`(source_id::bigint << 32) + line`.as('id'),
      sourceId: sql`source_id`.as('source_id'),
      part: sql`part`.as('part'),
      line: sql`line`.as('line'),
      key: sql`key`.as('key'),
      reference: sql`reference collate "C"`.as('reference'),
      amount: sql`amount`.as('amount'),
      currency: sql`currency collate "C"`.as('currency'),
      at: sql`at`.as('at'),
      date: sql`date`.as('date'),
      text: sql`text`.as('text'),
    })
    .from(
      sql`(select source_id, part, currency, unnest(lines) as line, unnest(keys) as key, unnest(refs) as reference,
        unnest(amounts) as amount, unnest(instants) as at, unnest(dates) as date, unnest(texts) as text
        from ${rowBlocks}) as unpacked`,
    ),
);

/** One revision of a business day. It counts once its run has finished. */
export const days = daybreak.table('days', {
  runId: ownedByRun().primaryKey(),
  /** The revision of the day before, whose open items this one starts from. */
  openingRunId: integer('opening_run_id'),
  settlesWithin: integer('settles_within').notNull(),
  /** A table was copied before the day was over. */
  provisional: boolean().notNull(),
  /** Its rows and matches have been deleted under `retain`. */
  pruned: boolean().notNull().default(false),
});

export const daySources = daybreak.table(
  'day_sources',
  {
    runId: ownedByRun(),
    sourceId: integer('source_id')
      .notNull()
      .references(() => sources.id, { onDelete: 'cascade' }),
  },
  (table) => [primaryKey({ columns: [table.runId, table.sourceId] }), index().on(table.sourceId)],
);

/** Matches, as ids from the view `rows`: each of `ours` with the same place in `theirs`, or else all as one match. */
export const matchBlocks = daybreak.table(
  'match_blocks',
  {
    runId: ownedByRun(),
    rule: text().notNull(),
    currency: text().notNull(),
    pairwise: boolean().notNull(),
    ours: bigint({ mode: 'bigint' }).array().notNull(),
    theirs: bigint({ mode: 'bigint' }).array().notNull(),
    oursTotal: numeric('ours_total').notNull(),
    theirsTotal: numeric('theirs_total').notNull(),
  },
  (table) => [index().on(table.runId)],
);

export type BreakKind = 'only_ours' | 'only_theirs' | 'amount_differs' | 'currency_differs' | 'duplicate';

/** Every row that is open at the end of a day, whichever day it came from. */
export const openItems = daybreak.table(
  'open_items',
  {
    runId: ownedByRun(),
    part: smallint().notNull(),
    rowId: bigint('row_id', { mode: 'bigint' }).notNull(),
    side: text().$type<Side>().notNull(),
    /** The business day that the row belongs to. */
    date: date().notNull(),
    key: text(),
    reference: text().notNull(),
    amount: numeric().notNull(),
    currency: text().notNull(),
    kind: text().$type<BreakKind>().notNull(),
    pending: boolean().notNull(),
    /** An equal row has been paired, on this day or before. */
    repeats: boolean().notNull(),
  },
  (table) => [index().on(table.runId, table.part)],
);
