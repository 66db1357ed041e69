import { type SQL, sql } from 'drizzle-orm';
import { type Queryable, queryRows } from '../../db/database.js';
import type { TableReading } from '../definition.js';
import { type PackedPage, PackedRows } from './packed-rows.js';
import type { Entry } from './source.js';

/** A key's values as PostgreSQL's own text. A `Date` would lose microseconds, and a number the end of a bigint. */
export type Key = string[];

export interface TablePage extends PackedPage {
  isLast: boolean;
}

/** Keyset pagination: the queries that page through a table by its key. */
export class TablePages {
  private readonly packed: PackedRows;
  private readonly key: SQL;
  private readonly keyAsText: SQL;
  private readonly rows: SQL;

  constructor(
    private readonly read: TableReading,
    readonly where: SQL | undefined,
  ) {
    this.packed = new PackedRows(read);
    this.key = sql.join(read.key, sql`, `);
    this.keyAsText = sql.join(
      read.key.map((column, index) => sql`${column}::text as ${sql.identifier(`k${index}`)}`),
      sql`, `,
    );
    this.rows = sql`from ${read.table} where (${where ?? sql`true`})`;
  }

  /** Reads a key from its text, as an entry or a checkpoint has it. */
  keyOf(text: string): Key {
    return this.read.key.length === 1 ? [text] : (JSON.parse(text) as Key);
  }

  async count(db: Queryable): Promise<number> {
    return Number((await queryRows<{ count: string }>(db, sql`select count(*) ${this.rows}`))[0]?.count);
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

  /**
   * The rows with keys in `(after, end]`. Without an `end` there were no rows when the run began, and the page is
   * empty.
   */
  async page(db: Queryable, after: Key | null, end: Key | null, limit: number): Promise<TablePage> {
    const range = end ? sql`${this.compare('>', after)} ${this.compare('<=', end)}` : sql`and false`;
    const page = await this.packed.read(db, sql`${this.rows} ${range} order by ${this.key} limit ${limit}`);
    return { ...page, isLast: !page.isCut && page.entries.length < limit };
  }

  /** Whether several rows have this key. */
  async repeats(db: Queryable, key: Key): Promise<boolean> {
    return (await queryRows(db, sql`select ${this.rows} ${this.compare('=', key)} limit 2`)).length > 1;
  }

  /** The rows that have these keys and still meet the `where`. */
  async withKeys(db: Queryable, keys: Key[], after: Key | null = null): Promise<Entry[]> {
    const listed = sql.join(
      keys.map((key) => sql`${key}`),
      sql`, `,
    );
    const rows = sql`${this.rows} and (${this.key}) in (${listed}) ${this.compare('>', after)} order by ${this.key}`;
    const { entries, isCut } = await this.packed.read(db, rows);
    const last = isCut && entries.at(-1);
    return last ? [...entries, ...(await this.withKeys(db, keys, this.keyOf(last.key)))] : entries;
  }

  private compare(operator: '>' | '<=' | '=', key: Key | null): SQL {
    return key ? sql`and (${this.key}) ${sql.raw(operator)} ${key}` : sql``;
  }

  private async oneKey(db: Queryable, rest: SQL): Promise<Key | undefined> {
    const [found] = await queryRows<Record<string, unknown>>(
      db,
      sql`select ${this.keyAsText} ${this.rows} ${rest} limit 1`,
    );
    return found && this.read.key.map((_, index) => found[`k${index}`] as string);
  }
}
