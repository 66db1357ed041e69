import { readStepsRequest, type StepsInput } from '../batch/request.js';
import type { Job } from '../config/app.js';
import { Refusal } from '../base/errors.js';
import { readRequest } from '../reconcile/plan/request.js';
import { queueOf } from '../runtime/session.js';

export interface RunOptions {
  /** A business date, or the date or time of a slot. The default is yesterday, or the latest slot. */
  date?: string;
  from?: string;
  to?: string;
  /** Names the run of a batch, task or sequence. Runs with the same id are one run. */
  id?: string;
  /** Makes a new revision even if the run has finished. */
  again?: boolean;
}

export interface RetryOptions {
  retry?: boolean;
  /** Gives up on set-aside items whose rows are no longer found. */
  forgetMissing?: boolean;
}

/** A workflow to start, with every default settled so that starting it twice means the same. */
export interface Launch {
  job: Job;
  workflowId: string;
  /** The keys of the runs that were asked for. */
  keys: string[];
  input: Pick<StepsInput, 'again' | 'retry' | 'askedAt' | 'definition'>;
}

function launchOf(job: Job, keys: string[], input: Launch['input']): Launch {
  const name = input.retry ? 'retry' : [...new Set([keys[0], keys.at(-1)])].join('..');
  return { job, keys, input, workflowId: `${queueOf(job)}/${name}` };
}

export function planLaunch(job: Job, options: RunOptions & RetryOptions, now = new Date()): Launch {
  if (job.kind === 'expire') {
    const { retry, again: _, forgetMissing: __, ...named } = options;
    if (Object.values(named).some(Boolean))
      throw new Refusal('bad-request', `${job.name} expires whatever is overdue now, so it takes no date and no id`);
    return { job, keys: [], input: { retry }, workflowId: `${queueOf(job)}/sweep:now` };
  }
  if (job.kind !== 'reconcile') {
    const input = { ...options, askedAt: now.toISOString() };
    return launchOf(
      job,
      readStepsRequest(input, job, now).slots.map(({ key }) => key),
      input,
    );
  }
  const { id, retry, forgetMissing: _, ...days } = options;
  if (id !== undefined)
    throw new Refusal(
      'bad-request',
      `The runs of ${job.name} are named by their business date; give \`date\`, not \`id\``,
    );
  if (retry)
    throw new Refusal(
      'bad-request',
      `${job.name} reads a corrected file when its day is run again, and corrected rows with --again`,
    );
  const { from, to, dates, again } = readRequest(days, job, now);
  return launchOf(job, dates, { ...(from === to ? { date: from } : { from, to }), again });
}
