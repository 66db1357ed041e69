// Evaluates a query once and keeps its rows, in blocks. Paging the query itself would need a key, would evaluate an
// aggregate again for each chunk, and would give a resumed run other rows.
import { randomUUID } from 'node:crypto';
import { and, asc, eq, gt, sql } from 'drizzle-orm';
import type pg from 'pg';
import { Failure } from '../base/errors.js';
import { type Queryable, rowsOf } from '../db/database.js';
import { checkRelations } from '../db/row-security.js';
import { inputBlocks } from '../db/schema/runs.js';
import { clientOf, type Transaction } from '../db/transaction.js';
import { checked } from '../db/user-tables.js';
import { settingOf, type StepContext } from './context.js';
import type { ChunkStep, QueryReading } from './definition.js';
import { planQuery, type Values } from './query-plan.js';
import type { Entry, Reader, Source, StepPlan } from './source.js';

/** Few rows come first, as each may be large. */
const FIRST_BLOCK_ROWS = 10;
const MOST_BLOCK_ROWS = 5000;
const BLOCK_BYTES = 500_000;
const MOST_PAGE_BYTES = 16_000_000;

const asItIs = (text: string): string => text;
const AS_TEXT = { getTypeParser: () => asItIs } as pg.CustomTypesConfig;

type MakeRow = (values: Values) => Record<string, unknown>;

class QueryEntry implements Entry {
  constructor(
    private readonly makeRow: MakeRow,
    private readonly values: Values,
    private readonly number: number | string,
  ) {}

  get key(): string {
    return `row ${this.number}`;
  }

  row(): Record<string, unknown> {
    return this.makeRow(this.values);
  }

  toKeep(): { content: string; payload: Buffer } {
    const content = JSON.stringify(this.values);
    return { content, payload: Buffer.from(content) };
  }
}

/** Planning a query locks each relation that it reads, however the query names it. */
async function relationsRead(tx: Queryable): Promise<string[]> {
  const found = await rowsOf<{ name: string }>(
    tx,
    sql`select distinct relation::regclass::text as name from pg_locks join pg_class c on c.oid = relation
        where pid = pg_backend_pid() and mode = 'AccessShareLock' and (relrowsecurity or relkind = 'v')`,
  );
  return found.map(({ name }) => name);
}

export function querySource(context: StepContext<ChunkStep>, read: QueryReading): Source {
  const { db, step, slot } = context;
  const setting = `${settingOf(context)}.read`;
  const { text, values, rowMaker } = planQuery(read, slot, db.casing, setting);

  async function plan(tx: Transaction, checkpointId?: number): Promise<StepPlan> {
    const client = clientOf(tx);
    // Otherwise a cursor is planned for its first rows, and not for all.
    await tx.execute(sql`set local cursor_tuple_fraction = 1`);
    const declare = { text: `declare input no scroll cursor for ${text}`, queryMode: 'extended' };
    await checked(`${setting}.query`, client.query(declare, [...values]));
    await checkRelations(tx, setting, await relationsRead(tx), read.scopedByPolicy);
    const fetchRows = (count: number): Promise<pg.QueryArrayResult<Values>> =>
      client.query({ text: `fetch ${count} from input`, rowMode: 'array', types: AS_TEXT });

    const id = randomUUID();
    let page = await fetchRows(FIRST_BLOCK_ROWS);
    const fields = page.fields.map(({ name, dataTypeID }) => ({ name, type: dataTypeID }));
    rowMaker(fields);
    let rows = 0;
    while (page.rows.length > 0) {
      const block = JSON.stringify(page.rows);
      const { length } = page.rows;
      rows += length;
      await tx.insert(inputBlocks).values({ snapshot: id, lastRow: rows, checkpointId, rows: block });
      page = await fetchRows(Math.min(Math.ceil((BLOCK_BYTES * length) / block.length), 4 * length, MOST_BLOCK_ROWS));
    }
    await tx.execute(sql`close input`);
    const parts = Math.max(1, Math.min(step.partitions, rows));
    const ends = Array.from({ length: parts }, (_, part) => [String(Math.floor((rows * (part + 1)) / parts))]);
    return { ends, rows, warnings: [], snapshot: { id, fields } };
  }

  function open({ ends, snapshot }: StepPlan, part: number): Reader {
    const [start, end] = [Number(ends[part - 1]?.[0] ?? 0), Number(ends[part]?.[0])];
    const makeRow = rowMaker(snapshot?.fields ?? []);
    let block = { lastRow: 0, rows: [] as Values[], bytesPerRow: 1 };

    async function blockAfter(tx: Queryable, row: number): Promise<typeof block> {
      const [stored] = await tx
        .select({ lastRow: inputBlocks.lastRow, rows: inputBlocks.rows })
        .from(inputBlocks)
        .where(and(eq(inputBlocks.snapshot, snapshot?.id ?? ''), gt(inputBlocks.lastRow, row)))
        .orderBy(asc(inputBlocks.lastRow))
        .limit(1);
      const rows = JSON.parse(stored?.rows ?? '[]') as Values[];
      if (!stored || stored.lastRow - rows.length > row)
        throw new Failure(
          'incomplete',
          `The rows that ${setting}.query gave are no longer stored; start over with --again`,
        );
      return { lastRow: stored.lastRow, rows, bytesPerRow: stored.rows.length / rows.length };
    }

    return {
      async read(tx, position, limit) {
        const entries: Entry[] = [];
        let [at, bytes] = [position === null ? start : Number(position), 0];
        for (; at < end && entries.length < limit && bytes < MOST_PAGE_BYTES; bytes += block.bytesPerRow) {
          if (at >= block.lastRow || at < block.lastRow - block.rows.length) block = await blockAfter(tx, at);
          entries.push(new QueryEntry(makeRow, block.rows[at - block.lastRow + block.rows.length] ?? [], (at += 1)));
        }
        return {
          entries,
          bytesPerRow: bytes / entries.length || 1,
          isLast: at >= end,
          positionAfter: () => String(at),
        };
      },
      close: async () => undefined,
    };
  }

  return {
    plan,
    open,
    async readAgain(_, items, { snapshot }) {
      const makeRow = rowMaker(snapshot?.fields ?? []);
      return items.flatMap(({ item, payload }) =>
        payload ? new QueryEntry(makeRow, JSON.parse(payload.toString()) as Values, item.replace('row ', '')) : [],
      );
    },
  };
}
