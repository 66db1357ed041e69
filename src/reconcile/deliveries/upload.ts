// A statement that a person hands in. It is read first, and then kept like a file from the source's inbox.
import { Readable } from 'node:stream';
import { z } from 'zod';
import { Refusal } from '../../base/errors.js';
import { data, message, setting } from '../../base/message.js';
import { calendarDate, type CalendarDate, dateAt, earliest, latest } from '../../calendar/dates.js';
import { holdsDate } from '../../inbox/named-dates.js';
import { type FileBytes, surveyFile } from '../../statements/file.js';
import { type Inspection, inspectStatement } from '../../statements/inspect.js';
import { recognise } from '../../statements/recognise.js';
import type { ReconcileContext } from '../context.js';
import { fileName } from '../decisions/attachments.js';
import { recordDecision } from '../decisions/current.js';
import { firstOpenDay } from '../decisions/restate-day.js';
import { describeSignature, signatureOf } from '../decisions/signature.js';
import type { Deciding } from '../decisions/when-idle.js';
import { statementSources } from '../definition.js';
import { isOf } from '../plan/day-problems.js';
import { attemptAt, layoutsOf, tryingLayouts } from '../read/as-remembered.js';
import { LayoutMemory } from '../read/layout-memory.js';
import { LineDays } from '../read/line-days.js';
import { requireBalanced } from '../read/store-lines.js';
import type { JobRecord } from '../record.js';
import type { FilesSource } from '../source-settings.js';
import { keepDelivery } from './keep.js';
import { spanOf } from './overlap.js';
import { readOptionsOf } from './stored.js';
import { withdraw } from './withdraw.js';

export const LARGEST_UPLOAD_MB = 50;

export const uploadInput = z.strictObject({
  name: fileName,
  content: z
    .custom<Uint8Array>((value) => value instanceof Uint8Array, 'must be a Buffer')
    .refine(
      ({ length }) => length <= LARGEST_UPLOAD_MB * 2 ** 20,
      `must be at most ${LARGEST_UPLOAD_MB} MB; put a larger file in the inbox`,
    ),
  /** Its source's name. It may be left out if the job has only one that takes files. */
  source: z.string().optional(),
  /** The business day that it is for, where the source's `files` hold `{date}`. */
  date: calendarDate.optional(),
  /** The ids of the deliveries that it corrects, which are withdrawn. Any others for its days go on counting. */
  replaces: z.array(z.int()).default([]),
  /** Reads it, and keeps nothing. */
  dryRun: z.boolean().optional(),
});

export type UploadInput = z.input<typeof uploadInput>;

export interface Upload {
  /** The name under which it is kept. */
  name: string;
  source: string;
  /** The days that it covers. */
  from: CalendarDate;
  to: CalendarDate;
  reading: Inspection;
  /** The source's deliveries for any of those days. It is compared with them when it is run. */
  beside: { id: number; name: string }[];
  /** The number of the decision that records it. Null for a dry run. */
  decision: number | null;
}

function sourceNamed({ job }: JobRecord, name: string | undefined): FilesSource {
  const all = statementSources(job).filter((source) => 'files' in source);
  const [source, another] = all.filter((one) => one.name === (name ?? one.name));
  if (source && !another) return source;
  throw new Refusal(
    'bad-request',
    all.length
      ? message`Say which source the file is of: set ${setting('source')} to ${all.map((one) => one.name).join(' or ')}`
      : `${job.name} reads no files`,
  );
}

function inMemory(name: string, content: Uint8Array): FileBytes {
  const bytes = Buffer.from(content.buffer, content.byteOffset, content.length);
  const readPart = (start: number, end: number): Readable => Readable.from([bytes.subarray(start, end)]);
  return { name, read: () => readPart(0, bytes.length), seekable: { size: bytes.length, readPart } };
}

/** Refuses what a run would refuse of the file by itself, so that nothing is kept that would hold up a day. */
export async function upload(
  context: ReconcileContext,
  record: JobRecord,
  deciding: Deciding,
  { content, date, replaces, dryRun, ...given }: z.output<typeof uploadInput>,
): Promise<Upload> {
  const { db, job, jobId } = context;
  const source = sourceNamed(record, given.source);
  if (holdsDate(source.files) !== (date !== undefined))
    throw new Refusal(
      'bad-request',
      date
        ? message`The files of ${source.name} are dated by their lines; leave ${setting('date')} out`
        : message`The files of ${source.name} are each for one day; give it as ${setting('date')}`,
    );
  const today = dateAt(new Date(), job.timeZone);
  if (date && date > today) throw new Refusal('future', `${date} is in the future; check the date`);
  const { name } = given;
  const file = await surveyFile(inMemory(name, content));
  const own = record.deliveries.filter((one) => isOf(source, one) && ['counted', 'unread'].includes(one.state));

  const delivery = {
    name,
    namedDate: date ?? null,
    keepsDay: false,
    opensDay: null,
    format: await recognise(file, readOptionsOf(source)),
  };
  const memory = new LayoutMemory(layoutsOf(record.deliveries, source));
  const toRead = { job, source, file, delivery, memory, isAgain: false };
  const read = await tryingLayouts(toRead, undefined, async (remembered) => {
    const { statement, layoutOf } = await attemptAt(toRead, remembered);
    const days = new LineDays(delivery, statement.format, today);
    const reading = await inspectStatement(statement, (lines) => days.see(lines));
    const findings = statement.findings();
    if (source.checkBalances) requireBalanced(name, findings);
    layoutOf(findings);
    return { reading, covers: days.covers(findings.sections) };
  });
  if (read instanceof Refusal) throw read;
  const [from, to] = [earliest(read.covers.map((one) => one.from)), latest(read.covers.map((one) => one.to))];
  if (!from)
    throw new Refusal(
      'bad-file',
      `${name} has no line that can be read, and is for no day; check that it is the right file`,
      { file: name },
    );
  const same = own.find(
    (one) => one.survey?.sha256 === file.sha256 && (read.reading.lines > 0 || one.namedDate === delivery.namedDate),
  );
  if (same)
    throw new Refusal(
      'bad-file',
      message`${name} is the same file as ${data(same.name, 200)}, which has already been taken`,
      { file: name },
    );

  const beside = own.filter((one) => {
    const span = spanOf(one);
    return span && span.from <= to && from <= span.to;
  });
  const stray = replaces.find((id) => !beside.some((one) => one.id === id));
  if (stray !== undefined)
    throw new Refusal(
      'bad-request',
      `Delivery ${stray} does not count on any day of ${name}, so this cannot replace it`,
    );
  // New content under a known name would be taken as a correction, although it may be another account's `export.csv`.
  const keptAs = `uploaded/${file.sha256.slice(0, 8)}/${name}`;
  const found = {
    name: keptAs,
    source: source.name,
    from,
    to,
    reading: read.reading,
    beside: beside.map((one) => ({ id: one.id, name: one.name })),
  };
  if (dryRun) return { ...found, decision: null };

  for (const id of replaces) await withdraw(context, deciding, { delivery: id, reason: `Replaced by ${keptAs}` });
  const [signature, afterDay] = [signatureOf(deciding.actor), record.days.at(-1)?.date ?? today];
  const when = { afterDay, effective: firstOpenDay(afterDay, record.closedThrough) };
  const { id } = await recordDecision(db, { ...signature, ...when, jobId, action: 'upload', value: keptAs, rows: [] });
  const origin = `uploaded by ${describeSignature(signature)}`;
  await keepDelivery(context, {
    ...delivery,
    name: keptAs,
    source,
    origin,
    stamp: file.sha256,
    isUploaded: true,
    takenFor: to,
    read: file.read,
  });
  return { ...found, decision: id };
}
