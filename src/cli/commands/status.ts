import { loadApp } from '../../config/load.js';
import { type JobStatus, type RunStatus, statusOfApp } from '../../control/status.js';
import { sessionFor } from '../connect.js';
import type { Outcome } from '../exit-codes.js';
import type { CommonOptions, Invocation } from '../invocation.js';
import { grouped, printable, printJson, printParagraphs } from '../output.js';
import { missingFilesText, verdictOf } from '../views/day.js';

function runLine({ key, state, error, steps }: RunStatus): string {
  const progress = steps.map(({ step, rows }) => `${step} ${grouped(rows)}`).join(', ');
  const detail = state === 'terminated' ? 'running it again resumes it' : (error ?? progress);
  return `${key} ${state}${detail ? `: ${printable(detail)}` : ''}`;
}

function jobText({ job, kind, schedule, nextRun, lastDay, outOfDateFrom, unfinished }: JobStatus): string {
  const lines = [
    schedule ? `Schedule ${schedule}, next at ${nextRun?.toISOString() ?? 'no time'}` : 'Not scheduled',
    lastDay
      ? `${lastDay.date} published, revision ${lastDay.revision}: ${verdictOf(lastDay)}`
      : 'No day reconciled yet',
    ...(outOfDateFrom ? [`Days from ${outOfDateFrom} on are out of date, as an earlier day changed`] : []),
    ...unfinished.map(runLine),
    ...((lastDay && missingFilesText(lastDay)?.split('\n')) ?? []),
  ];
  return [`${job} (${kind})`, ...lines.map((line) => `  ${line}`)].join('\n');
}

export async function status(invocation: Invocation, options: CommonOptions): Promise<Outcome> {
  const app = await loadApp(options.config);
  const jobs = await statusOfApp(await sessionFor(invocation, app));
  await (options.json ? printJson({ app: app.name, jobs }) : printParagraphs(jobs.map(jobText)));
  return {};
}
