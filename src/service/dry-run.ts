import { type DryRun, dryRun } from '../batch/dry-run.js';
import { readStepsRequest } from '../batch/request.js';
import { jobNamed } from '../config/app.js';
import { findJobId } from '../engine/jobs.js';
import { Refusal } from '../base/errors.js';
import type { RunOptions } from './launch.js';
import type { Session } from '../runtime/session.js';

export async function rehearse({ app, db }: Session, jobName: string, options: RunOptions): Promise<DryRun> {
  const job = jobNamed(app, jobName);
  if (job.kind !== 'batch' && job.kind !== 'sequence')
    throw new Refusal('bad-request', `${job.name} is a ${job.kind} job; only a batch or a sequence has a dry run`);
  const jobId = (await findJobId(db, job.app, job.name)) ?? 0;
  return dryRun({ db, job, jobId }, readStepsRequest(options, job, new Date()), new AbortController().signal);
}
