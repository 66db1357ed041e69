// What the engine, the commands and the monitor ask of a reconciliation, as they do of every kind of job.
import { and, eq, lt, sql } from 'drizzle-orm';
import { checkFolder } from '../base/check-folder.js';
import { Refusal } from '../base/errors.js';
import { message, setting } from '../base/message.js';
import { validate } from '../base/validate.js';
import { plural } from '../base/wording.js';
import { dateAt, DAY_MS } from '../calendar/dates.js';
import { timetableOf } from '../calendar/timetable.js';
import type { Database } from '../db/database.js';
import { deliveries, type Side } from '../db/schema/deliveries.js';
import { checkpoints, runs } from '../db/schema/runs.js';
import type { JobKind, Launch, RetryOptions, RunOptions } from '../engine/job-kind.js';
import { emptyRun } from '../engine/runs.js';
import type { ReconcileContext } from './context.js';
import { describeGap } from './coverage/gaps.js';
import { lateGaps } from './coverage/period.js';
import { type ReconcileJob, reconcileOptions, SIDES, statementSources, tableOf } from './definition.js';
import { deliveryProblems } from './deliveries/problems.js';
import { DELIVERIES } from './deliveries/delivery.js';
import { hasPayerRule } from './match/learned-accounts.js';
import { oldestDueDay } from './plan/due-days.js';
import { missingWorkIn, unmetForDays } from './plan/needs.js';
import { requireSameSettings } from './plan/pinned-settings.js';
import { hasBegun, readRequest } from './plan/request.js';
import { pruneDays } from './prune.js';
import { firstStaleDay, publishedDays, summariesOf } from './published.js';
import { refreshQueueInUse } from './queue/refresh.js';
import { indexWarnings } from './read/check-table.js';
import { tableQuery } from './read/table-query.js';
import { loadJobRecord } from './job-record.js';
import { withEarlierDays } from './results/outcome.js';
import { rejectedLines } from './results/published-days.js';
import { indexMoreSources } from './search-index.js';
import { namedSources } from './source-settings.js';
import { countBreaks, type DaySummary } from './summary.js';
import { futureDays } from './unpublish.js';

/** After this long a failed day is read afresh instead of being resumed. */
const RESUMABLE_FOR_MS = 7 * DAY_MS;

const MAX_PROBLEMS_LISTED = 20;

export interface ReconcileStatus {
  /** Of a reconciliation: the newest published day. */
  lastDay: DaySummary | null;
  /** The first day that has not been computed again since an earlier one changed. */
  outOfDateFrom: string | null;
}

async function check(db: Database, job: ReconcileJob): Promise<string[]> {
  const warnings: string[] = [];
  for (const name of SIDES) {
    const [side, path] = [tableOf(job, name), `jobs.${job.name}.${name}`];
    if (!side) continue;
    await tableQuery(db, path, side, job.timeZone);
    warnings.push(...(await indexWarnings(db, path, side)));
  }
  for (const source of statementSources(job))
    if ('files' in source && !source.from) await checkFolder(job.root, source.files, source.setting, 'read');
  return warnings;
}

function refuseId({ name }: ReconcileJob, id: string | undefined): void {
  if (id !== undefined)
    throw new Refusal('bad-request', `The runs of ${name} are named by their business date; give \`date\`, not \`id\``);
}

function launch(job: ReconcileJob, options: RunOptions & RetryOptions, now: Date): Launch {
  const { id, retry, forgetMissing: _, ...days } = options;
  refuseId(job, id);
  if (retry) {
    throw new Refusal(
      'bad-request',
      `${job.name} reads a corrected file when its day is run again, and corrected rows with --again`,
    );
  }
  const { from, to, again } = readRequest(days, job, now);
  if (!(days.date ?? days.from))
    return { workflowType: 'reconcileOnSchedule', name: 'due', input: { again, askedAt: now.toISOString() } };
  const input = { ...(from === to ? { date: from } : { from, to }), again };
  return { workflowType: 'reconcile', name: from === to ? from : `${from}..${to}`, input };
}

async function newestSummary(db: Database, jobId: number): Promise<DaySummary | undefined> {
  return (await summariesOf(db, (await publishedDays(db, jobId)).slice(-1)))[0];
}

/** Deletes the rows that cancelled runs, and runs that failed long ago, have stored. */
async function emptyAbandonedRuns({ db, jobId }: ReconcileContext, now: Date): Promise<void> {
  const isAbandoned = sql`(${runs.state} = 'cancelled' or (${runs.state} = 'failed' and ${lt(runs.endedAt, new Date(+now - RESUMABLE_FOR_MS))}))`;
  const hasStored = sql`exists (select from ${checkpoints} c where c.run_id = "runs"."id")`;
  const abandoned = await db
    .select()
    .from(runs)
    .where(and(eq(runs.jobId, jobId), isAbandoned, hasStored));
  for (const { id, state } of abandoned) await emptyRun(db, id, state);
}

export const reconcileKind: JobKind<ReconcileJob, ReconcileStatus> = {
  resolve({ options }, place, where) {
    const own = validate(reconcileOptions, options, where);
    if (own.rules.some(({ by }) => by === 'party') && 'table' in own.ours && !own.ours.party)
      throw new Refusal(
        'bad-config',
        message`${where}: the rule 'party' needs ${setting('ours.party')}, the column with the customer's name`,
      );
    const sideOf = (side: Side): ReconcileJob[Side] => {
      const settings = own[side];
      return 'table' in settings ? settings : namedSources(settings, side, place.name);
    };
    return {
      ...own,
      ours: sideOf('ours'),
      theirs: sideOf('theirs'),
      ...place,
      timeZone: own.timeZone ?? place.timeZone,
      kind: 'reconcile',
    };
  },
  defaultOverdueAfter: 3_600_000,
  validateRetain: (job, retain) =>
    retain < 92 * DAY_MS && hasPayerRule(job)
      ? "must be at least '92d' with the rules 'remittance' and 'party', which tell a second payment by the row that is already settled"
      : undefined,
  // One for the run, and one for a wake that polls the inboxes.
  activitySlots: () => 2,
  check,

  missingWork: missingWorkIn,
  waitsFor(context, input, now) {
    const { from, to } = readRequest(input, context.job, now);
    return unmetForDays(context, from, to);
  },

  launch,
  optionsFor: (date) => ({ date }),
  relaunch: (job, { key }) => launch(job, { date: key }, new Date()),
  wake({ schedule, timeZone }) {
    const starts = schedule && timetableOf(schedule, timeZone);
    return starts && { workflowType: 'reconcileOnSchedule', args: [], text: starts.text, starts };
  },
  due: oldestDueDay,
  // Even after an edit of the schedule, each firing looks for days that are owed and files that are new.
  willRun: async () => () => true,

  requireSamePlan: requireSameSettings,
  // A day writes only to Daybreak's own tables, so it can simply begin again.
  abandon: emptyRun,
  laterRunMakesUp: () => false,
  withEarlierWork: withEarlierDays,
  rowsDone: (steps) => steps.reduce((count, { step, rows }) => count + (step.startsWith('read ') ? rows : 0), 0),

  async status({ db, jobId }) {
    if (!jobId) return { lastDay: null, outOfDateFrom: null, warnings: [] };
    const published = await publishedDays(db, jobId);
    const [lastDay = null] = await summariesOf(db, published.slice(-1));
    return { lastDay, outOfDateFrom: firstStaleDay(published)?.date ?? null, warnings: [] };
  },
  async problems(context) {
    const { db, job, jobId } = context;
    const date = (await futureDays(db, job, jobId)).at(-1);
    const record = await loadJobRecord(context);
    const gaps = lateGaps(record).slice(-MAX_PROBLEMS_LISTED);
    return [
      ...(date && !hasBegun(job, date)
        ? [`${date} is published but is in the future; run \`daybreak unpublish ${job.name} --date ${date}\``]
        : []),
      ...deliveryProblems(record).slice(-MAX_PROBLEMS_LISTED),
      ...gaps.map((gap) => `${describeGap(gap)}; add it, or record why not with \`daybreak excuse ${job.name}\``),
    ];
  },
  async gauges({ db, jobId }) {
    const day = await newestSummary(db, jobId);
    return { setAside: day?.rejected ?? 0, openBreaks: day?.breaks };
  },
  async *setAside(context, { id, date }) {
    refuseId(context.job, id);
    for await (const { day, source, line, id: key, reason, content } of rejectedLines(context, date))
      yield { run: day, source, item: key ?? `line ${line}`, stage: 'read', reason, content };
  },

  async cleanUp(context, now) {
    await emptyAbandonedRuns(context, now);
    await indexMoreSources(context);
    await refreshQueueInUse(context);
  },
  prune: (context, before) => pruneDays(context, dateAt(before, context.job.timeZone)),

  async openWork(db, jobId) {
    const day = await newestSummary(db, jobId);
    const [breaks, pending] = [day ? countBreaks(day) : 0, day?.pending ?? 0];
    return [
      ...(breaks ? [plural(breaks, 'open break')] : []),
      ...(pending ? [`${plural(pending, 'row')} in transit`] : []),
    ];
  },
  // Days that ran under the new name are now out of date, and the next run computes them again.
  async rename(tx, jobId, _, absorbs) {
    if (!absorbs) return;
    await tx.delete(runs).where(and(eq(runs.jobId, absorbs), eq(runs.key, DELIVERIES)));
    await tx.update(deliveries).set({ jobId }).where(eq(deliveries.jobId, absorbs));
  },
};
