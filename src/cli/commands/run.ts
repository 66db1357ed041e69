import { loadApp } from '../../config/load.js';
import { rehearse } from '../../service/dry-run.js';
import type { RetryOptions, RunOptions } from '../../engine/job-kind.js';
import { planRun } from '../../service/start-run.js';
import type { Session } from '../../runtime/session.js';
import { prepareSchema } from '../../db/migrate.js';
import type { ExpireResult } from '../../expire/sweep-run.js';
import type { ReconcileResult } from '../../reconcile/results/outcome.js';
import type { StepsResult } from '../../workflows/steps.js';
import { sessionFor } from '../connect.js';
import type { Outcome } from '../exit-codes.js';
import type { CommonOptions, Invocation } from '../invocation.js';
import { printJson, printParagraphs, tell } from '../output.js';
import { printDay, type PrintOptions } from '../print-day.js';
import { printRun, printSweep } from '../print-run.js';
import { runHere } from '../run-here.js';
import { rehearsalParagraphs } from '../views/rehearsal.js';
import { dryRunParagraphs } from '../views/runs.js';

type Options = CommonOptions &
  RunOptions &
  PrintOptions & { migrate: boolean; dryRun?: boolean; param?: Record<string, string> } & RetryOptions;

async function dryRun(session: Session, job: string, asked: RunOptions, options: Options): Promise<Outcome> {
  await prepareSchema(session.db, options.migrate);
  const report = await rehearse(session, job, asked);
  if ('gained' in report) {
    await (options.json ? printJson(report) : printParagraphs(rehearsalParagraphs(report)));
    return {};
  }
  for (const warning of report.warnings) tell(warning);
  await (options.json ? printJson(report) : printParagraphs(dryRunParagraphs(job, report)));
  return { setAside: report.skipped };
}

export async function run(invocation: Invocation, jobName: string, options: Options): Promise<Outcome> {
  const { date, from, to, id, again, param: params } = options;
  const asked = { date, from, to, id, again, ...(params && { params }) };
  const app = await loadApp(options.config);
  const launch = planRun(app, jobName, {
    ...asked,
    retry: options.retry,
    forgetMissing: options.forgetMissing,
  });
  const session = await sessionFor(invocation, app);
  if (options.dryRun) return dryRun(session, jobName, asked, options);

  const { result, resumedAfter } = await runHere<ReconcileResult | ExpireResult | StepsResult | null>(
    invocation,
    session,
    launch,
    options.migrate,
  );
  if (!result) {
    await (options.json ? printJson({ read: 0, written: 0, skipped: 0 }) : printParagraphs(['Nothing is set aside.']));
    return {};
  }
  if ('expired' in result) return printSweep(result, options.json);
  if ('days' in result) return printDay(session, `${jobName}, ${result.date}`, { result, resumedAfter }, options);
  return printRun(session, { result, resumedAfter }, options.json);
}

export function retry(invocation: Invocation, jobName: string, options: Options): Promise<Outcome> {
  return run(invocation, jobName, { ...options, retry: true });
}
