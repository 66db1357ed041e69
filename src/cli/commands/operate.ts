import { jobNamed } from '../../config/app.js';
import { loadApp } from '../../config/load.js';
import { kindOf } from '../../config/kinds.js';
import { cancelRuns } from '../../service/cancel.js';
import { setPaused } from '../../service/pause.js';
import { sessionFor } from '../connect.js';
import type { Outcome } from '../exit-codes.js';
import type { CommonOptions, Invocation } from '../invocation.js';
import { printable, printJson, printParagraphs } from '../output.js';

async function setAndTell(
  invocation: Invocation,
  job: string,
  options: CommonOptions,
  paused: boolean,
): Promise<Outcome> {
  const app = await loadApp(options.config);
  await setPaused(await sessionFor(invocation, app), job, paused);
  const named = jobNamed(app, job);
  const [ifPaused, ifResumed] =
    kindOf(named).wake(named)?.starts === 'when-triggered'
      ? [
          'is paused. No row expires until daybreak resume, or daybreak run.',
          'expires rows again, the overdue ones first.',
        ]
      : [
          'is paused. A run that is under way goes on; daybreak cancel stops it.',
          'is on its schedule again, and catches up now.',
        ];
  await (options.json ? printJson({ job, paused }) : printParagraphs([`${job} ${paused ? ifPaused : ifResumed}`]));
  return {};
}

export function pause(invocation: Invocation, job: string, options: CommonOptions): Promise<Outcome> {
  return setAndTell(invocation, job, options, true);
}

export function resume(invocation: Invocation, job: string, options: CommonOptions): Promise<Outcome> {
  return setAndTell(invocation, job, options, false);
}

export async function cancel(
  invocation: Invocation,
  job: string,
  options: CommonOptions & { id?: string },
): Promise<Outcome> {
  const cancelled = await cancelRuns(await sessionFor(invocation, await loadApp(options.config)), job, options.id);
  const told = `Cancelled ${printable(cancelled.join(', '))}. What it committed stays, and running it again resumes it.`;
  await (options.json ? printJson({ job, cancelled }) : printParagraphs([told]));
  return {};
}
