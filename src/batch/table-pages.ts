import { getTableColumns, type SQL, sql } from 'drizzle-orm';
import type { PgColumn } from 'drizzle-orm/pg-core';
import { type Queryable, rowsOf } from '../db/database.js';
import type { TableReading } from './definition.js';
import type { Slot } from './options.js';
import type { Entry } from './source.js';

/** A key's values as PostgreSQL's own text. A `Date` would lose microseconds, and a number the end of a bigint. */
export type Key = string[];

/** The queries that page through a table by its key. */
export class TablePages {
  private readonly fields: { property: string; column: PgColumn; alias: string }[];
  private readonly key: SQL;
  private readonly keyAsText: SQL;
  private readonly rows: SQL;

  constructor(
    private readonly read: TableReading,
    slot: Slot,
  ) {
    const where = typeof read.where === 'function' ? read.where(slot) : read.where;
    this.fields = Object.entries(getTableColumns(read.table)).map(([property, column], place) => ({
      property,
      column,
      alias: `c${place}`,
    }));
    this.key = sql.join(read.key, sql`, `);
    this.keyAsText = sql.join(
      read.key.map((column, place) => sql`${column}::text as ${sql.identifier(`k${place}`)}`),
      sql`, `,
    );
    this.rows = sql`from ${read.table} where (${where ?? sql`true`})`;
  }

  /** The row that Drizzle's own select would give, made only when it is needed so that it is garbage again soon. */
  rowOf(values: Entry['values']): Record<string, unknown> {
    const row: Record<string, unknown> = {};
    for (const { property, column, alias } of this.fields) {
      const value = values[alias];
      row[property] = value === null ? null : column.mapFromDriverValue(value);
    }
    return row;
  }

  keyOf(text: string): Key {
    return this.read.key.length === 1 ? [text] : (JSON.parse(text) as Key);
  }

  async count(db: Queryable): Promise<number> {
    return Number((await rowsOf<{ count: string }>(db, sql`select count(*) ${this.rows}`))[0]?.count);
  }

  lastKey(db: Queryable): Promise<Key | undefined> {
    return this.oneKey(
      db,
      sql`order by ${sql.join(
        this.read.key.map((column) => sql`${column} desc`),
        sql`, `,
      )}`,
    );
  }

  /** The key that is `rows` rows after another. */
  keyAfter(db: Queryable, after: Key | null, rows: number): Promise<Key | undefined> {
    return this.oneKey(db, sql`${this.compare('>', after)} order by ${this.key} offset ${rows - 1}`);
  }

  page(db: Queryable, after: Key | null, end: Key, limit: number): Promise<Entry[]> {
    return this.entries(
      db,
      sql`${this.compare('>', after)} ${this.compare('<=', end)} order by ${this.key} limit ${limit}`,
    );
  }

  withKeys(db: Queryable, keys: Key[]): Promise<Entry[]> {
    return this.entries(
      db,
      sql`and (${this.key}) in (${sql.join(
        keys.map((key) => sql`${key}`),
        sql`, `,
      )}) order by ${this.key}`,
    );
  }

  private compare(operator: '>' | '<=', key: Key | null): SQL {
    return key ? sql`and (${this.key}) ${sql.raw(operator)} ${key}` : sql``;
  }

  private keyIn(found: Record<string, unknown>): Key {
    return this.read.key.map((_, place) => found[`k${place}`] as string);
  }

  private async oneKey(db: Queryable, rest: SQL): Promise<Key | undefined> {
    const [found] = await rowsOf<Record<string, unknown>>(
      db,
      sql`select ${this.keyAsText} ${this.rows} ${rest} limit 1`,
    );
    return found && this.keyIn(found);
  }

  private async entries(db: Queryable, rest: SQL): Promise<Entry[]> {
    const selected = sql.join(
      this.fields.map(({ column, alias }) => sql`${column} as ${sql.identifier(alias)}`),
      sql`, `,
    );
    const found = await rowsOf<Entry['values']>(db, sql`select ${selected}, ${this.keyAsText} ${this.rows} ${rest}`);
    const isSingle = this.read.key.length === 1;
    return found.map((values) => ({
      key: isSingle ? (values['k0'] as string) : JSON.stringify(this.keyIn(values)),
      values,
    }));
  }
}
