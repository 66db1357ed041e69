// Reads a file by itself first, and then, if that fails or differs, as the source's earlier files were read.
import { Refusal } from '../../base/errors.js';
import { message, setting } from '../../base/message.js';
import { fingerprintOf } from '../../engine/fingerprint.js';
import { readFetched } from '../../statements/fetched-lines.js';
import type { SurveyedFile } from '../../statements/file.js';
import type { ReadOptions } from '../../statements/options.js';
import { readStatement } from '../../statements/read.js';
import type { Findings, Statement } from '../../statements/statement.js';
import type { ReconcileJob } from '../definition.js';
import { type Delivery, meaningOf, readOptionsOf } from '../deliveries/stored.js';
import { isOf } from '../plan/day-problems.js';
import type { StatementSource } from '../source-settings.js';
import { type Layout, LayoutChanged, LayoutMemory, settingsToRemember } from './layout-memory.js';

export interface FileToRead {
  job: ReconcileJob;
  source: StatementSource;
  file: SurveyedFile;
  delivery: Pick<Delivery, 'format' | 'opensDay'>;
  memory: LayoutMemory;
  /** A person has asked for everything to be read afresh, which accepts a new layout. */
  isAgain: boolean;
}

export interface Attempt {
  statement: Statement;
  /** To be called once the whole file is read. It throws if the file must be read in another way, or not at all. */
  layoutOf: (findings: Findings) => Layout | undefined;
}

/** The file must be read once more, as an earlier one was. */
class ReadAsBefore extends Error {
  constructor(readonly layout: Layout) {
    super();
  }
}

/** Those read under the source's present settings, as a setting that was taken away must not live on in memory. */
export function layoutsOf(others: Delivery[], source: StatementSource): Layout[] {
  const given = fingerprintOf(meaningOf(source));
  return others
    .filter((one) => isOf(source, one) && !one.withdrawnBy)
    .flatMap(({ reading }) => (reading?.facts.layout?.given === given ? reading.facts.layout : []));
}

export async function attemptAt(toRead: FileToRead, remembered: Layout | undefined): Promise<Attempt> {
  const { job, source, file, delivery, memory, isAgain } = toRead;
  const [given, { name }] = [readOptionsOf(source), file];
  const options = {
    ...given,
    ...(remembered && LayoutMemory.pinsOf(remembered)),
    habits: memory.habits,
  } as ReadOptions;
  const statement = delivery.format === 'fetched' ? readFetched(file, options) : await readStatement(file, options);
  const { header, hasReferences } = statement;
  if (!hasReferences && job.rules.every(({ by }) => by === 'reference'))
    throw new Refusal(
      'bad-file',
      message`${name} has no reference column to match by; name it in ${setting('columns.reference')}`,
      { file: name },
    );
  if (remembered && remembered.header !== header) throw new Refusal('bad-file', `${name} has another header`);

  function layoutOf({ entries }: Findings): Layout | undefined {
    if (header === undefined || entries === 0 || delivery.opensDay) return undefined;
    const isPinned = Boolean(given.columns.amount ?? given.columns.debit ?? given.columns.credit);
    const about = { name, header, lines: entries, mayBeNew: isAgain };
    const instead =
      remembered || (isPinned && !memory.of(header)) ? undefined : memory.check(about, statement.reading());
    if (instead) throw new ReadAsBefore(instead);
    const settings = settingsToRemember(statement.reading(), memory.of(header)?.settings);
    return { header, settings, given: fingerprintOf(meaningOf(source)) };
  }
  return { statement, layoutOf };
}

/** Gives the result of the first try that ends well, or else the first refusal. `first` is the layout of a try that is resumed. */
export async function tryingLayouts<Result>(
  { delivery, memory }: FileToRead,
  first: Layout | undefined,
  read: (remembered: Layout | undefined) => Promise<Result>,
): Promise<Result | Refusal> {
  let untried = first || !['csv', 'xlsx'].includes(delivery.format ?? '') ? [] : memory.tables;
  let refusal: Refusal | undefined;
  for (let layout = first; ; layout = untried.shift()) {
    try {
      return await read(layout);
    } catch (error) {
      if (error instanceof ReadAsBefore) untried = [error.layout];
      else if (error instanceof Refusal) refusal ??= error;
      else throw error;
      if (error instanceof LayoutChanged) untried = [];
    }
    if (refusal && untried.length === 0) return refusal;
  }
}
