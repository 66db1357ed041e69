// Stores the lines of one reading of a delivery, chunk by chunk, as one stored source for each day.
import { eq, sql } from 'drizzle-orm';
import { Refusal } from '../../base/errors.js';
import { message, setting } from '../../base/message.js';
import { addDays, type CalendarDate, datesFrom, latest } from '../../calendar/dates.js';
import { type Queryable, queryRows } from '../../db/database.js';
import { planForManyRows } from '../../db/planner-settings.js';
import { deliveries, type ReadingFacts, readings } from '../../db/schema/deliveries.js';
import { rowBlocks } from '../../db/schema/rows.js';
import { sources } from '../../db/schema/sources.js';
import { type Slice, runChunks } from '../../engine/chunks.js';
import type { Lane } from '../../engine/fence.js';
import { areEqual } from '../../money/amount.js';
import type { Findings, Statement } from '../../statements/statement.js';
import type { Delivery } from '../deliveries/delivery.js';
import type { LineDays } from './line-days.js';
import { LinePack } from './line-pack.js';
import { recordTotals, storeRejected } from './row-blocks.js';

const MAX_STATEMENT_DAYS = 400;

export interface LinesToStore {
  delivery: Delivery;
  reading: { id: number; settings: string };
  statement: Statement;
  days: LineDays;
  checkBalances: boolean;
  /** Called once the whole file has been read, and before that is committed. It may throw. */
  layoutOf: (findings: Findings) => ReadingFacts['layout'];
}

/** Only the last chunk of a file has `ending`. */
interface FileChunk {
  pack: LinePack;
  ending?: { findings: Findings; facts: ReadingFacts };
}

export function requireBalanced(name: string, { faults: [fault] }: Findings): void {
  if (!fault) return;
  throw new Refusal(
    'bad-file',
    message`${name} does not balance with its own figures, so entries are missing or misread (line ${fault.line}: ${fault.finding}); fetch it again or, if this source's figures are never right, set ${setting('checkBalances')} to false`,
    { file: name, line: fault.line },
  );
}

/** Reads from the top, as totals and formats concern the whole file, and yields what lies after a position. */
async function* readChunks(lines: LinesToStore, after: number): AsyncGenerator<FileChunk, void> {
  const { delivery, statement, days } = lines;
  const { name, namedDate, opensDay } = delivery;
  // Two packs take turns: one is filled while the other is stored.
  let [pack, other] = [new LinePack(), new LinePack()];
  pack.startAfter(after);
  let rejected = 0;
  for await (const batch of statement.batches) {
    days.see(batch.lines);
    rejected += batch.rejected.length;
    pack.add(batch);
    if (!pack.isFull) continue;
    yield { pack };
    [pack, other] = [other, pack];
    pack.startAfter(other.position);
  }
  const findings = statement.findings();
  if (lines.checkBalances) requireBalanced(name, findings);
  const { isDatedByLines, hasIdentities, lineDates, namesAccounts } = days;
  const covers = days.covers(findings.sections);
  const lastCovered = latest(covers.map(({ to }) => to)) || undefined;
  const summaryDate = opensDay ? days.dayOf(null) : (lastCovered ?? namedDate ?? undefined);
  if (!summaryDate && rejected > 0)
    throw new Refusal('bad-file', `${name} has no line that can be read; see why with \`daybreak inspect\``, {
      file: name,
    });
  const isInterim = findings.sections.length > 0 && findings.sections.every((section) => section.isInterim);
  const layout = lines.layoutOf(findings);
  const facts = {
    format: statement.format,
    covers,
    isDatedByLines,
    isInterim,
    hasIdentities,
    namesAccounts,
    lineDates,
    rejected,
    summaryDate,
    layout,
  };
  yield { pack, ending: { findings, facts } };
}

/**
 * The days that get a stored source even without a line. A bank statement that has no line on a day overrules that
 * day's notifications.
 */
function daysAlwaysStored({ covers, summaryDate, isInterim }: ReadingFacts): CalendarDate[] {
  const statements = isInterim ? [] : covers.filter(({ id }) => id !== undefined);
  const stated = statements.flatMap(({ from, to }) => datesFrom(latest([from, addDays(to, -MAX_STATEMENT_DAYS)]), to));
  return [...new Set([...stated, ...(summaryDate ? [summaryDate] : [])])];
}

/** The id of the reading's source for each of some days. Those that are new are made. */
async function sourceIdsFor(
  tx: Queryable,
  { delivery, reading }: LinesToStore,
  dates: CalendarDate[],
): Promise<Map<CalendarDate, number>> {
  const { side, name, survey } = delivery;
  const found = await queryRows<{ id: number; date: CalendarDate }>(
    tx,
    sql`with known as (select id, date from ${sources} where reading_id = ${reading.id}),
        made as (
          insert into ${sources} (reading_id, date, side, name, fingerprint, file)
          select ${reading.id}, date, ${side}, ${name}, ${reading.settings}, ${JSON.stringify({ sha256: survey?.sha256 })}::jsonb
          from (select unnest(${sql.param(dates)}::date[]) as date except select date from known order by 1) as new returning id, date)
        select id, to_char(date, 'YYYY-MM-DD') as date from (table known union all table made) as all_days`,
  );
  return new Map(found.map(({ id, date }) => [date, id]));
}

/** Throws unless the stored rows are as many, and come to as much, as the reader saw. */
async function proveStored(
  tx: Queryable,
  { delivery, reading }: LinesToStore,
  rows: number,
  { totals }: Findings,
): Promise<void> {
  const stored = await queryRows<{ currency: string; rows: number; total: string }>(
    tx,
    sql`select currency, sum(b.rows)::integer as rows, sum(total)::text as total from ${rowBlocks} b
        where source_id = any(array(select id from ${sources} where reading_id = ${reading.id})) group by 1`,
  );
  const totalOf = (currency: string): string => stored.find((sums) => sums.currency === currency)?.total ?? '0';
  const currencies = [...Object.keys(totals), ...stored.map(({ currency }) => currency)];
  const isSame = currencies.every((currency) => areEqual(totalOf(currency), totals[currency] ?? '0'));
  if (isSame && stored.reduce((count, sums) => count + sums.rows, 0) === rows) return;
  throw new Refusal(
    'not-proved',
    `The stored rows of ${delivery.name} differ from what was read; check that nothing else writes to the daybreak schema, then run it again`,
    { file: delivery.name },
  );
}

/** Marks the reading as complete. From then on it belongs to its delivery, and outlives the run that made it. */
async function finishReading(
  tx: Queryable,
  { delivery, reading }: LinesToStore,
  summarySourceId: number | undefined,
  ending: NonNullable<FileChunk['ending']>,
): Promise<void> {
  const { facts, findings } = ending;
  const { notBooked, ignored } = findings;
  await recordTotals(tx, reading.id);
  const { from = '0', to = '9' } = facts.lineDates ?? {};
  const identified = facts.isDatedByLines
    ? sql`jsonb_build_array(date, date)`
    : sql`${JSON.stringify([from, to])}::jsonb`;
  const ofEachDay = {
    notBooked: 0,
    isInterim: facts.isInterim || undefined,
    namesAccounts: facts.namesAccounts || undefined,
  };
  const own = sql`case when id = ${summarySourceId ?? 0} then ${JSON.stringify({ ...ofEachDay, notBooked, ignored })}
    else ${JSON.stringify(ofEachDay)} end::jsonb`;
  await tx
    .update(sources)
    .set({ facts: facts.hasIdentities ? sql`${own} || jsonb_build_object('identified', ${identified})` : own })
    .where(eq(sources.readingId, reading.id));
  await tx.update(readings).set({ facts, runId: null, readAt: new Date() }).where(eq(readings.id, reading.id));
  await tx.update(deliveries).set({ refusal: null }).where(eq(deliveries.id, delivery.id));
}

/** Reads the next chunk while the database writes this one. Returns false if the slice ended first. */
export async function storeLines(slice: Slice, lane: Lane, lines: LinesToStore): Promise<boolean> {
  let chunks: AsyncGenerator<FileChunk, void> | undefined;
  let next: Promise<IteratorResult<FileChunk, void>> | undefined;
  try {
    return await runChunks(slice, lane, async (tx, from, stopwatch) => {
      const all = (chunks ??= readChunks(lines, Number(from.position ?? 0)));
      const { value: chunk } = await stopwatch.time('read', () => next ?? all.next());
      if (!chunk) throw new Error('Read past the last chunk of a file');
      next = all.next();
      // A fault there is thrown when the next chunk awaits it.
      next.catch(() => undefined);

      const { pack, ending } = chunk;
      const summaryDate = ending?.facts.summaryDate;
      const days = pack.lineDates.map((date) => lines.days.dayOf(date));
      const ids = await sourceIdsFor(tx, lines, [...days, ...(ending ? daysAlwaysStored(ending.facts) : [])]);
      await planForManyRows(tx);
      if (pack.rows)
        await stopwatch.time('write', async () => tx.execute(pack.insertInto(days.map((day) => Number(ids.get(day))))));
      if (ending) {
        const summarySourceId = ids.get(summaryDate ?? '');
        await proveStored(tx, lines, from.rows + pack.rows, ending.findings);
        if (summarySourceId && ending.facts.rejected) await storeRejected(tx, summarySourceId, from.id, pack.setAside);
        await finishReading(tx, lines, summarySourceId, ending);
      }
      const lineCount = lines.delivery.survey?.lineCount ?? 0;
      const expected = pack.hasOneLineEach ? Math.max(lineCount, from.rows + pack.rows) : undefined;
      return {
        position: String(pack.position),
        done: ending !== undefined,
        rows: pack.rows,
        expected,
        setAside: pack.setAside,
      };
    });
  } finally {
    await chunks?.return();
    await lines.statement.batches.return();
  }
}
