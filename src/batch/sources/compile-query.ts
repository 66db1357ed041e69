// Compiles a batch's `query` to SQL, with the function that turns the values which come back into the row that Drizzle
// or `pg` would give.
import {
  Column,
  type DriverValueDecoder,
  getTableName,
  is,
  isSQLWrapper,
  type Query,
  SQL,
  Subquery,
} from 'drizzle-orm';
import { drizzle, type NodePgDatabase } from 'drizzle-orm/node-postgres';
import { PgDialect, PgSelectBase, type SelectedFieldsOrdered } from 'drizzle-orm/pg-core';
import pg from 'pg';
import { Refusal } from '../../base/errors.js';
import type { Casing } from '../../db/database.js';
import { isSqlText } from '../../db/plain-sql.js';
import { appParser, type Parser } from '../../db/type-parsers.js';
import { copyOfSlot } from '../context.js';
import type { QueryReading } from '../definition.js';
import type { Slot } from '../options.js';

/** A row's values in PostgreSQL's own text. */
export type Values = (string | null)[];

type Row = Record<string, unknown>;

/** A column of the query's result. `type` is its OID. */
export interface Field {
  name: string;
  type: number;
}

export interface CompiledQuery {
  text: string;
  values: readonly unknown[];
  /** The properties of a row, where Drizzle names them and the database does not. */
  selected?: string;
  rowMaker: (fields: Field[]) => (values: Values) => Row;
}

/**
 * The internals of a prepared Drizzle select that say how to make its rows. Drizzle's own mapping takes longer than all
 * the rest of a batch.
 */
interface PreparedSelect {
  getQuery: () => Query;
  fields: SelectedFieldsOrdered;
  joinsNotNullableMap: Record<string, boolean>;
}

/** A database that builds queries and runs none. */
export function queryBuilder(casing?: Casing): NodePgDatabase {
  // The client never answers, so an async `query` that awaits its select leaves no rejection behind when it is refused.
  const client = { query: () => new Promise(() => undefined) };
  return drizzle({ client: client as unknown as pg.Pool, casing });
}

/** Makes flat rows, under the names that the database gives the columns. */
function rowsByNames(parserOf: (type: number) => Parser, setting: string): CompiledQuery['rowMaker'] {
  return (fields) => {
    const duplicate = fields.find(({ name }, index) => fields.findIndex((other) => other.name === name) < index);
    if (duplicate)
      throw new Refusal('job-code', `${setting}.query has two columns named ${duplicate.name}; rename one with AS`);
    const columns = fields.map(({ name, type }) => ({ name, parse: parserOf(type) }));
    return (values) => {
      const row: Row = {};
      let index = 0;
      for (const { name, parse } of columns) {
        const text = values[index++] ?? null;
        row[name] = text === null ? null : parse(text);
      }
      return row;
    };
  };
}

function decoderOf(field: SelectedFieldsOrdered[number]['field']): DriverValueDecoder<unknown, unknown> {
  if (is(field, Column)) return field;
  const expression: unknown = is(field, SQL) ? field : is(field, Subquery) ? field._.sql : field.sql;
  return (expression as { decoder: DriverValueDecoder<unknown, unknown> }).decoder;
}

/**
 * The nested objects that an outer join may leave without a row, each with the indexes of its values. Drizzle makes
 * such an object null.
 */
function optionalGroups({ fields, joinsNotNullableMap }: PreparedSelect): [string, number[]][] {
  const names = new Set(fields.flatMap(({ path }) => (path.length === 2 ? path.slice(0, 1) : [])));
  return [...names].flatMap((name): [string, number[]][] => {
    const members = fields.flatMap(({ path, field }, index) =>
      path[0] === name && is(field, Column) ? { index, table: getTableName(field.table) } : [],
    );
    const [table, another] = new Set(members.map((member) => member.table));
    return table && !another && !joinsNotNullableMap[table] ? [[name, members.map(({ index }) => index)]] : [];
  });
}

/** Makes rows in the shape of a Drizzle select, nested objects included. */
function rowsAsSelected(prepared: PreparedSelect): CompiledQuery['rowMaker'] {
  return (fields) => {
    const groups = optionalGroups(prepared);
    const columns = prepared.fields.map(({ path, field }, index) => ({
      parents: path.slice(0, -1),
      name: path.at(-1) ?? '',
      parse: appParser(fields[index]?.type ?? 0),
      decoder: decoderOf(field),
    }));
    return (values) => {
      const row: Row = {};
      let index = 0;
      for (const { parents, name, parse, decoder } of columns) {
        const text = values[index++] ?? null;
        const parsed = text === null ? null : parse(text);
        let holder = row;
        for (const parent of parents) holder = (holder[parent] ??= {}) as Row;
        holder[name] = parsed === null ? null : decoder.mapFromDriverValue(parsed);
      }
      for (const [name, indexes] of groups) if (indexes.every((at) => values[at] === null)) row[name] = null;
      return row;
    };
  };
}

export function compileQuery(
  { query }: QueryReading,
  slot: Slot,
  casing: Casing | undefined,
  setting: string,
): CompiledQuery {
  const built = typeof query === 'string' ? { text: query } : query({ ...copyOfSlot(slot), db: queryBuilder(casing) });
  if (is(built, PgSelectBase)) {
    const prepared = built.prepare('') as unknown as PreparedSelect;
    const { sql: text, params: values } = prepared.getQuery();
    const selected = prepared.fields.map(({ path }) => path.join('.')).join(', ');
    return { text, values, selected, rowMaker: rowsAsSelected(prepared) };
  }
  if (is(built, SQL)) {
    const { sql: text, params: values } = new PgDialect({ casing }).sqlToQuery(built);
    return { text, values, rowMaker: rowsByNames(appParser, setting) };
  }
  const { sql: text, parameters } = (built ?? {}) as { sql?: unknown; parameters?: unknown[] };
  const plain = isSqlText(built) ? built : { text, values: parameters };
  if (isSqlText(plain) && !isSQLWrapper(built)) {
    const rowMaker = rowsByNames((type) => pg.types.getTypeParser(type) as Parser, setting);
    return { text: plain.text, values: plain.values ?? [], rowMaker };
  }
  throw new Refusal(
    'job-code',
    `${setting}.query must be a string itself, or return db.select(…), sql\`…\` or { text, values }, and must not be async, as Daybreak runs the query`,
  );
}
