// Packs a chunk of a file's lines into a few large query parameters, which one insert unpacks.
import { type SQL, sql } from 'drizzle-orm';
import { TextColumn } from '../../db/text-column.js';
import type { SetAsideItem } from '../../engine/set-aside.js';
import type { LineBatch, StatementLine } from '../../statements/statement.js';
import { storeRows } from './row-blocks.js';

const MAX_BYTES = 4_000_000;
const MAX_ROWS = 60_000;

const positionOf = ({ line, number }: { line: number; number?: number }): number => number ?? line;

/** Ascending numbers, held as ranges. A file's line numbers are one range, or a few. */
class NumberRanges {
  private readonly firsts: number[] = [];
  private readonly lasts: number[] = [];

  add(number: number): void {
    if (this.lasts.at(-1) === number - 1) this.lasts.pop();
    else this.firsts.push(number);
    this.lasts.push(number);
  }

  /** Every number, as an SQL array. */
  asArray(): SQL {
    const [firsts, lasts] = [this.firsts, this.lasts].map((ends) => sql`${`{${ends.join()}}`}::integer[]`);
    return sql`array(select generate_series(first, last) from unnest(${firsts}, ${lasts}) as ranges (first, last))`;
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

  private positions = new NumberRanges();
  /** Each distinct date, with its index in `lineDates`, counting from 1 as SQL does. So a date is parsed only once. */
  private dates = new Map<string | null, number>();
  /** Readers turn every line end into a line feed or a space, so a `TextColumn` can hold any of their values. */
  private readonly columns = {
    date: new TextColumn('integer'),
    currency: new TextColumn(),
    written_reference: new TextColumn(),
    amount: new TextColumn('numeric'),
    text: new TextColumn(),
  };
  /** A file's lines either all have details or none has. */
  private detailColumns?: { details: TextColumn; identity: TextColumn };

  private get allColumns(): Record<string, TextColumn> {
    return { ...this.columns, ...this.detailColumns };
  }

  get isFull(): boolean {
    const bytes = Object.values(this.allColumns).reduce((sum, { length }) => sum + length, 0);
    return bytes >= MAX_BYTES || this.rows >= MAX_ROWS;
  }

  /** Empties the pack, for the lines that come after `position`. */
  startAfter(position: number): void {
    this.position = position;
    this.rows = 0;
    this.setAside = [];
    this.positions = new NumberRanges();
    this.dates = new Map();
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

    for (const line of lines) this.positions.add(positionOf(line));
    const { columns } = this;
    columns.date.append(lines.map(({ date, bookedOn }) => this.indexOfDate(bookedOn ?? date)));
    columns.currency.append(lines.map(({ currency }) => currency));
    columns.written_reference.append(lines.map(({ reference }) => reference));
    columns.amount.append(lines.map(({ amount }) => amount));
    columns.text.append(lines.map(({ text }) => text));
    if (first.details) this.addDetails(lines);
  }

  private indexOfDate(date: string | null): number {
    let index = this.dates.get(date);
    if (index === undefined) this.dates.set(date, (index = this.dates.size + 1));
    return index;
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
    return [...this.dates.keys()];
  }

  /** `sourceIds` has the source for each of `lineDates`. */
  insertInto(sourceIds: number[]): SQL {
    const [first = 0] = sourceIds;
    const sourceId = sourceIds.every((id) => id === first) ? first : sql`(${sql.param(sourceIds)}::integer[])[date]`;
    const unpacked = Object.entries({ line: this.positions, ...this.allColumns }).map(
      ([name, column]) => sql`unnest(${column.asArray()}) as ${sql.identifier(name)}`,
    );
    const rows = sql`
      select *, coalesce(written_reference, '') collate "C" as reference
      from (select ${sql.join(unpacked, sql`, `)}) as sent`;
    return storeRows(sourceId, {
      rows,
      currencyCode: sql`currency`,
      extras: {
        dates: sql`(${sql.param(this.lineDates)}::date[])[date]`,
        texts: sql`text`,
        ...(this.detailColumns && { details: sql`details`, identities: sql`identity` }),
      },
    });
  }
}
