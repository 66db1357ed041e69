// The rows that are still unmatched at the end of a day. Read them through `reconcile/open-items.ts`.
import { sql } from 'drizzle-orm';
import { bigint, boolean, date, index, integer, jsonb, numeric, primaryKey, smallint, text } from 'drizzle-orm/pg-core';
import { type BreakKind, ownedByRun } from './days.js';
import { type Side } from './deliveries.js';
import { daybreak } from './namespace.js';

/** The columns of an unpacked row, which `open_items` and `movements` share. */
export const rowColumns = () => ({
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
   * The id that people and decisions know the row by. It is a hash of the row's content, so it outlives revisions. The
   * second of several identical rows ends in `-2`.
   */
  tag: text().notNull(),
  /** The ids of the decisions that have unmatched the row. No rule matches a set of rows that all share one. */
  unmatchedBy: integer('unmatched_by').array(),
});

/** Several rows that would settle a break together. `ids` may be only the first of them. */
export interface CandidateSet {
  /** The ids of the rows. */
  ids: string[];
  /** How many rows the set has. */
  rows: number;
  /** Their sum. */
  amount: string;
  /** The currency code. */
  currency: string;
}

/**
 * Why a rule left a row open. In `doubt`, something speaks against the likeliest candidate, such as its amount. In a
 * `tie`, several candidates fit equally well, and weaker rules leave the row alone.
 */
export const CLAIM = { doubt: 1, tie: 2 };

/** The candidates that a rule has found for a row without matching it. */
export interface CandidateNote {
  /** One of `CLAIM`. */
  claim: number;
  ids: string[];
  sets?: CandidateSet[];
  /** What agrees with the first candidate, and what does not. */
  why?: string;
}

/** By the rank of the rule. */
export type CandidateNotes = Record<number, CandidateNote>;

/** A tag without its `-2`, which identical rows therefore share. */
export const TAG_HASH = sql`left(tag, 12)`;
/** What `row_id` is indexed as. The planner would scan the whole of a plain index just to get sorted rows. */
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
    /** An equal row has been paired, on this day or before, so this one is a duplicate. */
    repeats: boolean().notNull(),
    /** Its reference is that of a row of ours which `where` leaves out. */
    cancelled: boolean().notNull().default(false),
    /** Each rule's note of the candidates that it found. */
    ties: jsonb().$type<CandidateNotes>(),
    /** A decision that comes after the day was published opens or closes a row as of a date, and deletes none. */
    openedOn: date('opened_on'),
    closedOn: date('closed_on'),
  },
  (table) => [
    index().on(table.runId, table.part),
    index('open_items_row_index').on(ROW_ID_KEY, table.runId),
    index('open_items_tag_index').on(TAG_HASH, table.runId),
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
