import { sql } from 'drizzle-orm';
import { jobNamed } from '../config/app.js';
import { checkpoints, runs, setAside } from '../db/schema/runs.js';
import { streamRows } from '../db/stream.js';
import { IS_LATEST_REVISION } from '../engine/runs.js';
import { planLaunch, type RunOptions } from './launch.js';
import { listRejected } from './results.js';
import { jobIdOf, type Session } from '../runtime/session.js';

export interface SetAside {
  /** The run's key. */
  run: string;
  /** The step, or the file or table of a reconciliation. */
  source: string;
  /** A row's key, or `line 12`. */
  item: string;
  /** `effect` if the item is written and only its outside effect is not. */
  stage: 'read' | 'write' | 'effect';
  reason: string;
  content: string | null;
}

/** What is still set aside, in one run or in all. */
export async function* listSetAside(
  session: Session,
  jobName: string,
  { id, date }: Pick<RunOptions, 'id' | 'date'> = {},
): AsyncGenerator<SetAside, void> {
  const job = jobNamed(session.app, jobName);
  const keys = (id ?? date) ? planLaunch(job, { id, date }).keys : undefined;
  if (job.kind === 'reconcile') {
    for await (const { day, source, line, id: key, reason, content } of listRejected(session, jobName, { date })) {
      yield { run: day, source, item: key ?? `line ${line}`, stage: 'read', reason, content };
    }
    return;
  }
  const jobId = await jobIdOf(session, job);
  if (!jobId) return;
  yield* streamRows<SetAside>(
    session.db,
    sql`select key as run, step as source, item, case when idempotency_key is null then 'write' else 'effect' end as stage, reason, content
        from ${setAside} a join ${checkpoints} c on c.id = checkpoint_id join ${runs} on ${runs.id} = run_id
        where job_id = ${jobId} and resolved_at is null and ${IS_LATEST_REVISION} ${sql`and key = any(${sql.param(keys)}::text[])`.if(keys)}
        order by a.id`,
  );
}
