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
import { DECORATED_IBAN } from '../../money/iban.js';
import { readings, type Side } from './deliveries.js';
import { daybreak, runs } from './runs.js';

export type { Side };

export const ownedByRun = () =>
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
    /** Its rows' names are in `row_names`. */
    areNamesIndexed: boolean('are_names_indexed').notNull().default(false),
  },
  (table) => [index().on(table.runId), index().on(table.readingId)],
);

export const ownedBySource = () =>
  integer('source_id')
    .notNull()
    .references(() => sources.id, { onDelete: 'cascade' });

/** The lines of a file, and the rows of a table, that could not be read. */
export const rejectedRows = daybreak.table(
  'rejected_rows',
  {
    id: bigint({ mode: 'number' }).primaryKey().generatedAlwaysAsIdentity(),
    sourceId: ownedBySource(),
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

/** Finds the parts of sources that have a row with an id, a reference, a word or an amount, by its hash. */
export const rowNames = daybreak.table(
  'row_names',
  {
    sourceId: ownedBySource(),
    part: smallint().notNull(),
    hashes: integer().array().notNull(),
  },
  (table) => [
    primaryKey({ columns: [table.sourceId, table.part] }),
    index().using('gin', table.hashes).with({ fastupdate: false }),
  ],
);

/**
 * Input rows, packed as parallel arrays: a tuple for each would double the time and the space. Rows with the same
 * reference have the same `part`, so each part is matched by itself. The view `rows` unpacks them.
 */
export const rowBlocks = daybreak.table(
  'row_blocks',
  {
    sourceId: ownedBySource(),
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

/** The open rows of one side, currency and kind. */
export interface OpenCount {
  side: Side;
  currency: string;
  kind: BreakKind;
  pending: boolean;
  cancelled: boolean;
  rows: number;
  total: string;
}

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
  /** A recount has found a table's rows to have changed, so the next run copies them again. */
  needsCopy: boolean('needs_copy').notNull().default(false),
  /** Its rows and matches have been deleted under `retain`. */
  pruned: boolean().notNull().default(false),
  /** What it came to, kept from then on for the balance proof and the journal. 0.1.0 kept none. */
  figures: jsonb(),
  /** Of its open rows, kept up by each decision. 0.1.0 kept none. */
  tally: jsonb().$type<OpenCount[]>(),
});

export const daySources = daybreak.table(
  'day_sources',
  {
    runId: ownedByRun(),
    sourceId: ownedBySource(),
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
  /** The row's own amount, where `amount` is only a part of it. */
  whole: numeric(),
  currency: text().notNull(),
  text: text(),
  details: jsonb(),
  /**
   * A hash of what the row says, with `-2` for the second that says just the same. It is how people and their decisions
   * name a row, and it outlives revisions.
   */
  tag: text().notNull(),
  /** The decisions that have unmatched it. No rule matches rows that all share one. */
  apart: integer().array(),
});

/** Several rows that would settle a break together. `ids` may be only the first of them. */
export interface CandidateSet {
  ids: string[];
  rows: number;
  amount: string;
  currency: string;
}

/** In `doubt`, something speaks against the likeliest row, such as its amount. In a `tie`, several would each do. */
export const CLAIM = { doubt: 1, tie: 2 };

/** What a rule has tied a row to without matching it. */
export interface Tie {
  /** One of `CLAIM`. */
  claim: number;
  ids: string[];
  sets?: CandidateSet[];
  /** What agrees with the first of them, and what does not. */
  why?: string;
}

/** By the weakness of the rule. */
export type Ties = Record<number, Tie>;

/** The part of a row's id that it shares with any that say just the same. */
export const TAG_OF_TWINS = sql`left(tag, 12)`;
/** With a plain index on it, the planner would read all of that to sort by it. */
export const ROW_ID_KEY = sql`(row_id + 0)`;
/** A reference may be too long for an index. */
export const REFERENCE_HASH = sql`hashtext(reference)`;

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
  (table) => [
    index().on(table.runId, table.part),
    index('open_items_row_index').on(ROW_ID_KEY, table.runId),
    index('open_items_tag_index').on(TAG_OF_TWINS, table.runId),
    index('open_items_reference_index').on(REFERENCE_HASH, table.runId),
  ],
);

/** An open item that a later revision no longer carries, because it has been closed, or changed and stored anew. */
export const endedItems = daybreak.table(
  'ended_items',
  {
    runId: ownedByRun(),
    storedBy: integer('stored_by').notNull(),
    rowId: bigint('row_id', { mode: 'bigint' }).notNull(),
  },
  (table) => [
    primaryKey({ columns: [table.runId, table.storedBy, table.rowId] }),
    index().on(table.rowId, table.storedBy),
  ],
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
    /** Of a match, the rule that made it. Of a write-off, what it is booked as, unless that is a plain write-off. */
    rule: text(),
    /** What agreed, where the rule's name does not say it all. */
    why: text(),
    /** The row is open both before and after it, so it moves money and no row. */
    isPart: boolean('is_part').notNull().default(false),
    /** Of a write-off: the row was a duplicate, and is one again if it is reopened. */
    repeats: boolean().notNull().default(false),
    /** 0 for an exact reference, then the rule's place in the job. A stronger rule may undo the match. */
    weakness: smallint(),
    decisionId: integer('decision_id'),
    /** What a reopening undoes: a movement, or the row's pair in that run's `match_blocks`. */
    undoes: bigint({ mode: 'number' }),
    undoesRun: integer('undoes_run'),
    ...rowColumns(),
  },
  (table) => [
    index().on(table.runId, table.type),
    index().on(table.rowId),
    index().on(table.match),
    index('movements_decision_index')
      .on(table.decisionId)
      .where(sql`decision_id is not null`),
    index('movements_parts_index')
      .on(table.runId)
      .where(sql`whole is not null`),
    index('movements_undoes_index')
      .on(table.undoes)
      .where(sql`undoes is not null`),
  ],
);

/** That a match has tied an account to a customer, or with -1 that it was undone. The account is empty if the line names none. */
export const learnedAccounts = daybreak.table(
  'learned_accounts',
  {
    id: bigint({ mode: 'number' }).primaryKey().generatedAlwaysAsIdentity(),
    runId: ownedByRun(),
    /** Empty for the sum over days that `retain` has deleted. */
    match: text().notNull(),
    customer: text().notNull(),
    account: text().notNull(),
    matches: integer().notNull(),
  },
  (table) => [index().on(table.runId), index().on(table.account), index().on(table.match)],
);
