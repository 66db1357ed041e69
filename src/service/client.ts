// The object that `connect` returns: its type, and the use case behind each of its methods.
import { validate } from '../base/validate.js';
import type { DryRun } from '../batch/running/dry-run.js';
import { jobNamed } from '../config/app.js';
import type { Config, JobDefinition, JobName, RunOptionsOf } from '../config/define.js';
import { type Person, person, type Role } from '../config/people.js';
import type { DecisionAction } from '../db/schema/decisions.js';
import type { RunOptions } from '../engine/job-kind.js';
import type { SetAside } from '../engine/set-aside.js';
import type { Journal } from '../reconcile/books/export-journal.js';
import type { Overcharge } from '../reconcile/books/fees.js';
import type { ClosedPeriod } from '../reconcile/decisions/close.js';
import type { Decided } from '../reconcile/decisions/decided.js';
import type { DecisionInput } from '../reconcile/decisions/input.js';
import type { Attachment } from '../reconcile/decisions/attachments.js';
import type { AccountCalendar } from '../reconcile/coverage/by-day.js';
import type { UploadInput } from '../reconcile/deliveries/upload.js';
import type { FoundPayment } from '../reconcile/results/search.js';
import type { Overview } from '../report/overview.js';
import type { LearnedAccount } from '../reconcile/match/learned-accounts.js';
import type { ReconcileDryRun } from '../reconcile/dry-run.js';
import type { ListedDecision } from '../reconcile/results/decisions.js';
import { verdictOn } from '../report/verdict.js';
import { cancelRuns } from './cancel.js';
import { attachedFile, closeJobs, makeDecision } from './decisions.js';
import { dryRunJob } from './dry-run.js';
import { renameJob, retireJob } from './removed-jobs.js';
import { makeJournal, makeOverview, makeReport, type PeriodOptions, writeReport } from './report.js';
import {
  type DayOption,
  findCounterparts,
  listBreaks,
  listDecisions,
  listMatches,
  listOvercharges,
  listPayers,
  trace,
} from './results.js';
import { listRuns, type RunStatus } from './runs.js';
import { setPaused } from './pause.js';
import { contextOf, type Session } from '../runtime/session.js';
import { excuseAccount } from './excuse.js';
import { deliveredFile, listCoverage, listDeliveries, type ListedDelivery, withdrawDelivery } from './deliveries.js';
import { searchAll } from './queue.js';
import { actingAs } from './roles.js';
import { type Uploaded, uploadStatement } from './upload.js';
import { listSetAside } from './set-aside.js';
import { planRun, runToEnd, startRun, trackRow } from './start-run.js';
import { type JobStatus, statusOfApp } from './status.js';
import { unpublishDay } from './unpublish.js';
import { idTextOf, type IdValue } from '../expire/ids.js';
import type { ExpireResult } from '../expire/sweep-run.js';
import type { Break } from '../reconcile/results/breaks.js';
import type { BreakFilter } from '../reconcile/results/break-filter.js';
import type { ExcuseInput } from '../reconcile/coverage/record-excuse.js';
import type { Excused } from '../reconcile/coverage/load-excuses.js';
import type { WithdrawInput, Withdrawn } from '../reconcile/deliveries/withdraw.js';
import type { Counterpart } from '../reconcile/results/counterparts.js';
import type { Match } from '../reconcile/results/matches.js';
import type { ReconcileResult } from '../reconcile/results/outcome.js';
import type { Trace } from '../reconcile/results/trace.js';
import type { Unpublished, UnpublishInput } from '../reconcile/unpublish.js';
import type { Report } from '../report/report.js';
import { scheduledTimes, type UpcomingOptions, upcomingTimes } from './upcoming.js';
import type { StepsResult } from '../workflows/batch.js';

/** A period's report, with the verdict on it. */
export type ReportWithVerdict = Report & {
  /** `incomplete` if there is any doubt; otherwise `breaks` if any is open, or `reconciled`. */
  state: 'incomplete' | 'breaks' | 'reconciled';
};

/** What running a job returns, by the job's kind. */
export type ResultOf<Definition> =
  Definition extends JobDefinition<'reconcile'>
    ? ReconcileResult
    : Definition extends JobDefinition<'expire'>
      ? ExpireResult
      : StepsResult;

/**
 * What {@link connect} returns: a method for each thing that the `daybreak` command does, with job names and parameters
 * typed by your config. Runs are done by a worker, which may be in another process.
 *
 * A method that returns an `AsyncIterable` streams its rows: read them with `for await`. A wrong call throws a
 * `Refusal`.
 */
export interface DaybreakClient<AppConfig extends Config> {
  /** Starts a run and returns at once. Starting one that is under way or has finished does nothing. */
  start: <Name extends JobName<AppConfig>>(
    job: Name,
    options?: RunOptionsOf<AppConfig['jobs'][Name]>,
  ) => Promise<{ workflowId: string }>;
  /**
   * Runs a job and waits for its result. Throws a `Refusal` if the input is wrong, the job's own `JobError` if it threw
   * one, or else a `Failure`.
   */
  run: <Name extends JobName<AppConfig>>(
    job: Name,
    options?: RunOptionsOf<AppConfig['jobs'][Name]>,
  ) => Promise<ResultOf<AppConfig['jobs'][Name]>>;
  /** Shows what a run would do: runs the job in this process, and rolls everything back. */
  dryRun: <Name extends JobName<AppConfig, 'batch' | 'sequence' | 'reconcile'>>(
    job: Name,
    options?: RunOptionsOf<AppConfig['jobs'][Name]>,
  ) => Promise<AppConfig['jobs'][Name] extends JobDefinition<'reconcile'> ? ReconcileDryRun : DryRun>;
  /**
   * Retries the items that one run, or every run, has set aside. Returns null if there are none. `forgetMissing` gives
   * up on items whose rows are gone.
   */
  retry: <Name extends JobName<AppConfig, 'batch' | 'sequence' | 'expire'>>(
    job: Name,
    options?: Pick<RunOptionsOf<AppConfig['jobs'][Name]>, 'id' | 'date' | 'params'> & { forgetMissing?: boolean },
  ) => Promise<ResultOf<AppConfig['jobs'][Name]> | null>;
  /**
   * Starts a row's workflow ahead of its deadline, so that the row shows in Temporal's Web UI. Calling it twice, or
   * never, does no harm.
   */
  track: (job: JobName<AppConfig, 'expire'>, id: IdValue | IdValue[]) => Promise<{ workflowId: string }>;
  /**
   * Cancels the run that is under way, or the unfinished one with `id`, and returns the keys of the cancelled runs.
   * What they have committed stays.
   */
  cancel: (job: JobName<AppConfig>, options?: { id?: string }) => Promise<string[]>;
  /** Pauses a job's schedule. A run that is under way goes on. */
  pause: (job: JobName<AppConfig>) => Promise<void>;
  /** Resumes a job's schedule, and catches up with what is due. */
  resume: (job: JobName<AppConfig>) => Promise<void>;
  /** Returns the next times of a job's schedule, from the config alone. */
  schedule: (job: JobName<AppConfig>, options?: UpcomingOptions) => Date[];
  /** Returns the next times at which a job will run: those of its schedule, less the slots that have already run. */
  upcoming: (job: JobName<AppConfig>, options?: UpcomingOptions) => Promise<Date[]>;
  /** Moves the records of a job that was renamed in the config to its new name. */
  rename: (from: string, to: string) => Promise<{ from: string; to: string }>;
  /** Gives up the unfinished work of a job that was removed from the config. */
  retire: (job: string) => Promise<{ job: string; left: string[] }>;
  /** Returns the state of each job, as `daybreak status` shows it. */
  status: () => Promise<JobStatus[]>;
  /** Lists the newest runs of one job, or of all. The default `limit` is 20. */
  runs: (job?: JobName<AppConfig>, options?: { limit?: number }) => Promise<RunStatus[]>;
  /** Lists the items and lines that are still set aside, in one run or in all. */
  setAside: (job: JobName<AppConfig>, options?: Pick<RunOptions, 'id' | 'date'>) => AsyncIterable<SetAside>;
  /** Lists every current match or, with `date`, those that were made on that day. */
  matches: (job: JobName<AppConfig, 'reconcile'>, options?: DayOption) => AsyncIterable<Match>;
  /** Lists the breaks that are open now, or were at the end of `date`. */
  breaks: (job: JobName<AppConfig, 'reconcile'>, options?: DayOption & BreakFilter) => AsyncIterable<Break>;
  /** Lists the open rows of the other side that are most likely to settle a break. */
  counterparts: (job: JobName<AppConfig, 'reconcile'>, idOrReference: string) => Promise<Counterpart[]>;
  /** Lists the bank accounts that matches have shown to belong to customers. */
  payers: (job: JobName<AppConfig, 'reconcile'>) => AsyncIterable<LearnedAccount>;
  /**
   * Records a decision: assigns, notes, matches, unmatches, writes off, reopens, undoes, approves, rejects, or closes a
   * period. A decision that needs approval comes back as `proposed`.
   */
  decide: (job: JobName<AppConfig, 'reconcile'>, action: DecisionAction, input: DecisionInput) => Promise<Decided>;
  /** Closes a period in several jobs at once: in all of them, or in none. */
  closePeriod: (jobs: JobName<AppConfig, 'reconcile'>[], input: DecisionInput) => Promise<ClosedPeriod[]>;
  /**
   * Returns a client that acts for a person whom your app has signed in. The person may approve what others propose
   * and, with `roles`, do only what those allow.
   */
  actingAs: (person: Omit<Person, 'roles'> & { roles?: Role[] }) => DaybreakClient<AppConfig>;
  /** Finds the payments, open or settled, that have every word and amount in `text`. */
  search: (job: JobName<AppConfig, 'reconcile'>, text: string) => AsyncIterable<FoundPayment>;
  /** Returns the verdict on the open period, the money at stake by age, and the late files. */
  overview: (job: JobName<AppConfig, 'reconcile'>) => Promise<Overview>;
  /** Returns the file that is kept with a note, by the note's decision number. */
  attachment: (job: JobName<AppConfig, 'reconcile'>, decision: number) => Promise<Attachment>;
  /**
   * Shows which days of a month, such as `'2026-03'`, each account has a statement for. The default is the newest day's
   * month.
   */
  coverage: (job: JobName<AppConfig, 'reconcile'>, options?: { month?: string }) => Promise<AccountCalendar[]>;
  /** Adds a statement file that did not come through an inbox. It counts when the job is next run. */
  upload: (job: JobName<AppConfig, 'reconcile'>, input: UploadInput) => Promise<Uploaded>;
  /** Returns a period's balanced journal entries. They are recorded, so that a later change comes as a reversal. */
  journal: (job: JobName<AppConfig, 'reconcile'>, options: Omit<PeriodOptions, 'asOf'>) => Promise<Journal>;
  /** Lists the lines whose fee is above their source's contract. */
  overcharges: (job: JobName<AppConfig, 'reconcile'>, options?: DayOption) => AsyncIterable<Overcharge>;
  /** Lists who decided what, when and why. With `waiting`, lists only the proposals that wait for approval. */
  decisions: (job: JobName<AppConfig, 'reconcile'>, options?: { waiting?: boolean }) => AsyncIterable<ListedDecision>;
  /** Removes a day that was published before its date had begun, and moves its decisions to real days. */
  unpublish: (job: JobName<AppConfig, 'reconcile'>, options: UnpublishInput) => Promise<Unpublished>;
  /** Records that an account or a source owes no statement for some days or, without `to`, has ended. */
  excuse: (job: JobName<AppConfig, 'reconcile'>, options: ExcuseInput) => Promise<Excused>;
  /** Lists every statement file that the job has taken, oldest first, and what became of each. */
  deliveries: (job: JobName<AppConfig, 'reconcile'>) => AsyncIterable<ListedDelivery>;
  /** Streams a delivered file's bytes, just as they came. `delivery` is the file's id or name. */
  original: (job: JobName<AppConfig, 'reconcile'>, delivery: number | string) => AsyncIterable<Buffer>;
  /**
   * Records that a delivered file is wrong, so that its lines stop counting. Its days are revised when the job is next
   * run.
   */
  withdraw: (job: JobName<AppConfig, 'reconcile'>, options: WithdrawInput) => Promise<Withdrawn>;
  /** Returns a payment's history in every reconciliation that knows its reference. */
  trace: (reference: string) => Promise<Trace[]>;
  /**
   * Returns the report on a period, by default the newest day. With a path in `out`, also writes it as HTML, CSV or
   * xlsx, by the extension.
   */
  report: (
    job: JobName<AppConfig, 'reconcile'>,
    options?: PeriodOptions & { out?: string },
  ) => Promise<ReportWithVerdict>;
  /** Closes the connections. */
  close: () => Promise<void>;
}

export function clientOn<AppConfig extends Config>(session: Session): DaybreakClient<AppConfig> {
  const { app } = session;
  return {
    start: async (job, options) => ({ workflowId: (await startRun(session, planRun(app, job, options))).workflowId }),
    run: async (job, options) => runToEnd(session, planRun(app, job, options)),
    dryRun: (job, options = {}) => dryRunJob(session, job, options) as Promise<never>,
    retry: async (job, options) => runToEnd(session, planRun(app, job, { ...options, retry: true })),
    track: (job, id) => trackRow(session, job, idTextOf(id)),
    cancel: (job, options) => cancelRuns(session, job, options?.id),
    pause: (job) => setPaused(session, job, true),
    resume: (job) => setPaused(session, job, false),
    schedule: (job, options) => scheduledTimes(jobNamed(app, job), options),
    upcoming: async (job, options) => upcomingTimes(await contextOf(session, jobNamed(app, job)), options),
    rename: (from, to) => renameJob(session, from, to),
    retire: (job) => retireJob(session, job),
    status: () => statusOfApp(session),
    runs: (job, options) => listRuns(session, job, options),
    setAside: (job, options) => listSetAside(session, job, options),
    matches: (job, options) => listMatches(session, job, options),
    breaks: (job, options) => listBreaks(session, job, options),
    counterparts: async (job, row) => (await findCounterparts(session, job, row)).found,
    payers: (job) => listPayers(session, job),
    decide: (job, action, input) => makeDecision(session, job, action, input),
    closePeriod: (jobs, input) => closeJobs(session, jobs, input),
    actingAs: (input) => {
      const {
        id,
        name = id,
        roles = session.roles,
      } = validate(person.partial({ roles: true }), input, 'actingAs', 'bad-request');
      return clientOn(actingAs(session, { id, name, knownBy: 'host' }, roles));
    },
    search: (job, text) => searchAll(session, job, text),
    overview: (job) => makeOverview(session, job),
    attachment: (job, decision) => attachedFile(session, job, decision),
    coverage: (job, options) => listCoverage(session, job, options?.month),
    upload: (job, input) => uploadStatement(session, job, input),
    journal: (job, options) => makeJournal(session, job, options),
    overcharges: (job, options) => listOvercharges(session, job, options),
    decisions: (job, options) => listDecisions(session, job, options),
    unpublish: (job, options) => unpublishDay(session, job, options),
    excuse: (job, options) => excuseAccount(session, job, options),
    deliveries: (job) => listDeliveries(session, job),
    original: (job, delivery) => deliveredFile(session, job, String(delivery)),
    withdraw: (job, options) => withdrawDelivery(session, job, options),
    trace: (reference) => trace(session, reference),
    report: async (job, { out, ...period } = {}) => {
      const report = await makeReport(session, job, period);
      if (out) await writeReport(report, out);
      return { ...report, state: verdictOn(report).state };
    },
    close: session.close,
  };
}
