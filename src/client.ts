/**
 * Run jobs, read their results and make decisions from your own program.
 *
 * @module daybreak-jobs/client
 */
import { resolveApp } from './config/app.js';
import type { Config } from './config/define.js';
import { openSession } from './runtime/session.js';
import { clientOn, type DaybreakClient } from './service/client.js';

export type { ThrownError } from './base/error-record.js';
export type { DryRun } from './batch/running/dry-run.js';
export type { RunResult } from './batch/running/steps.js';
export type { RunOptionsOf } from './config/define.js';
export type { AdjustmentKind, DifferenceKind } from './db/schema/books.js';
export type { BreakKind } from './db/schema/days.js';
export type {
  DecisionAction,
  DecidedRow,
  Gap,
  IdentitySource,
  OtherLogEntry,
  RowAction,
  DecisionTerms,
} from './db/schema/decisions.js';
export type { Side } from './db/schema/deliveries.js';
export type { RowMovement } from './db/schema/matches.js';
export type { CandidateSet } from './db/schema/open-items.js';
export type { RunOptions } from './engine/job-kind.js';
export type { SetAside } from './engine/set-aside.js';
export type { StepFigures } from './engine/step-figures.js';
export type { ExpiryBacklog } from './expire/backlog.js';
export type { IdValue } from './expire/ids.js';
export type { ExpireResult } from './expire/sweep-run.js';
export type { Journal } from './reconcile/books/export-journal.js';
export type { FeeTotal, Overcharge } from './reconcile/books/fees.js';
export type { JournalEntry, LedgerRole, Posting } from './reconcile/books/journal.js';
export type { AccountProof, BalanceProof } from './reconcile/books/proof.js';
export type { AccountCalendar, DayCoverage } from './reconcile/coverage/by-day.js';
export type { DateRange } from './reconcile/coverage/gaps.js';
export type { Excused } from './reconcile/coverage/load-excuses.js';
export type { ExcuseInput } from './reconcile/coverage/record-excuse.js';
export type { Attachment } from './reconcile/decisions/attachments.js';
export type { ClosedPeriod } from './reconcile/decisions/close.js';
export type { Decided } from './reconcile/decisions/decided.js';
export type { DecisionInput } from './reconcile/decisions/input.js';
export type { ProposalState } from './reconcile/decisions/proposals.js';
export type { RedatedDecision } from './reconcile/decisions/redate.js';
export type { DeliveryState } from './reconcile/deliveries/classify.js';
export type { UploadInput } from './reconcile/deliveries/upload.js';
export type { WithdrawInput, Withdrawn } from './reconcile/deliveries/withdraw.js';
export type { ReconcileDryRun, DryRunMatch, DryRunRow } from './reconcile/dry-run.js';
export type { LearnedAccount } from './reconcile/match/learned-accounts.js';
export type { BreakTotals } from './reconcile/queue/read.js';
export type { BreakFilter } from './reconcile/results/break-filter.js';
export type { Break } from './reconcile/results/breaks.js';
export type { Counterpart, ReferencedRow } from './reconcile/results/counterparts.js';
export type { ListedDecision, ReportedDecision } from './reconcile/results/decisions.js';
export type { Match } from './reconcile/results/matches.js';
export type { RowOrigin, OpenRow } from './reconcile/results/open-rows.js';
export type { DayInBrief, ReconcileResult } from './reconcile/results/outcome.js';
export type { FoundPayment } from './reconcile/results/search.js';
export type { Trace, TracedRow } from './reconcile/results/trace.js';
export type { RevisionChanges, DaySummary, SideSummary } from './reconcile/summary.js';
export type { UnpublishInput, Unpublished } from './reconcile/unpublish.js';
export type { BreakCandidate, OpenMoney, ReportedBreak } from './report/open-money.js';
export type { Overview } from './report/overview.js';
export type { Report } from './report/report.js';
export type { RollForward } from './report/roll-forward.js';
export type { DaybreakClient, ReportWithVerdict, ResultOf } from './service/client.js';
export type { ListedDelivery } from './service/deliveries.js';
export type { PeriodOptions } from './service/report.js';
export type { DayOption } from './service/results.js';
export type { RunStatus } from './service/runs.js';
export type { JobStatus } from './service/status.js';
export type { UpcomingOptions } from './service/upcoming.js';
export type { Uploaded } from './service/upload.js';
export type { PaymentDetails } from './statements/details.js';
export type { StatementInspection } from './statements/inspect.js';
export type { ReadSettings } from './statements/options.js';
export type { IgnoredLines, StatementSection, StatedPeriod, StatementLine } from './statements/statement.js';
export type { StepsResult } from './workflows/batch.js';

/**
 * Connects to the database in `DATABASE_URL`, and to the Temporal server that `TEMPORAL_ADDRESS` and Temporal's other
 * variables name. Call `close` when you are done.
 *
 * @example
 * ```ts
 * const daybreak = await connect(config);
 * await daybreak.run('settlement', { date: '2026-03-02' });
 * for await (const open of daybreak.breaks('settlement')) console.log(open.kind, open.reference);
 * await daybreak.close();
 * ```
 */
export async function connect<AppConfig extends Config>(config: AppConfig): Promise<DaybreakClient<AppConfig>> {
  return clientOn(await openSession(resolveApp(config, process.cwd(), 'The config')));
}
