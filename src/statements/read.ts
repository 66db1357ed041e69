import { Refusal } from '../errors.js';
import { readCsv } from './csv/read.js';
import type { SurveyedFile } from './file.js';
import type { ReadOptions } from './options.js';
import type { Batch, RejectedLine, Statement } from './statement.js';

async function* withinRejectLimit(
  batches: AsyncIterable<Batch>,
  file: SurveyedFile,
  limit: number,
): AsyncGenerator<Batch, void> {
  let count = 0;
  let first: RejectedLine | undefined;
  for await (const batch of batches) {
    first ??= batch.rejected[0];
    count += batch.rejected.length;
    if (first && count > limit) {
      throw new Refusal(
        `${file.name} has more than ${limit} unreadable lines, the first being line ${first.line} (${first.reason}); ` +
          'correct the file or how it is read, or raise `rejectLimit`',
      );
    }
    yield batch;
  }
}

/** Opens a statement for streaming. The same file and options always give the same lines. */
export async function readStatement(file: SurveyedFile, options: ReadOptions): Promise<Statement> {
  const statement = await readCsv(file, options);
  return { ...statement, batches: withinRejectLimit(statement.batches, file, options.rejectLimit) };
}
