import { type SQL, sql } from 'drizzle-orm';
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
import { DECORATED_IBAN } from '../../statements/accounts.js';
import { readings, type Side } from './deliveries.js';
import { daybreak, jobs, runs } from './runs.js';

export type { Side };

const ownedByRun = () =>
  integer('run_id')
    .notNull()
    .references(() => runs.id, { onDelete: 'cascade' });

/** What a file says of one day's lines. */
export interface SourceFacts {
  notBooked: number;
  /** What `ignoreKinds` left out. */
  ignored?: { rows: number; totals: Record<string, string> };
  /** The first and the last date of the lines that have an identity, if any has. */
  identified?: [string, string];
  /** They are from a report or a notification, whose entries the day's statement has too. */
  isInterim?: boolean;
  namesAccounts?: boolean;
}

/** The instants `from <= x < to`, as ISO times. */
export interface DayWindow {
  from: string;
  to: string;
}

/** How many lines two deliveries have in common on one day: by what they say, by the bank's id, and by amount alone. */
export interface Shared {
  lines?: number;
  ids?: number;
  amounts?: number;
}

/** One day of a delivery or of a table, as it was read. Later revisions use it again without reading anything. */
export const sources = daybreak.table(
  'sources',
  {
    id: integer().primaryKey().generatedAlwaysAsIdentity(),
    /** The run that copied it from a table. A delivery's lines belong to their reading instead. */
    runId: integer('run_id').references(() => runs.id, { onDelete: 'cascade' }),
    readingId: integer('reading_id').references(() => readings.id, { onDelete: 'cascade' }),
    date: date().notNull(),
    side: text().$type<Side>().notNull(),
    name: text().notNull(),
    /** The content of a file together with how it was read. */
    fingerprint: text().notNull(),
    file: jsonb().$type<{ sha256: string }>(),
    /** The count, and the sum for each currency, that the stored rows are proved against. Null until all are stored. */
    rows: integer(),
    totals: jsonb().$type<Record<string, string>>(),
    facts: jsonb().$type<SourceFacts>(),
    /** Of its rows, once they have had to be compared with others. */
    digest: text(),
    /** With the lines that earlier deliveries have for its day, by their `digest`. */
    shares: jsonb().$type<Record<string, Shared>>(),
    /** The time that a day of a table covers. Null for a file, and where it is not known. */
    window: jsonb().$type<DayWindow>(),
    /** The lowest and the highest id among a table's rows, once a later day has needed them. */
    keyRange: text('key_range').array(),
    /** Its rows' ids are in `row_keys`. */
    isIndexed: boolean('is_indexed').notNull().default(false),
  },
  (table) => [index().on(table.runId), index().on(table.readingId)],
);

/** The lines of a file, and the rows of a table, that could not be read. */
export const rejectedRows = daybreak.table(
  'rejected_rows',
  {
    id: bigint({ mode: 'number' }).primaryKey().generatedAlwaysAsIdentity(),
    sourceId: integer('source_id')
      .notNull()
      .references(() => sources.id, { onDelete: 'cascade' }),
    /** A line's number, or a row's id. */
    item: text().notNull(),
    reason: text().notNull(),
    content: text(),
  },
  (table) => [index().on(table.sourceId)],
);

/** Finds the days of a table that had a row, by a hash of its id. It has no foreign key, which would triple its cost. */
export const rowKeys = daybreak.table(
  'row_keys',
  { hash: bigint({ mode: 'bigint' }).notNull(), sourceId: integer('source_id').notNull() },
  (table) => [primaryKey({ columns: [table.hash, table.sourceId] })],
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

/** As `accountNumber` spells it. */
export function accountIn(details: SQL): SQL {
  const bare = sql`upper(regexp_replace(${details} ->> 'account', '\\s', '', 'g'))`;
  return sql`regexp_replace(${bare}, '${sql.raw(DECORATED_IBAN.source)}', '\\1')`;
}

/** What only some rows say, each with its type. */
export function typedDetails(details: SQL): SQL {
  return sql`${accountIn(details)} as account, ${details} ->> 'party' as party,
    ${details} ->> 'kind' as line_kind, (${details} ->> 'fee')::numeric as fee,
    (${details} ->> 'payerAmount')::numeric as payer_amount, ${details} ->> 'payerCurrency' as payer_currency`;
}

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

export interface SideAndDate {
  side: Side;
  date: string;
}

/** For each side, the dates whose rows wait for a statement that is not due daily and has not come. Both ends count. */
export type Awaited = Partial<Record<Side, { from: string; to: string }[]>>;

/** One revision of a business day. It counts once its run has finished. */
export const days = daybreak.table('days', {
  runId: ownedByRun().primaryKey(),
  /** The revision of the day before, whose open items this one starts from. */
  openingRunId: integer('opening_run_id'),
  /** Decisions that no longer hold in this revision, because their rows have changed. */
  lapsed: integer().array().notNull().default([]),
  /** The earlier days, which are not revised, that it has compared with a later reading. */
  corrected: jsonb().$type<SideAndDate[]>().notNull().default([]),
  awaited: jsonb().$type<Awaited>().notNull().default({}),
  /** An open row that set out after this date is still in transit. */
  inTransitAfter: date('in_transit_after').notNull(),
  /** The earlier revisions whose open items it carries without storing them. Null until it is matched. */
  basis: integer().array(),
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
    /** It is part of a later reading of an earlier day. Only how that differs counts. */
    corrects: boolean().notNull().default(false),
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
  /**
   * A hash of what the row says, with `-2` for the second that says just the same. It is how people and their decisions
   * name a row, and it outlives revisions.
   */
  tag: text().notNull(),
  /** Rows that a person has unmatched share this, and are not matched with each other again. */
  apart: integer(),
});

/** By the weakness of each rule that has tied a row to others without matching it. */
export type Ties = Record<
  number,
  { /** 1 for a row of another amount, 2 for several that would each do. */ claim: number; ids: string[] }
>;

/** An open row, as of the revision that opened it or last changed it. */
export const openItems = daybreak.table(
  'open_items',
  {
    runId: ownedByRun(),
    ...rowColumns(),
    kind: text().$type<BreakKind>().notNull(),
    /** An equal row has been paired, on this day or before. */
    repeats: boolean().notNull(),
    /** Its reference is that of a row of ours which `where` leaves out. */
    cancelled: boolean().notNull().default(false),
    ties: jsonb().$type<Ties>(),
    /** A decision that comes after the day was published opens or closes a row as of a date, and deletes none. */
    openedOn: date('opened_on'),
    closedOn: date('closed_on'),
  },
  (table) => [index().on(table.runId, table.part)],
);

/** An open item that a later revision no longer carries, because it has been closed, or changed and stored anew. */
export const endedItems = daybreak.table(
  'ended_items',
  {
    runId: ownedByRun(),
    storedBy: integer('stored_by').notNull(),
    rowId: bigint('row_id', { mode: 'bigint' }).notNull(),
  },
  (table) => [primaryKey({ columns: [table.runId, table.storedBy, table.rowId] })],
);

export type Movement = 'matched' | 'written_off' | 'reopened' | 'added' | 'withdrawn' | 'repeated';

/** Whatever opens or closes a row, other than its arrival and the plain pairs in `match_blocks`. `amount` is what it allocates. */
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

/** `tolerance` is what a rule let pass, and `unnamed` what a person did. */
export type AdjustmentKind = 'tolerance' | 'unnamed';

/** What a match's sides differ by, in one currency: theirs less ours. It stands for as long as the match does. */
export const adjustments = daybreak.table(
  'match_adjustments',
  {
    runId: ownedByRun(),
    match: uuid().notNull(),
    effective: date().notNull(),
    kind: text().$type<AdjustmentKind>().notNull(),
    currency: text().notNull(),
    amount: numeric().notNull(),
  },
  (table) => [primaryKey({ columns: [table.runId, table.match, table.kind, table.currency] })],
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

/** Days that nothing vouches for. Both ends count. */
export interface Gap {
  from: string;
  to: string;
  /**
   * `not-run`: the days were not run, or not since their files changed. `not-covered`: a source, or one of its
   * accounts, has no statement for them. `not-read`: a file that may have lines of theirs is refused, in whole or in part.
   */
  kind: 'not-run' | 'not-covered' | 'not-read';
  source?: string;
  account?: string;
  file?: string;
  /** What shows it, where that is more than the lack of a file or a run. */
  finding?: string;
}

/** What people have decided. A trigger keeps it append-only. */
export const decisions = daybreak.table(
  'decisions',
  {
    id: integer().primaryKey().generatedAlwaysAsIdentity(),
    jobId: integer('job_id')
      .notNull()
      .references(() => jobs.id),
    action: text().$type<Action | Amendment | 'excuse' | 'withdraw'>().notNull(),
    by: text().notNull(),
    at: timestamp({ withTimezone: true }).notNull().defaultNow(),
    reason: text(),
    /** The assignee, the last date of the closed period, the unpublished date, an excused account and its days, the withdrawn file, or the id of the amended decision. */
    value: text(),
    /** The newest published day at the time. Each revision of that day ends by making the decision again. */
    afterDay: date('after_day').notNull(),
    /** That day or, if it is closed, the first that is not. */
    effective: date().notNull(),
    rows: jsonb().$type<DecidedRow[]>().notNull(),
    /** Of a close: what its period lacked at the time. 0.1.0 did not record that. */
    gaps: jsonb().$type<Gap[]>(),
    /** 0.1.0 gave one id to all the rows that say the same, so its decisions are about any of them. */
    hasSharedIds: boolean('has_shared_ids').notNull().default(false),
  },
  (table) => [index().on(table.jobId, table.afterDay)],
);
