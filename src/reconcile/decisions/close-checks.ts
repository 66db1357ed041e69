// What keeps a period from being closed.
import { inArray } from 'drizzle-orm';
import { Refusal } from '../../base/errors.js';
import { listOf, message, NEW_LINE } from '../../base/message.js';
import { plural } from '../../base/wording.js';
import { addDays, type CalendarDate, datesFrom, earliest, latest } from '../../calendar/dates.js';
import type { Queryable } from '../../db/database.js';
import type { Gap } from '../../db/schema/decisions.js';
import { days } from '../../db/schema/reconcile.js';
import { fingerprintOf } from '../../engine/fingerprint.js';
import { gapsInProof, proofOf } from '../books/proof.js';
import type { ReconcileContext } from '../context.js';
import { type DateRange, describeGap } from '../coverage/gaps.js';
import { gapsIn } from '../coverage/period.js';
import { changedTableDays } from '../plan/table-days.js';
import { requireInStep, summariesOf } from '../published.js';
import { Counted, firstDayOf, gatherRecord, type JobRecord } from '../record.js';
import { waitingProposals } from './proposals.js';

const MOST_GAPS_TOLD = 20;
/** Back-posting into the last quarter is ordinary. Older rows may have been archived. */
const CLOSED_DAYS_RECOUNTED = 92;

/** Marks each day of the period whose rows in a table are no longer those that were counted, however old it is. */
async function recount(db: Queryable, record: JobRecord, { from, to }: DateRange): Promise<void> {
  const { job, prunedThrough } = record;
  const published = record.days.filter(({ date }) => date <= to);
  const dates = datesFrom(latest([from, prunedThrough && addDays(prunedThrough, 1)]), published.at(-1)?.date ?? to);
  const changed = await changedTableDays({ db, job }, new Counted(published), dates);
  const owners = changed.flatMap((place) => published.find(({ date }) => date >= place.date)?.runId ?? []);
  if (owners.length) await db.update(days).set({ needsCopy: true }).where(inArray(days.runId, owners));
}

/** A closed day is never copied again unasked, as rows that have only been archived would then be withdrawn. */
async function recountClosed(db: Queryable, record: JobRecord, period: DateRange): Promise<Gap[]> {
  const { job, days: published, closedThrough } = record;
  const first = latest([
    published.find(({ pruned }) => !pruned)?.date ?? '',
    addDays(period.from, -CLOSED_DAYS_RECOUNTED),
  ]);
  const changed = closedThrough
    ? await changedTableDays({ db, job }, new Counted(published), datesFrom(first, closedThrough))
    : [];
  if (changed.length === 0) return [];
  const dates = changed.map(({ date }) => date);
  const command = `daybreak run ${job.name} --from ${earliest(dates)} --to ${latest(dates)} --again`;
  return [{ kind: 'not-run', ...period, finding: `since rows of closed days changed, which \`${command}\` takes in` }];
}

function periodToClose(record: JobRecord, through: CalendarDate): DateRange {
  const { job, days: published, closedThrough: closed } = record;
  if (through <= closed)
    throw new Refusal('bad-decision', `The days of ${job.name} up to ${closed} are already closed`);
  requireInStep(published, job.name);
  const [from, newest] = [closed ? addDays(closed, 1) : (firstDayOf(record) ?? through), published.at(-1)?.date ?? ''];
  if (from <= through && through <= newest) return { from, to: through };
  const gap: Gap = { kind: 'not-run', from: newest && through > newest ? addDays(newest, 1) : through, to: through };
  throw new Refusal('incomplete', `${job.name}: ${describeGap(gap)}, and only days that are reconciled can be closed`, {
    gaps: [gap],
  });
}

export async function proposalsInTheWay(db: Queryable, jobId: number, period: DateRange): Promise<Gap[]> {
  return (await waitingProposals(db, jobId))
    .filter(({ rows }) => rows.some(({ date }) => date <= period.to))
    .map(({ id }): Gap => ({ kind: 'not-approved', ...period, finding: `Proposal ${id} waits for approval` }));
}

/** What the open days up to `through` lack. */
export async function gapsBeforeClosing(
  db: Queryable,
  { job, jobId }: ReconcileContext,
  through: CalendarDate,
): Promise<Gap[]> {
  const before = await gatherRecord({ db, job, jobId });
  const period = periodToClose(before, through);
  await recount(db, before, period);

  const record = await gatherRecord({ db, job, jobId });
  const chain = record.days.filter(({ date }) => date <= through);
  const summaries = await summariesOf(
    db,
    chain.filter(({ date }) => date >= period.from),
  );
  const unreadable = summaries
    .filter(({ rejected }) => rejected > 0)
    .map(({ date, rejected }): Gap => ({
      kind: 'not-read',
      from: date,
      to: date,
      finding: `${date} has ${plural(rejected, 'unreadable line')}`,
    }));
  const unexplained = gapsInProof(await proofOf(db, record, chain, through), through);
  return [
    ...gapsIn(record, period, chain.at(-1)?.date ?? addDays(period.from, -1)),
    ...(await recountClosed(db, record, period)),
    ...unreadable,
    ...(await proposalsInTheWay(db, jobId, period)),
    ...unexplained,
  ];
}

export function selectionOfGaps(gaps: (Gap & { job: string })[]): string {
  return fingerprintOf(gaps.map((gap) => [gap.job, describeGap(gap)])).slice(0, 12);
}

export function refusalOver(gaps: (Gap & { job: string })[], advice: string): Refusal {
  const lines = gaps.slice(0, MOST_GAPS_TOLD).map((gap) => message`${NEW_LINE}${gap.job}: ${describeGap(gap)}`);
  const more = gaps.length > lines.length ? message`${NEW_LINE}and ${gaps.length - lines.length} more` : '';
  return new Refusal(
    'incomplete',
    message`Nothing was closed, as the period is incomplete. ${advice}:${listOf(lines, '')}${more}`,
    { gaps, selection: selectionOfGaps(gaps) },
  );
}
