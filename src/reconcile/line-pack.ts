import { type SQL, sql } from 'drizzle-orm';
import type { SetAsideItem } from '../engine/set-aside.js';
import type { Batch, StatementLine } from '../statements/statement.js';
import { storeRows } from './row-blocks.js';

const MOST_CHARACTERS = 3_000_000;
/** Ends each value. Readers turn every line end into `\n` or a space, so no value holds it. */
const END = '\r';

const positionOf = ({ line, number }: { line: number; number?: number }): number => number ?? line;

const COLUMNS = {
  line: positionOf,
  reference: (line) => line.reference,
  amount: (line) => line.amount,
  currency: (line) => line.currency,
  date: (line) => line.date ?? '',
  text: (line) => line.text,
  details: ({ details, line, number }) => (details ? JSON.stringify(number ? { ...details, line } : details) : ''),
  identity: (line) => line.identity ?? '',
} satisfies Record<string, (line: StatementLine) => string | number>;

type Column = keyof typeof COLUMNS;

/** A chunk of a file's lines, as one text for each column, which is far cheaper to hold and send than an array. */
export class LinePack {
  rows = 0;
  hasOneLineEach = true;
  readonly setAside: SetAsideItem[] = [];
  private readonly texts = new Map<Column, string[]>();
  private characters = 0;

  /** Lines up to `position` are already stored, and are passed over. */
  constructor(public position: number) {}

  get isFull(): boolean {
    return this.characters >= MOST_CHARACTERS;
  }

  add(batch: Batch): void {
    const lines = batch.lines.filter((line) => positionOf(line) > this.position);
    const rejected = batch.rejected.filter((line) => positionOf(line) > this.position);
    this.setAside.push(...rejected.map(({ line, reason, content }) => ({ item: String(line), reason, content })));
    this.position = Math.max(
      this.position,
      ...[lines.at(-1), rejected.at(-1)].map((last) => (last ? positionOf(last) : 0)),
    );
    const [first] = lines;
    if (!first) return;
    this.rows += lines.length;
    this.hasOneLineEach = first.number === undefined;
    // A file's lines either all have details or none has.
    for (const column of (Object.keys(COLUMNS) as Column[]).slice(0, first.details ? undefined : -2)) {
      const text = lines.map<string | number>(COLUMNS[column]).join(END);
      this.characters += text.length;
      this.texts.set(column, [...(this.texts.get(column) ?? []), text]);
    }
  }

  insertInto(sourceId: number): SQL {
    // An empty value comes out as null, and so does the one value of a column that is the empty string.
    const values = (Object.keys(COLUMNS) as Column[]).map(
      (column) =>
        sql`unnest(string_to_array(${this.texts.get(column)?.join(END) ?? ''}, ${END}, '')) as ${sql.identifier(column)}`,
    );
    const rows = sql`
      select line::integer, coalesce(reference, '') collate "C" as reference, amount::numeric, currency, date::date, text, details, identity::bigint
      from (select ${sql.join(values, sql`, `)}) as sent`;
    return storeRows(sourceId, rows, {
      dates: sql`date`,
      texts: sql`text`,
      ...(this.texts.has('details') && { details: sql`details`, identities: sql`identity` }),
    });
  }
}
