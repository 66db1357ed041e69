import { resolve } from 'node:path';
import { eq, type SQL, sql } from 'drizzle-orm';
import { planForManyRows } from '../db/many-rows.js';
import { sources, type StoredFile } from '../db/schema/reconcile.js';
import { type Slice, workThrough } from '../engine/chunks.js';
import type { Lane } from '../engine/fence.js';
import type { SetAsideItem } from '../engine/set-aside.js';
import { InputChanged, Refusal } from '../errors.js';
import type { Totals } from '../money/amount.js';
import { stampOf, statOf, surveyFile } from '../statements/file.js';
import type { ReadOptions } from '../statements/options.js';
import { readStatement } from '../statements/read.js';
import type { StatementLine } from '../statements/statement.js';
import type { Source } from './published.js';
import { storeRows } from './row-blocks.js';

// Each batch comes from at most 64 kB of the file, so this bounds a chunk's memory whatever its lines look like.
const BATCHES_IN_A_CHUNK = 48;

export type FileSource = Source & { file: StoredFile };

/** Lines as one text for each column, which is far cheaper to hold and send than an array. */
interface PackedLines {
  columns: Record<keyof StatementLine, string[]>;
  rows: number;
  setAside: SetAsideItem[];
  lastLine: number;
  /** Only the last chunk has it. */
  net?: Totals;
}

/** Ends each value. Readers turn every line end into `\n`, so no value holds it. */
const END = '\r';

export async function assertUnchanged(root: string, { name, file }: FileSource): Promise<void> {
  const path = resolve(root, name);
  const stats = await statOf(path);
  if (stats && (stampOf(stats) === file.stamp || (await surveyFile({ path, name })).sha256 === file.sha256)) return;
  throw new InputChanged(
    `${name} changed while it was being read, so nothing was published; run it again once the file is whole`,
  );
}

/** Reads from the top, as totals and formats concern the whole file, and yields what lies below `afterLine`. */
async function* packLines(
  root: string,
  source: FileSource,
  options: ReadOptions,
  afterLine: number,
): AsyncGenerator<PackedLines, void> {
  const statement = await readStatement(
    { ...source.file, name: source.name, path: resolve(root, source.name) },
    options,
  );
  if (!statement.hasReferences) {
    throw new Refusal(`${source.name} has no reference column to match by; name it in \`columns.reference\``);
  }
  const empty = (lastLine: number): PackedLines => ({
    columns: { line: [], reference: [], amount: [], currency: [], date: [], text: [] },
    rows: 0,
    setAside: [],
    lastLine,
  });
  let packed = empty(afterLine);
  let batches = 0;
  for await (const batch of statement.batches) {
    const lines = batch.lines.filter(({ line }) => line > afterLine);
    const rejected = batch.rejected.filter(({ line }) => line > afterLine);
    if (lines.length + rejected.length === 0) continue;
    if (lines.length) {
      const { columns } = packed;
      columns.line.push(lines.map(({ line }) => line).join(END));
      columns.reference.push(lines.map(({ reference }) => reference).join(END));
      columns.amount.push(lines.map(({ amount }) => amount).join(END));
      columns.currency.push(lines.map(({ currency }) => currency).join(END));
      columns.date.push(lines.map(({ date }) => date ?? '').join(END));
      columns.text.push(lines.map(({ text }) => text).join(END));
    }
    packed.rows += lines.length;
    packed.setAside.push(...rejected.map(({ line, reason, content }) => ({ item: String(line), reason, content })));
    packed.lastLine = Math.max(lines.at(-1)?.line ?? 0, rejected.at(-1)?.line ?? 0);
    if (++batches % BATCHES_IN_A_CHUNK === 0) {
      yield packed;
      packed = empty(packed.lastLine);
    }
  }
  yield { ...packed, net: statement.net() };
}

function unpacked({ columns }: PackedLines): SQL {
  // An empty value comes out as null, and so does the one value of a column that is the empty string.
  const values = (column: string[]): SQL => sql`unnest(string_to_array(${column.join(END)}, ${END}, ''))`;
  return sql`
    select line::integer, coalesce(reference, '') collate "C" as reference, amount::numeric, currency, date::date, text
    from (select ${values(columns.line)} as line, ${values(columns.reference)} as reference,
      ${values(columns.amount)} as amount, ${values(columns.currency)} as currency,
      ${values(columns.date)} as date, ${values(columns.text)} as text) as sent`;
}

/** Stores a file's lines chunk by chunk, reading the next while the database writes this one. */
export async function storeFile(
  slice: Slice,
  lane: Lane,
  { root, source, options }: { root: string; source: FileSource; options: ReadOptions },
): Promise<boolean> {
  let chunks: AsyncGenerator<PackedLines, void> | undefined;
  let reading: Promise<IteratorResult<PackedLines, void>> | undefined;
  try {
    return await workThrough(slice, lane, async (tx, from) => {
      chunks ??= packLines(root, source, options, Number(from.position ?? 0));
      const { value: packed } = await (reading ?? chunks.next());
      if (!packed) throw new Error('Read past the last chunk of a file');
      reading = chunks.next();
      // A fault there is thrown when the next chunk awaits it.
      reading.catch(() => undefined);

      await assertUnchanged(root, source);
      await planForManyRows(tx);
      await tx.execute(storeRows(source.id, unpacked(packed), { dates: sql`date`, texts: sql`text` }));
      if (packed.net) await tx.update(sources).set({ totals: packed.net }).where(eq(sources.id, source.id));
      return {
        position: String(packed.lastLine),
        done: packed.net !== undefined,
        rows: packed.rows,
        expected: source.file.lineCount,
        setAside: packed.setAside,
      };
    });
  } catch (error) {
    // A file that is being overwritten can look malformed in any number of ways.
    if (error instanceof Refusal) await assertUnchanged(root, source);
    throw error;
  } finally {
    await chunks?.return();
  }
}
