import type { Database } from '../db/database.js';
import { createIndexStatement, factsOf, isIndexedBy, isUniqueKey } from '../db/indexes.js';
import type { Transaction } from '../db/transaction.js';
import { checked, nameOf } from '../db/user-tables.js';
import { Refusal } from '../base/errors.js';
import type { TableReading } from './definition.js';

/** Refuses a key that could skip or repeat rows, and returns a warning if it will be slow. */
export async function checkKey(
  db: Database | Transaction,
  setting: string,
  read: TableReading,
  casing: Database['casing'],
): Promise<string[]> {
  const names = read.key.map((column) => nameOf(column, casing));
  await checked(setting, db.select().from(read.table).limit(0).execute());
  const facts = await factsOf(db, read.table);
  const nullable = names.find((name) => !facts.notNull.includes(name));
  if (nullable) {
    throw new Refusal(
      'unfit-database',
      `${setting}.key: ${nullable} can be null, and paging would miss those rows; make it NOT NULL, or page by the primary key`,
    );
  }
  if (!isUniqueKey(facts, names)) {
    throw new Refusal(
      'unfit-database',
      `${setting}.key: (${names.join(', ')}) is not unique, and paging would miss rows that share it; ` +
        `add the primary key to \`key\`, or run ${createIndexStatement(read.table, names, true)}`,
    );
  }
  return isIndexedBy(facts, names)
    ? []
    : [`${setting}.key has no index, so each chunk may scan the table; run ${createIndexStatement(read.table, names)}`];
}
