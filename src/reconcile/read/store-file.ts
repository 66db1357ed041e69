import { resolve } from 'node:path';
import { eq } from 'drizzle-orm';
import { planForManyRows } from '../../db/many-rows.js';
import { sources, type SourceFacts, type StoredFile } from '../../db/schema/reconcile.js';
import { type Slice, workThrough } from '../../engine/chunks.js';
import type { Lane } from '../../engine/fence.js';
import { InputChanged, Refusal } from '../../base/errors.js';
import { message, setting } from '../../base/message.js';
import { stampOf, statOf, surveyFile } from '../../statements/file.js';
import type { ReadOptions } from '../../statements/options.js';
import { readStatement } from '../../statements/read.js';
import { LinePack } from './line-pack.js';
import type { Source } from '../published.js';

export type FileSource = Source & { file: StoredFile };

export interface FileToStore {
  root: string;
  source: FileSource;
  options: ReadOptions;
  needsReferences: boolean;
}

/** Only the last chunk of a file has `ending`. */
interface FileChunk {
  pack: LinePack;
  ending?: Pick<Source, 'totals' | 'facts'>;
}

export async function assertUnchanged(root: string, { name, file }: FileSource): Promise<void> {
  const path = resolve(root, name);
  const stats = await statOf(path);
  if (stats && (stampOf(stats) === file.stamp || (await surveyFile({ path, name })).sha256 === file.sha256)) return;
  throw new InputChanged(
    `${name} changed while it was being read, so nothing was published; run it again once the file is whole`,
    { file: name },
  );
}

/** Reads from the top, as totals and formats concern the whole file, and yields what lies after a position. */
async function* readChunks(
  { root, source, options, needsReferences }: FileToStore,
  after: number,
): AsyncGenerator<FileChunk, void> {
  const { name } = source;
  const statement = await readStatement({ ...source.file, name, path: resolve(root, name) }, options);
  if (needsReferences && !statement.hasReferences) {
    throw new Refusal(
      'bad-file',
      message`${name} has no reference column to match by; name it in ${setting('columns.reference')}`,
      { file: name },
    );
  }
  let pack = new LinePack(after);
  let identified: SourceFacts['identified'];
  for await (const batch of statement.batches) {
    for (const { identity, date } of batch.lines) {
      if (!identity) continue;
      const [from, to] = date ? [date, date] : ['0', '9'];
      identified = [
        identified && identified[0] < from ? identified[0] : from,
        identified && identified[1] > to ? identified[1] : to,
      ];
    }
    pack.add(batch);
    if (!pack.isFull) continue;
    yield { pack };
    pack = new LinePack(pack.position);
  }
  const { totals, faults, notBooked, ignored, sections } = statement.findings();
  const [fault] = faults;
  if (fault && options.checkBalances) {
    throw new Refusal(
      'bad-file',
      message`${name} does not balance with its own figures, so entries are missing or misread (line ${fault.line}: ${fault.finding}); fetch it again or, if this source's figures are never right, set ${setting('checkBalances')} to false`,
      { file: name, line: fault.line },
    );
  }
  yield { pack, ending: { totals, facts: { notBooked, ignored, identified, sections } } };
}

/** Stores a file's lines chunk by chunk, reading the next while the database writes this one. */
export async function storeFile(slice: Slice, lane: Lane, file: FileToStore): Promise<boolean> {
  const { root, source } = file;
  let chunks: AsyncGenerator<FileChunk, void> | undefined;
  let reading: Promise<IteratorResult<FileChunk, void>> | undefined;
  try {
    return await workThrough(slice, lane, async (tx, from, stopwatch) => {
      const all = (chunks ??= readChunks(file, Number(from.position ?? 0)));
      const { value: chunk } = await stopwatch.time('read', () => reading ?? all.next());
      if (!chunk) throw new Error('Read past the last chunk of a file');
      reading = all.next();
      // A fault there is thrown when the next chunk awaits it.
      reading.catch(() => undefined);

      const { pack, ending } = chunk;
      await assertUnchanged(root, source);
      await planForManyRows(tx);
      await stopwatch.time('write', async () => tx.execute(pack.insertInto(source.id)));
      if (ending) await tx.update(sources).set(ending).where(eq(sources.id, source.id));
      const expected = pack.hasOneLineEach ? Math.max(source.file.lineCount, from.rows + pack.rows) : undefined;
      return {
        position: String(pack.position),
        done: ending !== undefined,
        rows: pack.rows,
        expected,
        setAside: pack.setAside,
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
