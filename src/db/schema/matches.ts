// How rows were closed and reopened: exact pairs in bulk, and every other change as a movement.
import { sql } from 'drizzle-orm';
import { bigint, boolean, date, index, integer, numeric, smallint, text, uuid } from 'drizzle-orm/pg-core';
import { ownedByRun } from './days.js';
import { rowColumns } from './open-items.js';
import { daybreak } from './namespace.js';

/** Exact pairs, which are nearly all matches. `ours[i]` is paired with `theirs[i]`, as ids from the view `rows`. */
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

/** A way in which a row was opened or closed. */
export type RowMovement = 'matched' | 'written_off' | 'reopened' | 'added' | 'withdrawn' | 'repeated';

/**
 * Whatever opens or closes a row, other than its arrival and the exact pairs. `amount` is what it allocates of the row.
 */
export const movements = daybreak.table(
  'movements',
  {
    id: bigint({ mode: 'number' }).primaryKey().generatedAlwaysAsIdentity(),
    runId: ownedByRun(),
    type: text().$type<RowMovement>().notNull(),
    /** The business day on which it counts. */
    effective: date().notNull(),
    /** Shared by the members of one match. */
    match: uuid(),
    /** Of a match, the rule that made it. Of a write-off, what it is booked as, unless that is a plain write-off. */
    rule: text(),
    /** What agreed, where the rule's name does not say it all. */
    why: text(),
    /** The row is open both before and after the movement, so only an amount moves. */
    isPart: boolean('is_part').notNull().default(false),
    /** Of a write-off: the row was a duplicate, and is one again if it is reopened. */
    repeats: boolean().notNull().default(false),
    /** The rank of the rule that made the match: see `rankOfRule`. A rule with a lower rank may undo the match. */
    ruleRank: smallint('rule_rank'),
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

/**
 * One row with `matches` 1 for each match that shows an account to pay for a customer, and one with -1 if it is undone.
 * The account is empty if the line names none.
 */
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
