// Packs a chunk of a file's lines into a few large query parameters, which one insert unpacks.
import { type SQL, sql } from 'drizzle-orm';
import { IntegerColumn, TextColumn } from '../../db/column-buffer.js';
import type { SetAsideItem } from '../../engine/set-aside.js';
import type { LineBatch, StatementLine } from '../../statements/statement.js';
import { storeRows } from './row-blocks.js';

const MAX_BYTES = 4_000_000;

const positionOf = ({ line, number }: { line: number; number?: number }): number => number ?? line;

/** Dictionary encoding, for a column with few distinct values: each is sent and parsed only once. */
class Dictionary<Value> {
  private readonly known = new Map<Value, number>();

  /** A value's index in `values`, counting from 1 as SQL does. */
  indexOf(value: Value): number {
    let index = this.known.get(value);
    if (index === undefined) this.known.set(value, (index = this.known.size + 1));
    return index;
  }

  get values(): Value[] {
    return [...this.known.keys()];
  }
}

/** A chunk of a file's lines, column by column, which is far cheaper to hold, send and store than line by line. */
export class LinePack {
  rows = 0;
  /** Lines up to here are in this pack or already stored, and are passed over. */
  position = 0;
  /** Each row is one line of the file, so the file's line count tells how many rows to expect. */
  hasOneLineEach = true;
  setAside: SetAsideItem[] = [];

  private currencies = new Dictionary<string>();
  private dates = new Dictionary<string | null>();
  /** Readers turn every line end into a line feed or a space, so a `TextColumn` can hold any of their values. */
  private readonly columns = {
    line: new IntegerColumn(),
    currency: new IntegerColumn(),
    date: new IntegerColumn(),
    written_reference: new TextColumn(),
    amount: new TextColumn('numeric'),
    text: new TextColumn(),
  };
  /** A file's lines either all have details or none has. */
  private detailColumns?: { details: TextColumn; identity: TextColumn };

  private get allColumns(): Record<string, IntegerColumn | TextColumn> {
    return { ...this.columns, ...this.detailColumns };
  }

  get isFull(): boolean {
    return Object.values(this.allColumns).reduce((bytes, { length }) => bytes + length, 0) >= MAX_BYTES;
  }

  /** Empties the pack, for the lines that come after `position`. */
  startAfter(position: number): void {
    this.position = position;
    this.rows = 0;
    this.setAside = [];
    this.currencies = new Dictionary();
    this.dates = new Dictionary();
    for (const column of Object.values(this.allColumns)) column.clear();
  }

  add(batch: LineBatch): void {
    const lines = batch.lines.filter((line) => positionOf(line) > this.position);
    const rejected = batch.rejected.filter((line) => positionOf(line) > this.position);
    this.setAside.push(
      ...rejected.map(({ line, reason, content }) => ({ item: String(line), reason: reason.render(), content })),
    );
    this.position = Math.max(
      this.position,
      ...[lines.at(-1), rejected.at(-1)].map((last) => (last ? positionOf(last) : 0)),
    );
    const [first] = lines;
    if (!first) return;
    this.hasOneLineEach = first.number === undefined;
    this.rows += lines.length;

    const { columns, currencies, dates } = this;
    columns.line.append(lines, positionOf);
    columns.currency.append(lines, ({ currency }) => currencies.indexOf(currency));
    columns.date.append(lines, ({ date, bookedOn }) => dates.indexOf(bookedOn ?? date));
    columns.written_reference.append(lines.map(({ reference }) => reference));
    columns.amount.append(lines.map(({ amount }) => amount));
    columns.text.append(lines.map(({ text }) => text));
    if (first.details) this.addDetails(lines);
  }

  private addDetails(lines: StatementLine[]): void {
    const columns = (this.detailColumns ??= { details: new TextColumn(), identity: new TextColumn('bigint') });
    columns.details.append(
      lines.map(({ details, line, number }) => JSON.stringify(number ? { ...details, line } : details)),
    );
    columns.identity.append(lines.map(({ identity }) => identity ?? ''));
  }

  /** The distinct dates of its lines. */
  get lineDates(): (string | null)[] {
    return this.dates.values;
  }

  /** `sourceIds` has the source for each of `lineDates`. */
  insertInto(sourceIds: number[]): SQL {
    const [first = 0] = sourceIds;
    const sourceId = sourceIds.every((id) => id === first) ? first : sql`(${sql.param(sourceIds)}::integer[])[date]`;
    const unpacked = Object.entries(this.allColumns).map(
      ([name, column]) => sql`unnest(${column.asArray()}) as ${sql.identifier(name)}`,
    );
    const rows = sql`
      select *, coalesce(written_reference, '') collate "C" as reference
      from (select ${sql.join(unpacked, sql`, `)}) as sent`;
    return storeRows(sourceId, {
      rows,
      currencyCode: sql`(${sql.param(this.currencies.values)}::text[])[currency]`,
      extras: {
        dates: sql`(${sql.param(this.dates.values)}::date[])[date]`,
        texts: sql`text`,
        ...(this.detailColumns && { details: sql`details`, identities: sql`identity` }),
      },
    });
  }
}
