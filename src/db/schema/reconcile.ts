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
  uuid,
} from 'drizzle-orm/pg-core';
import { daybreak, jobs, runs } from './runs.js';

export type Side = 'ours' | 'theirs';

const ownedByRun = () =>
  integer('run_id')
    .notNull()
    .references(() => runs.id, { onDelete: 'cascade' });

export interface StoredFile {
  sha256: string;
  isUtf8: boolean;
  isZip: boolean;
  lineCount: number;
  /** Size and times, which tell cheaply that the file has not been touched. */
  stamp: string;
}

/** What a file says of itself. */
export interface SourceFacts {
  notBooked: number;
  /** What `ignoreKinds` left out. */
  ignored?: { rows: number; totals: Record<string, string> };
  /** The first and the last date of the lines that have an identity, if any has. */
  identified?: [string, string];
  sections: { account: string; id: string; currency?: string; opening?: string; closing?: string }[];
}

/** The instants `from <= x < to`, as ISO times. */
export interface DayWindow {
  from: string;
  to: string;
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
    facts: jsonb().$type<SourceFacts>(),
    /** A later reading of a day that is not revised. Only how it differs counts, and on the day that read it. */
    corrects: boolean().notNull().default(false),
    /** Of a table's rows, once a look-back has needed it. */
    digest: text(),
    /** The time that a day of a table covers. Null for a file, and where it is not known. */
    window: jsonb().$type<DayWindow>(),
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
    /** JSON. */
    details: text().array(),
    identities: bigint({ mode: 'bigint' }).array(),
  },
  (table) => [index().on(table.sourceId, table.part)],
);

export const rows = daybreak.view('rows').as((query) =>
  query
    .select({
      id: sql`(source_id::bigint << 32) + line`.as('id'),
      sourceId: sql`source_id`.as('source_id'),
      part: sql`part`.as('part'),
      line: sql`coalesce((details::jsonb ->> 'line')::integer, line)`.as('line'),
      key: sql`key`.as('key'),
      reference: sql`reference collate "C"`.as('reference'),
      amount: sql`amount`.as('amount'),
      currency: sql`currency collate "C"`.as('currency'),
      at: sql`at`.as('at'),
      date: sql`date`.as('date'),
      text: sql`text`.as('text'),
      details: sql`details::jsonb`.as('details'),
    })
    .from(
      sql`(select source_id, part, currency, unnest(lines) as line, unnest(keys) as key, unnest(refs) as reference,
        unnest(amounts) as amount, unnest(instants) as at, unnest(dates) as date, unnest(texts) as text,
        unnest(details) as details
        from ${rowBlocks}) as unpacked`,
    ),
);

/** One revision of a business day. It counts once its run has finished. */
export const days = daybreak.table('days', {
  runId: ownedByRun().primaryKey(),
  /** The revision of the day before, whose open items this one starts from. */
  openingRunId: integer('opening_run_id'),
  /** Decisions that no longer hold in this revision, because their rows have changed. */
  lapsed: integer().array().notNull().default([]),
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

/** Nearly all matches: pairs of equal rows, as ids from the view `rows`, each of `ours` with the same place in `theirs`. */
export const matchBlocks = daybreak.table(
  'match_blocks',
  {
    runId: ownedByRun(),
    currency: text().notNull(),
    ours: bigint({ mode: 'bigint' }).array().notNull(),
    theirs: bigint({ mode: 'bigint' }).array().notNull(),
    total: numeric().notNull(),
  },
  (table) => [index().on(table.runId)],
);

export const BREAK_KINDS = ['only_ours', 'only_theirs', 'amount_differs', 'currency_differs', 'duplicate'] as const;
export type BreakKind = (typeof BREAK_KINDS)[number];

/** A row, unpacked. */
const rowColumns = () => ({
  part: smallint().notNull(),
  rowId: bigint('row_id', { mode: 'bigint' }).notNull(),
  side: text().$type<Side>().notNull(),
  /** The business day that the row belongs to. */
  date: date().notNull(),
  /** The day from which it is in transit, which the other side's cut-off may put later. */
  since: date().notNull(),
  key: text(),
  reference: text().notNull(),
  amount: numeric().notNull(),
  currency: text().notNull(),
  text: text(),
  details: jsonb(),
  /** A hash of what the row says. It is how people and their decisions name a row, and it outlives revisions. */
  tag: text().notNull(),
  /** Rows that a person has unmatched share this, and are not matched with each other again. */
  apart: integer(),
});

/** Every row that is open at the end of a day, whichever day it came from. */
export const openItems = daybreak.table(
  'open_items',
  {
    runId: ownedByRun(),
    ...rowColumns(),
    kind: text().$type<BreakKind>().notNull(),
    pending: boolean().notNull(),
    /** An equal row has been paired, on this day or before. */
    repeats: boolean().notNull(),
    /** Its reference is that of a row of ours which `where` leaves out. */
    cancelled: boolean().notNull().default(false),
    /** 1 if a rule has tied it to a row of another amount, 2 if to several that would each do. */
    claim: smallint().notNull().default(0),
    /** The tags of those rows. */
    candidates: text().array(),
    /** A decision that comes after the day was published opens or closes a row as of a date, and deletes none. */
    openedOn: date('opened_on'),
    closedOn: date('closed_on'),
  },
  (table) => [index().on(table.runId, table.part)],
);

export type Movement = 'matched' | 'written_off' | 'reopened' | 'added' | 'withdrawn' | 'repeated';

/** Whatever opens or closes a row, other than its arrival and the plain pairs in `match_blocks`. */
export const movements = daybreak.table(
  'movements',
  {
    id: bigint({ mode: 'number' }).primaryKey().generatedAlwaysAsIdentity(),
    runId: ownedByRun(),
    type: text().$type<Movement>().notNull(),
    /** The business day on which it counts. */
    effective: date().notNull(),
    /** Shared by the members of one match. */
    match: uuid(),
    rule: text(),
    /** 0 for an exact reference, then the rule's place in the job. A stronger rule may undo the match. */
    weakness: smallint(),
    decisionId: integer('decision_id'),
    /** What a reopening undoes: a movement, or the row's pair in that run's `match_blocks`. */
    undoes: bigint({ mode: 'number' }),
    undoesRun: integer('undoes_run'),
    ...rowColumns(),
  },
  (table) => [
    index().on(table.runId),
    index('movements_undoes_index')
      .on(table.undoes)
      .where(sql`undoes is not null`),
  ],
);

export const ROW_ACTIONS = ['assign', 'note', 'match', 'unmatch', 'write-off', 'reopen'] as const;
export type Action = (typeof ROW_ACTIONS)[number] | 'close';

/** What unpublishing a day records: that it did, a decision's new day, and that a close no longer holds. */
export type Amendment = 'unpublish' | 'redate' | 'revoke';

export interface DecidedRow {
  tag: string;
  side: Side;
  date: string;
  reference: string;
  amount: string;
  currency: string;
}

/** What people have decided. A trigger keeps it append-only. */
export const decisions = daybreak.table(
  'decisions',
  {
    id: integer().primaryKey().generatedAlwaysAsIdentity(),
    jobId: integer('job_id')
      .notNull()
      .references(() => jobs.id),
    action: text().$type<Action | Amendment | 'excuse'>().notNull(),
    by: text().notNull(),
    at: timestamp({ withTimezone: true }).notNull().defaultNow(),
    reason: text(),
    /** The assignee, the last date of the closed period, the unpublished date, an excused account and its days, or the id of the amended decision. */
    value: text(),
    /** The newest published day at the time. Each revision of that day ends by making the decision again. */
    afterDay: date('after_day').notNull(),
    /** That day or, if it is closed, the first that is not. */
    effective: date().notNull(),
    rows: jsonb().$type<DecidedRow[]>().notNull(),
  },
  (table) => [index().on(table.jobId, table.afterDay)],
);
