import { sql } from 'drizzle-orm';
import { boolean, date, index, integer, jsonb, text, timestamp } from 'drizzle-orm/pg-core';
import type { DifferenceKind } from './books.js';
import { bytea, type Side } from './deliveries.js';
import type { BreakKind } from './reconcile.js';
import { daybreak, jobs } from './runs.js';

/** Decisions that each revision of their day makes again. */
export const ROW_ACTIONS = ['assign', 'note', 'match', 'unmatch', 'write-off', 'reopen', 'undo'] as const;
export type RowAction = (typeof ROW_ACTIONS)[number];
export type Action = RowAction | 'close' | 'approve' | 'reject';

/**
 * What else goes on the record. A proposal that `lapse` names was withdrawn as its rows changed. Unpublishing a day
 * records that it did, a decision's new day, and that a close no longer holds.
 */
export type OtherEntry = 'excuse' | 'upload' | 'withdraw' | 'propose' | 'lapse' | 'unpublish' | 'redate' | 'revoke';

/** How it is known who acted: by the operating system's login, by the host app, by their own word, or as it was nobody. */
export type Identity = 'login' | 'host' | 'unverified' | 'daybreak';

/** A row as it was when it was decided on. 0.1.0 recorded none of the optional fields. */
export interface DecidedRow {
  tag: string;
  side: Side;
  date: string;
  reference: string;
  amount: string;
  currency: string;
  account?: string;
  /** What the payer sent for `amount`, in another currency. */
  paid?: { amount: string; currency: string };
  isDispute?: true;
  /** Of an open row. */
  kind?: BreakKind;
  /** Of a closed row: its match, and what that or its write-off was booked as. */
  match?: string;
  bookedAs?: DifferenceKind;
}

/** Days that nothing vouches for. Both ends count. */
export interface Gap {
  from: string;
  to: string;
  /**
   * `not-run`: the days were not run, or not since their files or rows changed. `not-covered`: a source, or one of its
   * accounts, has no statement for them. `not-read`: a file that may have lines of theirs is refused, in whole or in part.
   * `not-approved`: a proposal for them is waiting. `not-proved`: the balance proof leaves something unexplained.
   */
  kind: 'not-run' | 'not-covered' | 'not-read' | 'not-approved' | 'not-proved';
  source?: string;
  account?: string;
  file?: string;
  /** What shows it, where that is more than the lack of a file or a run. */
  finding?: string;
  /** Why the period was closed all the same. */
  accepted?: string;
}

/** What a decision says beside its rows. */
export interface Terms {
  /** What a difference, or a write-off, is booked as. */
  as?: DifferenceKind;
  /** The day on which it was asked to count. */
  on?: string;
  /** Of an `undo`: what the undone decision did. */
  undoes?: Action | OtherEntry;
  /** Of a proposal: the decision, and for a close a fingerprint of the period. */
  proposes?: RowAction | 'close';
  evidence?: string;
  /** Of a decision that was a proposal. */
  proposal?: number;
  approvedBy?: string;
  /** Of a note: the file that is kept with it. */
  attachment?: { name: string; bytes: number; sha256: string };
}

/** The ids and the references of a decision's rows. */
export const NAMES_DECIDED_ON = sql`(jsonb_path_query_array(rows, '$[*].tag') || jsonb_path_query_array(rows, '$[*].reference'))`;

/** What people have decided. A trigger keeps it append-only. */
export const decisions = daybreak.table(
  'decisions',
  {
    id: integer().primaryKey().generatedAlwaysAsIdentity(),
    jobId: integer('job_id')
      .notNull()
      .references(() => jobs.id),
    action: text().$type<Action | OtherEntry>().notNull(),
    by: text().notNull(),
    /** Who really acted, whatever `by` says: the login, or the host app's id for the person. 0.1.0 did not record it. */
    login: text(),
    identity: text().$type<Identity>().notNull().default('unverified'),
    at: timestamp({ withTimezone: true }).notNull().defaultNow(),
    reason: text(),
    /** The assignee, the last date of the closed period, the unpublished date, an excused account and its days, the uploaded or withdrawn file, or the id of another decision. */
    value: text(),
    /** The published day that it was made on. Each revision of that day ends by making the decision again. */
    afterDay: date('after_day').notNull(),
    /** That day or, if it is closed, the first that is not. */
    effective: date().notNull(),
    rows: jsonb().$type<DecidedRow[]>().notNull(),
    terms: jsonb().$type<Terms>().notNull().default({}),
    /** Of a close: what its period lacked at the time. 0.1.0 did not record that. */
    gaps: jsonb().$type<Gap[]>(),
    /** 0.1.0 made it. That gave one id to all the rows that say the same, and let a match absorb any difference. */
    hasSharedIds: boolean('has_shared_ids').notNull().default(false),
  },
  (table) => [
    index().on(table.jobId, table.afterDay),
    index().on(table.jobId, table.action),
    index('decisions_names_index').using('gin', NAMES_DECIDED_ON),
  ],
);

/** The evidence that a note comes with. */
export const attachments = daybreak.table('attachments', {
  decisionId: integer('decision_id')
    .primaryKey()
    .references(() => decisions.id),
  content: bytea().notNull(),
});
