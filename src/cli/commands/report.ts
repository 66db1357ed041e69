import { resolve } from 'node:path';
import { Refusal } from '../../base/errors.js';
import { loadApp } from '../../config/load.js';
import { makeReport, type PeriodOptions, writeReport } from '../../service/report.js';
import { verdictOn } from '../../report/verdict.js';
import { appWith, sessionFor } from '../connect.js';
import type { Outcome } from '../exit-codes.js';
import type { CommonOptions, Invocation } from '../invocation.js';
import { printable, printJson, printParagraphs } from '../output.js';

export async function report(
  invocation: Invocation,
  jobName: string | undefined,
  options: CommonOptions & PeriodOptions & { out?: string },
): Promise<Outcome> {
  const { date, from, to, month, asOf } = options;
  const app = await (jobName ? appWith(jobName, options) : loadApp(options.config));
  const [only, another] = app.jobs.filter(({ kind }) => kind === 'reconcile');
  const job = jobName ?? (another ? undefined : only?.name);
  if (!job) throw new Refusal('bad-request', 'Name the reconcile job to report on');

  const made = await makeReport(await sessionFor(invocation, app), job, { date, from, to, month, asOf });
  const file = resolve(options.out ?? `report-${job}-${[...new Set([made.from, made.to])].join('-to-')}.html`);
  await writeReport(made, file);
  const { headline, doubts } = verdictOn(made);
  await (options.json
    ? printJson({ file, verdict: headline, ...made, breaks: made.breaks.length })
    : printParagraphs([[`${headline}.`, ...doubts.map(printable), `The report is ${file}`].join(' ')]));
  return {};
}
