// Reads deliveries from the database. One that cannot be read is marked as refused, and holds up no other.
import { and, eq, isNull } from 'drizzle-orm';
import { Refusal } from '../../base/errors.js';
import { message, setting } from '../../base/message.js';
import { dateAt } from '../../calendar/dates.js';
import { only } from '../../db/database.js';
import { deliveries, type ReadingFacts, readings } from '../../db/schema/deliveries.js';
import { checkpoints, type Execution } from '../../db/schema/runs.js';
import { briefTransaction } from '../../db/transaction.js';
import type { Slice } from '../../engine/chunks.js';
import { fingerprintOf } from '../../engine/fingerprint.js';
import { readFetched } from '../../statements/fetched-lines.js';
import type { ReadOptions } from '../../statements/options.js';
import { readStatement } from '../../statements/read.js';
import type { Findings, Statement } from '../../statements/statement.js';
import type { ReconcileContext } from '../context.js';
import { fileOf, storedRefusal } from '../deliveries/keep.js';
import { deliveriesOf, type Delivery, meaningOf, readOptionsOf, settingsFor } from '../deliveries/stored.js';
import { isOf } from '../plan/day-problems.js';
import { sourceOf } from '../record.js';
import type { StatementSource } from '../source-settings.js';
import { compareReadings } from './compare-readings.js';
import { type Layout, LayoutChanged, LayoutMemory, settingsToRemember } from './layout-memory.js';
import { LineDays } from './line-days.js';
import { storeLines } from './store-lines.js';

export interface Reader {
  /** The run whose checkpoints show how far each reading has come. */
  runId: number;
  execution: Execution;
  /** A person has asked for everything to be read afresh, which accepts a new layout. */
  isAgain: boolean;
}

interface Task extends Reader {
  context: ReconcileContext;
  slice: Slice;
  delivery: Delivery;
  source: StatementSource;
  /** Of the source's other deliveries. A reading that ends well adds its own. */
  layouts: Layout[];
  /** Of the latest try at reading it. */
  days?: LineDays;
}

/** The file must be read once more, as an earlier one was. */
class ReadAsBefore extends Error {
  constructor(readonly layout: Layout) {
    super();
  }
}

type Reading = typeof readings.$inferSelect;

const isUnfinishedReadingOf = ({ id }: Delivery): ReturnType<typeof and> =>
  and(eq(readings.deliveryId, id), isNull(readings.facts));
const stepOf = ({ side }: Delivery): string => `read ${side}`;

/** Deletes what has been stored of the delivery so far, with its checkpoints. */
async function discardUnfinished({ context, delivery }: Task): Promise<void> {
  await briefTransaction(context.db, async (tx) => {
    for (const { id, runId } of await tx.select().from(readings).where(isUnfinishedReadingOf(delivery))) {
      const isLane = and(
        eq(checkpoints.runId, runId ?? 0),
        eq(checkpoints.step, stepOf(delivery)),
        eq(checkpoints.part, id),
      );
      await tx.delete(checkpoints).where(isLane);
      await tx.delete(readings).where(eq(readings.id, id));
    }
  });
}

async function beginReading(task: Task, remembered?: Layout): Promise<Reading> {
  const { context, delivery, source, runId, execution } = task;
  await discardUnfinished(task);
  const values = {
    deliveryId: delivery.id,
    runId,
    remembered,
    settings: settingsFor(delivery, source),
    execution: execution.runId,
  };
  return only(await context.db.insert(readings).values(values).returning());
}

async function openStatement({ context, delivery }: Task, options: ReadOptions): Promise<Statement> {
  const [file, { name }] = [fileOf(context, delivery), delivery];
  const statement = delivery.format === 'fetched' ? readFetched(file, options) : await readStatement(file, options);
  if (statement.hasReferences || !context.job.rules.every(({ by }) => by === 'reference')) return statement;
  throw new Refusal(
    'bad-file',
    message`${name} has no reference column to match by; name it in ${setting('columns.reference')}`,
    { file: name },
  );
}

async function carryOut(task: Task, reading: Reading, memory: LayoutMemory): Promise<boolean> {
  const { context, slice, delivery, source, runId } = task;
  const remembered = (reading.remembered ?? undefined) as Layout | undefined;
  const given = readOptionsOf(source);
  const options = {
    ...given,
    ...(remembered && LayoutMemory.pinsOf(remembered)),
    habits: memory.habits,
  } as ReadOptions;
  const statement = await openStatement(task, options);
  const { header } = statement;
  if (remembered && remembered.header !== header) throw new Refusal('bad-file', `${delivery.name} has another header`);

  let layout: Layout | undefined;
  function layoutOf({ entries }: Findings): ReadingFacts['layout'] {
    if (header === undefined || entries === 0 || delivery.opensDay) return undefined;
    const isPinned = Boolean(given.columns.amount ?? given.columns.debit ?? given.columns.credit);
    const file = { name: delivery.name, header, lines: entries, mayBeNew: task.isAgain };
    const instead =
      remembered || (isPinned && !memory.of(header)) ? undefined : memory.check(file, statement.reading());
    if (instead) throw new ReadAsBefore(instead);
    const settings = settingsToRemember(statement.reading(), memory.of(header)?.settings);
    return (layout = { header, settings, given: fingerprintOf(meaningOf(source)) });
  }
  const days = new LineDays(delivery, statement.format, dateAt(delivery.takenAt, context.job.timeZone));
  task.days = days;
  const lines = { delivery, reading, statement, days, layoutOf, checkBalances: given.checkBalances };
  const isDone = await storeLines(slice, { runId, step: stepOf(delivery), part: reading.id }, lines);
  if (isDone && layout) task.layouts.push(layout);
  return isDone;
}

/** Reads a file by itself first, and then, if that fails or differs, as the source's earlier files were read. */
async function readDelivery(task: Task): Promise<boolean> {
  const { context, delivery, source, runId, execution } = task;
  const settings = settingsFor(delivery, source);
  const memory = new LayoutMemory(task.layouts);
  const [unfinished] = await context.db.select().from(readings).where(isUnfinishedReadingOf(delivery));
  let reading = unfinished?.runId === runId && unfinished.settings === settings ? unfinished : await beginReading(task);
  let untried = reading.remembered || !['csv', 'xlsx'].includes(delivery.format ?? '') ? [] : memory.tables;
  let refusal: Refusal | undefined;
  for (;;) {
    try {
      return await carryOut(task, reading, memory);
    } catch (error) {
      task.slice.signal.throwIfAborted();
      if (error instanceof ReadAsBefore) untried = [error.layout];
      else if (error instanceof Refusal) refusal ??= error;
      else throw error;
      if (error instanceof LayoutChanged) untried = [];
    }
    const next = untried.shift();
    if (!next) break;
    reading = await beginReading(task, next);
  }
  await discardUnfinished(task);
  if (refusal)
    await context.db
      .update(deliveries)
      .set({ refusal: { ...storedRefusal(refusal, settings, execution.runId), lineDates: task.days?.lineDates } })
      .where(eq(deliveries.id, delivery.id));
  return true;
}

/** Those read under the source's present settings, as a setting that was taken away must not live on in memory. */
function layoutsOf(all: Delivery[], source: StatementSource, toRead: Delivery[]): Layout[] {
  const given = fingerprintOf(meaningOf(source));
  return all
    .filter((one) => isOf(source, one) && !one.withdrawnBy && !toRead.some(({ id }) => id === one.id))
    .flatMap(({ reading }) => (reading?.facts.layout?.given === given ? reading.facts.layout : []));
}

/** Returns false if the slice ended first. What this execution has already dealt with is passed over. */
export async function readDeliveries(
  context: ReconcileContext,
  slice: Slice,
  chosen: Pick<Delivery, 'id'>[],
  reader: Reader,
): Promise<boolean> {
  const { db, job, jobId } = context;
  const [ids, { runId: execution }] = [new Set(chosen.map(({ id }) => id)), reader.execution];
  const all = await deliveriesOf(db, jobId);
  const isDealtWith = ({ reading, refusal }: Delivery): boolean =>
    refusal
      ? refusal.execution === execution
      : reading !== undefined && (reading.execution === execution || !reading.isCompared);
  const toRead = all.filter((one) => ids.has(one.id) && !isDealtWith(one));
  const layouts = new Map<StatementSource, Layout[]>();
  const tasks = toRead.flatMap((delivery): Task[] => {
    const source = sourceOf(job, delivery);
    if (source && !layouts.has(source)) layouts.set(source, layoutsOf(all, source, toRead));
    return source ? [{ ...reader, context, slice, delivery, source, layouts: layouts.get(source) ?? [] }] : [];
  });

  const knownBefore = new Map<Task, number>();
  for (const task of tasks) {
    if (task !== tasks[0] && slice.isOver()) return false;
    knownBefore.set(task, task.layouts.length);
    if (!(await readDelivery(task))) return false;
  }
  let now = tasks.length ? await deliveriesOf(db, jobId) : all;
  // A quiet day that could not be read by itself may have come before the busy one that shows how.
  const refused = new Set(now.filter(({ refusal }) => refusal).map(({ id }) => id));
  const again = tasks.filter(
    (task) => refused.has(task.delivery.id) && task.layouts.length > Number(knownBefore.get(task)),
  );
  for (const task of again) if (!(await readDelivery(task))) return false;
  if (again.length) now = await deliveriesOf(db, jobId);
  await compareReadings(slice, now);
  return true;
}
