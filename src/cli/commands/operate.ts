import { loadApp } from '../../config/load.js';
import { cancelRuns } from '../../control/cancel.js';
import { setPaused } from '../../control/schedules.js';
import { sessionFor } from '../connect.js';
import type { Outcome } from '../exit-codes.js';
import type { CommonOptions, Invocation } from '../invocation.js';
import { printable, printJson, printParagraphs } from '../output.js';

function pauseCommand(paused: boolean, told: string) {
  return async (invocation: Invocation, job: string, options: CommonOptions): Promise<Outcome> => {
    await setPaused(await sessionFor(invocation, await loadApp(options.config)), job, paused);
    await (options.json ? printJson({ job, paused }) : printParagraphs([`${job} ${told}`]));
    return {};
  };
}

export const pause = pauseCommand(true, 'is paused. A run that is under way goes on; daybreak cancel stops it.');
export const resume = pauseCommand(false, 'is on its schedule again, and catches up at its next wake.');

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
