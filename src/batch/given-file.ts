// A file that a parameter names is known by its content, so that it is imported once under whatever path it comes.
import { and, desc, eq, sql } from 'drizzle-orm';
import { Refusal } from '../base/errors.js';
import type { Queryable } from '../db/database.js';
import { runs } from '../db/schema/runs.js';
import { IS_LATEST_REVISION, type Run } from '../engine/runs.js';
import { onDisk, surveyFile } from '../statements/file.js';
import { fileOf, type RunParams, type StepContext, type StepsContext } from './context.js';
import type { StepsJob } from './definition.js';
import type { FileName, Slot } from './options.js';
import { type CheckedParams, variantOf } from './params.js';
import { looksAt } from './slot-use.js';
import type { RunResult } from './steps.js';

/** Only that of the first step, as an earlier step may be what writes the file of a later one. */
export function givenFileOf({ steps: [first] }: StepsJob): FileName | undefined {
  const file = first?.kind === 'batch' && 'file' in first.read && first.read.file;
  return typeof file === 'function' && looksAt(file).params.length > 0 ? file : undefined;
}

async function newestWith({ db, jobId }: StepsContext, params: object): Promise<Run | undefined> {
  const has = sql`${runs.params} @> ${JSON.stringify(params)}::jsonb`;
  const ofJob = and(eq(runs.jobId, jobId), IS_LATEST_REVISION, has);
  return (await db.select().from(runs).where(ofJob).orderBy(desc(runs.id)).limit(1))[0];
}

/** The run that has this file, or else the key and the identity of a new one. `id` is the request's own. */
export async function runOfGivenFile(
  context: StepsContext,
  file: FileName,
  slot: Slot,
  { id, isRetry, decisive }: { id?: string; isRetry?: boolean } & CheckedParams,
): Promise<{ run: Run } | { key: string; input: RunParams['input'] }> {
  const { job } = context;
  const uses = typeof file === 'string' ? undefined : looksAt(file, slot.params);
  const others = Object.entries(decisive).filter(([name]) => !uses?.params.includes(name));
  const scope = [id ?? (uses?.window && slot.key), variantOf(Object.fromEntries(others))].filter(Boolean).join('+');
  const location = fileOf({ job, slot }, file);
  const { sha256 } = await surveyFile(await onDisk(location));
  const same = await newestWith(context, { input: { scope, contents: [sha256] } });
  if (same) return { run: same };

  // Other content under the same path may be a correction of a file that is written in part.
  const earlier = await newestWith(context, { input: { scope }, variant: variantOf(decisive) });
  if (earlier && (isRetry || earlier.state !== 'finished')) return { run: earlier };
  if (earlier && (earlier.result as RunResult).skipped > 0) {
    throw new Refusal(
      'input-changed',
      `${location.name} has changed since run ${earlier.key} set lines of it aside; if they are corrected, run \`daybreak retry ${job.name}\`, and if it is another file, give the run an --id`,
    );
  }
  return {
    key: [`file-${sha256.slice(0, 12)}`, scope].filter(Boolean).join('+'),
    input: { scope, contents: [sha256] },
  };
}

/** Notes that the run has taken this content of its file: beside what it took before, or `instead` of that. */
export async function noteContent(
  tx: Queryable,
  { job, run, step, params }: StepContext,
  sha256: string,
  instead = false,
): Promise<void> {
  if (!params.input || !run.id || step.name !== job.steps[0]?.name) return;
  const before = instead ? sql`'[]'::jsonb` : sql`(${runs.params} #> '{input,contents}') - ${sha256}::text`;
  await tx
    .update(runs)
    .set({ params: sql`jsonb_set(${runs.params}, '{input,contents}', (${before}) || to_jsonb(${sha256}::text))` })
    .where(eq(runs.id, run.id));
}
