import { sql } from 'drizzle-orm';
import type { PgTable } from 'drizzle-orm/pg-core';
import { only, type Queryable, rowsOf } from './database.js';
import { qualifiedName } from './user-tables.js';

export interface Index {
  /** In order. An expression is null. */
  columns: (string | null)[];
  isUnique: boolean;
  isPartial: boolean;
}

/** What the catalog guarantees about a table, whatever its Drizzle declaration claims. */
export interface TableFacts {
  indexes: Index[];
  notNull: string[];
}

export async function factsOf(db: Queryable, table: PgTable): Promise<TableFacts> {
  const relation = sql`${qualifiedName(table)}::regclass`;
  const query = sql`
    select array(select attname::text from pg_attribute where attrelid = ${relation} and attnotnull) as "notNull",
      (select coalesce(json_agg(json_build_object('isUnique', indisunique, 'isPartial', indpred is not null, 'columns',
          array(select attname from unnest(indkey) with ordinality as k (attnum, place)
            left join pg_attribute a on a.attrelid = indrelid and a.attnum = k.attnum where place <= indnkeyatts order by place))), '[]')
        from pg_index join pg_class c on c.oid = indexrelid join pg_am m on m.oid = c.relam
        where indrelid = ${relation} and indisvalid and amname = 'btree') as indexes`;
  return only(await rowsOf<TableFacts>(db, query));
}

export function isUniqueKey({ indexes }: TableFacts, columns: string[]): boolean {
  return indexes.some(
    (index) =>
      index.isUnique && !index.isPartial && index.columns.every((name) => name !== null && columns.includes(name)),
  );
}

/** Whether an index gives rows in the order of these columns. A partial one is trusted to fit the job's `where`. */
export function isIndexedBy({ indexes }: TableFacts, columns: string[]): boolean {
  return indexes.some((index) => {
    const leading = index.isUnique ? columns.slice(0, index.columns.length) : columns;
    return leading.every((name, place) => index.columns[place] === name);
  });
}

export function createIndexStatement(table: PgTable, columns: string[], unique = false): string {
  const names = columns.map((name) => `"${name.replaceAll('"', '""')}"`).join(', ');
  return `CREATE ${unique ? 'UNIQUE ' : ''}INDEX CONCURRENTLY ON ${qualifiedName(table)} (${names});`;
}
