// Stores one delivery's bytes. A transfer may take long, so no transaction stays open meanwhile. Instead, nothing else
// sees the delivery until it is marked as whole.
import { and, eq, lt } from 'drizzle-orm';
import { errorRecordJson } from '../../base/error-record.js';
import { InputChanged, Refusal } from '../../base/errors.js';
import { DAY_MS } from '../../calendar/dates.js';
import { onlyRow } from '../../db/database.js';
import { deliveries, deliveryBlocks, type StoredRefusal } from '../../db/schema/deliveries.js';
import { briefTransaction } from '../../db/transaction.js';
import { storeBytes, storedBytes } from '../../inbox/stored-bytes.js';
import { type ScannedFile, scanFile } from '../../statements/file.js';
import { detectFormat } from '../../statements/detect-format.js';
import type { ReconcileContext } from '../context.js';
import type { StatementSource } from '../source-settings.js';
import { type Delivery, readingFingerprintOf, readOptionsOf } from './delivery.js';

export interface Arrival extends Pick<
  typeof deliveries.$inferInsert,
  'name' | 'origin' | 'namedDate' | 'keepsDay' | 'opensDay' | 'format' | 'takenFor' | 'isUploaded'
> {
  source: StatementSource;
  stamp: string;
  /** Throws `InputChanged` at its end if the file has changed meanwhile. */
  read: () => AsyncIterable<Buffer>;
  /** The latest delivery under this name. */
  known?: Delivery;
}

export function storedRefusal(refusal: Refusal, settings: string, execution: string): StoredRefusal {
  const { own } = JSON.parse(errorRecordJson(refusal)) as { own: Pick<StoredRefusal, 'code' | 'parts' | 'fields'> };
  return { ...own, settings, execution };
}

/** A delivery's content, for the readers of statements. */
export function fileOf(
  { db }: Pick<ReconcileContext, 'db'>,
  { id, name, survey, size }: Pick<Delivery, 'id' | 'name' | 'survey' | 'size'>,
): ScannedFile {
  if (!survey || size === null) throw new Refusal('bad-request', `The bytes of ${name} are not kept`, { file: name });
  return { name, ...survey, ...storedBytes(db, id, size, survey.isZip) };
}

/**
 * Deletes what interrupted transfers have left. A recent one may still be running in a worker that has timed out, so it
 * stays.
 */
export async function deletePartialDeliveries({ db, jobId }: ReconcileContext): Promise<void> {
  const isAbandoned = and(eq(deliveries.isWhole, false), lt(deliveries.takenAt, new Date(Date.now() - DAY_MS)));
  await db.delete(deliveries).where(and(eq(deliveries.jobId, jobId), isAbandoned));
}

/**
 * For a file whose content is already stored: updates the known delivery, and deletes the new copy. A known delivery
 * without bytes, as 0.1.0 left them, gets the copy's.
 */
async function markAsSeenAgain(
  { db }: ReconcileContext,
  known: Delivery,
  copy: Pick<Delivery, 'id' | 'size' | 'stamp' | 'origin'>,
): Promise<void> {
  const { id, size, stamp, origin } = copy;
  await briefTransaction(db, async (tx) => {
    if (known.size === null)
      await tx.update(deliveryBlocks).set({ deliveryId: known.id }).where(eq(deliveryBlocks.deliveryId, id));
    const bytes = known.size === null ? { size, origin } : {};
    await tx
      .update(deliveries)
      .set({ ...bytes, stamp, seenAt: new Date() })
      .where(eq(deliveries.id, known.id));
    await tx.delete(deliveries).where(eq(deliveries.id, id));
  });
}

/** A file that cannot even be opened is stored as a refusal without bytes. Each run tries it again. */
async function storeAsRefused(
  context: ReconcileContext,
  id: number,
  { source, known, stamp }: Arrival,
  refusal: Refusal,
): Promise<void> {
  await briefTransaction(context.db, async (tx) => {
    await tx.delete(deliveryBlocks).where(eq(deliveryBlocks.deliveryId, id));
    const isTheSame = known && !known.survey && !known.withdrawnBy;
    if (isTheSame) await tx.delete(deliveries).where(eq(deliveries.id, id));
    await tx
      .update(deliveries)
      .set({
        isWhole: true,
        stamp,
        refusal: storedRefusal(refusal, readingFingerprintOf({ survey: null }, source), ''),
      })
      .where(eq(deliveries.id, isTheSame ? known.id : id));
  });
}

/** Stores a file as a new delivery, unless the latest one under its name has the same content. */
export async function storeDelivery(context: ReconcileContext, arrival: Arrival): Promise<void> {
  const { db, jobId } = context;
  const { source, read, known, stamp, ...about } = arrival;
  const values = { ...about, jobId, side: source.side, source: source.name, takenAt: new Date(), seenAt: new Date() };
  const { id } = onlyRow(await db.insert(deliveries).values(values).returning({ id: deliveries.id }));
  const stored = { size: 0 };
  let surveyed: ScannedFile;
  try {
    surveyed = await scanFile({ name: about.name, read: () => storeBytes(db, id, read(), stored) });
  } catch (error) {
    if (error instanceof Refusal && !(error instanceof InputChanged) && about.format !== 'fetched')
      return storeAsRefused(context, id, arrival, error);
    // If the database itself has failed, so does this delete, and `deletePartialDeliveries` does it later.
    await db
      .delete(deliveries)
      .where(eq(deliveries.id, id))
      .catch(() => undefined);
    throw error;
  }
  const { sha256, isUtf8, mixesEncodings, isZip, lineCount } = surveyed;
  const content = { survey: { sha256, isUtf8, mixesEncodings, isZip, lineCount }, size: stored.size };
  const isTakenAnew = known?.withdrawnBy && known.stamp === null;
  const isForAnotherYear =
    !about.keepsDay && known?.namedDate && about.namedDate && known.namedDate !== about.namedDate;
  if (known?.survey?.sha256 === sha256 && !isTakenAnew && !isForAnotherYear)
    return markAsSeenAgain(context, known, { id, stamp, size: stored.size, origin: about.origin });

  // A format that cannot be detected is no error here: reading the file reports the reason.
  const format =
    about.format ??
    (await detectFormat(fileOf(context, { id, name: about.name, ...content }), readOptionsOf(source)).catch(
      (error: unknown) => (error instanceof Refusal ? null : Promise.reject(error as Error)),
    ));
  await db
    .update(deliveries)
    .set({ ...content, format, stamp, isWhole: true })
    .where(eq(deliveries.id, id));
}
