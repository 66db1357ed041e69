// Picks a few open rows out of many, by what they are indexed on.
import { type SQL, sql } from 'drizzle-orm';
import type { DecidedRow } from '../db/schema/decisions.js';
import { REFERENCE_HASH, ROW_ID_KEY, TAG_OF_TWINS } from '../db/schema/reconcile.js';
import { rowIdArray } from './rows.js';

/** Past this many, reading all rows once is quicker than looking each up. */
const MOST_LOOKED_UP = 1000;

/** The rows that have any of these. A tag also picks its twins. */
export interface RowKeys {
  rowIds?: string[];
  tags?: string[];
  references?: string[];
}

/** Some rows, and those whose kind of break can change with them: any with their reference. */
export function relatedTo(rows: Pick<DecidedRow, 'tag' | 'reference'>[]): RowKeys {
  return { tags: rows.map(({ tag }) => tag), references: rows.map(({ reference }) => reference).filter(Boolean) };
}

export function areFew({ rowIds = [], tags = [], references = [] }: RowKeys): boolean {
  return rowIds.length + tags.length + references.length <= MOST_LOOKED_UP;
}

/** Tests a row. Without keys, every row passes. */
export function hasOneOf(keys?: RowKeys): SQL {
  if (!keys) return sql`true`;
  const { rowIds = [], tags = [], references = [] } = keys;
  const texts = (values: string[]): SQL => sql`${sql.param([...new Set(values)])}::text[]`;
  const isIn = (value: SQL, list: SQL): SQL =>
    areFew(keys) ? sql`${value} = any(${list})` : sql`${value} in (select unnest(${list}))`;
  const hasItsHash = sql`${REFERENCE_HASH} = any(array(select hashtext(unnest(${texts(references)})))) and`;
  const tests = [
    rowIds.length > 0 && isIn(ROW_ID_KEY, rowIdArray(rowIds)),
    tags.length > 0 && isIn(TAG_OF_TWINS, texts(tags.map((tag) => tag.slice(0, 12)))),
    references.length > 0 && sql`(${hasItsHash.if(areFew(keys))} ${isIn(sql`reference`, texts(references))})`,
  ].filter((test) => test !== false);
  return tests.length ? sql`(${sql.join(tests, sql` or `)})` : sql`false`;
}
