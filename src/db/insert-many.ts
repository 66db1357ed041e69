import { getTableColumns, type InferInsertModel, is, SQL, sql } from 'drizzle-orm';
import { CasingCache } from 'drizzle-orm/casing';
import type { PgColumn, PgTable } from 'drizzle-orm/pg-core';
import { type Queryable, rowsOf } from './database.js';
import { qualifiedName } from './user-tables.js';

export interface InsertOptions {
  /** The columns of a unique key. A row that is already there is updated with the columns that were given. */
  upsertOn?: PgColumn[];
  /** Leaves a row that is already there as it is. */
  ignoreConflicts?: boolean;
}

type Row = Record<string, unknown>;

interface ColumnType {
  name: string;
  /** Without its length, as a cast to `varchar(10)` would cut a longer text short in silence. */
  type: string;
  isArray: boolean;
}

const typesByTable = new WeakMap<PgTable, ColumnType[]>();

async function typesOf(db: Queryable, table: PgTable): Promise<ColumnType[]> {
  const types =
    typesByTable.get(table) ??
    (await rowsOf<ColumnType>(
      db,
      sql`select attname as name, format_type(atttypid, -1) as type, typcategory = 'A' as "isArray"
          from pg_attribute join pg_type t on t.oid = atttypid where attrelid = ${qualifiedName(table)}::regclass and attnum > 0`,
    ));
  typesByTable.set(table, types);
  return types;
}

/** Runs of rows that give the same columns, so that a column which a row leaves out gets its default. */
function* runsOfLikeRows(rows: Row[], properties: string[]): Generator<Row[], void> {
  for (let start = 0, end = 1; start < rows.length; end += 1) {
    const [first = {}, row] = [rows[start], rows[end]];
    if (row && properties.every((name) => (row[name] === undefined) === (first[name] === undefined))) continue;
    yield rows.slice(start, end);
    start = end;
  }
}

function valuesOf(rows: Row[], property: string, column: PgColumn): unknown[] {
  return rows.map((row) => {
    const value = row[property] === undefined ? (column.defaultFn ?? column.onUpdateFn)?.() : row[property];
    if (typeof value === 'object' && is(value, SQL))
      throw new TypeError(`insertMany takes values, not SQL, for ${property}`);
    return value === null ? null : column.mapToDriverValue(value);
  });
}

/** The driver would quote and escape each number, which takes longer than the insert. */
function asArray(values: unknown[]): unknown[] | string {
  return values.every((value) => Number.isFinite(value)) ? `{${values.join()}}` : values;
}

/**
 * Inserts any number of rows, as one array for each column. It is several times faster than `insert().values()`, and
 * has no limit on parameters.
 */
export async function insertMany<Table extends PgTable>(
  db: Queryable,
  table: Table,
  rows: InferInsertModel<Table>[],
  { upsertOn, ignoreConflicts }: InsertOptions = {},
): Promise<void> {
  const columns = Object.entries<PgColumn>(getTableColumns(table));
  const types = await typesOf(db, table);
  const snakeCase = new CasingCache('snake_case');
  const camelCase = new CasingCache('camelCase');
  const typeOf = (column: PgColumn): ColumnType => {
    const names = [column.name, snakeCase.getColumnCasing(column), camelCase.getColumnCasing(column)];
    return (
      names.flatMap((name) => types.filter((type) => type.name === name))[0] ?? {
        name: column.name,
        type: 'text',
        isArray: false,
      }
    );
  };
  const nameOf = (column: PgColumn): SQL => sql`${sql.identifier(typeOf(column).name)}`;
  const list = (parts: SQL[]): SQL => sql.join(parts, sql`, `);

  for (const alike of runsOfLikeRows(
    rows,
    columns.map(([property]) => property),
  )) {
    const isGiven = ([property]: [string, PgColumn]): boolean => alike[0]?.[property] !== undefined;
    const sent = columns.filter((entry) => isGiven(entry) || entry[1].defaultFn || entry[1].onUpdateFn);
    const selected = sent.map(([property, column]) => {
      const { type, isArray } = typeOf(column);
      const values = sql.param(asArray(valuesOf(alike, property, column)));
      // An array of arrays would be flattened, so those travel as text.
      return isArray ? sql`unnest(${values}::text[])::${sql.raw(type)}` : sql`unnest(${values}::${sql.raw(type)}[])`;
    });
    const updates = sent
      .filter((entry) => (isGiven(entry) || entry[1].onUpdateFn) && !upsertOn?.includes(entry[1]))
      .map(([, column]) => sql`${nameOf(column)} = excluded.${nameOf(column)}`);
    const action =
      updates.length && upsertOn && !ignoreConflicts ? sql`do update set ${list(updates)}` : sql`do nothing`;
    const onConflict = sql`on conflict ${sql`(${list((upsertOn ?? []).map(nameOf))})`.if(upsertOn)} ${action}`;
    await db.execute(
      sql`insert into ${table} (${list(sent.map(([, column]) => nameOf(column)))}) select ${list(selected)} ${onConflict.if(upsertOn ?? ignoreConflicts)}`,
    );
  }
}
