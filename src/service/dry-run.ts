import { Refusal } from '../base/errors.js';
import { type DryRun, dryRun } from '../batch/dry-run.js';
import { readStepsRequest } from '../batch/request.js';
import { jobNamed } from '../config/app.js';
import type { RunOptions } from '../engine/job-kind.js';
import { contextOf, type Session } from '../runtime/session.js';

export async function rehearse(session: Session, jobName: string, options: RunOptions): Promise<DryRun> {
  const job = jobNamed(session.app, jobName);
  if (job.kind !== 'batch' && job.kind !== 'sequence')
    throw new Refusal('bad-request', `${job.name} is a ${job.kind} job; only a batch or a sequence has a dry run`);
  const request = readStepsRequest(options, job, new Date(Date.now() + 1));
  return dryRun(await contextOf(session, job), request, new AbortController().signal);
}
