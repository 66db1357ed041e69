// Which run a request with parameters is for. With the defaults it is the slot's own run. With any others it is a run
// beside that one, like one with an `--id`: it covers no window, and the schedule owes it nothing.
import { and, desc, eq, sql } from 'drizzle-orm';
import { runs } from '../db/schema/runs.js';
import { IS_LATEST_REVISION, latestRevision } from '../engine/runs.js';
import { type ChosenRun, chooseRun, defaultSlot, plainSlot, type Progress, requireSameSlot } from './choose-run.js';
import { paramsOf, type StepsContext } from './context.js';
import { givenFileOf, runOfGivenFile } from './given-file.js';
import { type CheckedParams, checkParams, storedValues, variantOf } from './params.js';
import { isBare, lackOfSlot, type StepsRequest } from './request.js';
import { followsTimetable } from './slot-use.js';

/** A batch that handles the same rows on any day goes on with the run that was cut short, and makes no other that day. */
async function leftOver({ db, jobId }: StepsContext, variant: string, key: string): Promise<ChosenRun | undefined> {
  const [run] = await db
    .select()
    .from(runs)
    .where(and(eq(runs.jobId, jobId), IS_LATEST_REVISION, sql`${runs.params} ->> 'variant' = ${variant}`))
    .orderBy(desc(runs.id))
    .limit(1);
  const standsIn = run && (['running', 'failed', 'refused'].includes(run.state) || paramsOf(run).standsInFor === key);
  return standsIn ? { run, isLast: true, standsInFor: key } : undefined;
}

async function chooseVariant(
  context: StepsContext,
  request: StepsRequest,
  { done }: Progress,
  checked: CheckedParams,
): Promise<ChosenRun> {
  const { db, job, jobId } = context;
  const { id, slots, stretch, now, retry } = request;
  const at = slots[done.length];
  if (stretch && !at) throw lackOfSlot(job, request);
  const isLast = at === slots.at(-1);
  const variant = variantOf(checked.decisive);
  const { timing: _, isOwed: __, ...slot } = at ? plainSlot(context, at) : defaultSlot(context, now);
  const kept = { given: checked.given, values: storedValues(job, checked.values), variant };

  const withValues = { ...slot, params: checked.values };
  const file = givenFileOf(job, withValues);
  // The key that a run has printed holds its parameters already.
  const byKey = id === undefined ? undefined : await latestRevision(db, jobId, id);
  const own = byKey && (paramsOf(byKey).variant ?? '') === variant ? byKey : undefined;
  if (file && !own) {
    const { run, key, input } = await runOfGivenFile(context, file, withValues, { ...checked, id, isRetry: retry });
    return { ...(run ? { run } : { slot: { ...slot, key } }), isLast, kept: { ...kept, input } };
  }
  const key = `${id ?? slot.key}+${variant}`;
  const isWholeTable = isBare(request) && job.kind !== 'task' && !followsTimetable(job);
  const resumed = isWholeTable && (await leftOver(context, variant, key));
  if (resumed) return resumed;
  const run = own ?? (await latestRevision(db, jobId, key));
  if (run && at) requireSameSlot(context, run, slot);
  return run ? { run, isLast } : { slot: { ...slot, key }, isLast, kept };
}

/** A run from before the job had `params` has none, and takes the defaults like a new one. */
function hasValues(chosen: ChosenRun | undefined): boolean {
  return chosen !== undefined && 'run' in chosen && paramsOf(chosen.run).values !== undefined;
}

export async function chooseWithParams(
  context: StepsContext,
  request: StepsRequest,
  progress: Progress,
): Promise<ChosenRun | undefined> {
  const { job } = context;
  if (!job.params) return chooseRun(context, request, progress);
  const isGiven = Object.keys(request.params ?? {}).length > 0;
  // A run that is named by its key has its parameters with it.
  const named = !isGiven && (request.id ?? request.retry) ? await chooseRun(context, request, progress) : undefined;
  if (hasValues(named) || (request.retry && !isGiven)) return named;

  const checked = await checkParams(job, request.params);
  const isOfFile =
    !followsTimetable(job) && givenFileOf(job, { ...defaultSlot(context, request.now), params: checked.values });
  if (variantOf(checked.decisive) || isOfFile) return chooseVariant(context, request, progress, checked);
  const chosen = named ?? (await chooseRun(context, request, progress));
  const kept = { given: checked.given, values: storedValues(job, checked.values) };
  return chosen && !hasValues(chosen) ? { ...chosen, kept } : chosen;
}
