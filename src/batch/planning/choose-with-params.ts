// Chooses the run for a request to a job with `params`. With the default values that is the slot's own run. Other
// values make a variant, with a key such as `2026-03-02+merchant=7`: like a run with an `--id`, it covers no window,
// and the schedule owes it nothing.
import { latestRevision } from '../../engine/runs.js';
import { resumedVariant } from './choose-undated.js';
import { chooseRun } from './choose-run.js';
import { type ChosenRun, defaultSlot, type Progress, requestedSlot, runOrNewSlot } from './chosen-run.js';
import { paramsOf, type StepsContext } from '../context.js';
import { paramFileOf, runOfParamFile } from './param-file.js';
import { type CheckedParams, checkParams, storedValues, variantOf } from './params.js';
import { isUndated, noSlotRefusal, type StepsRequest } from './request.js';
import { followsTimetable } from '../scheduling/slot-use.js';

async function chooseVariant(
  context: StepsContext,
  request: StepsRequest,
  { done }: Progress,
  checked: CheckedParams,
): Promise<ChosenRun> {
  const { db, job, jobId } = context;
  const { id, slots, stretch, now, retry } = request;
  const at = slots[done.length];
  if (stretch && !at) throw noSlotRefusal(job, request);
  const isLast = at === slots.at(-1);
  const variant = variantOf(checked.significant);
  const { timing: _, isOwed: __, ...slot } = requestedSlot(context, at, now);
  const paramsToStore = { given: checked.given, values: storedValues(job, checked.values), variant };

  const withValues = { ...slot, params: checked.values };
  const file = paramFileOf(job, withValues);
  // An id may be a whole key as Daybreak printed it, with the variant already in it.
  const byKey = id === undefined ? undefined : await latestRevision(db, jobId, id);
  const runOfId = byKey && (paramsOf(byKey).variant ?? '') === variant ? byKey : undefined;
  if (file && !runOfId) {
    const { run, key, input } = await runOfParamFile(context, file, withValues, { ...checked, id, isRetry: retry });
    return { ...(run ? { run } : { slot: { ...slot, key } }), isLast, paramsToStore: { ...paramsToStore, input } };
  }
  const key = `${id ?? slot.key}+${variant}`;
  const isWholeTable = isUndated(request) && job.kind !== 'task' && !followsTimetable(job);
  const resumed = isWholeTable && (await resumedVariant(context, request, variant, key));
  if (resumed) return resumed;
  const run = runOfId ?? (await latestRevision(db, jobId, key));
  return { ...runOrNewSlot(context, run, { ...slot, key }, at !== undefined), isLast, ...(!run && { paramsToStore }) };
}

/** Whether the chosen run has stored values. One from before the job had `params` has none, and takes the defaults. */
function hasValues(chosen: ChosenRun | undefined): boolean {
  return chosen !== undefined && 'run' in chosen && paramsOf(chosen.run).values !== undefined;
}

/** Chooses the next run of any request, or nothing if it has none left. */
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
  const namesFile =
    !followsTimetable(job) && paramFileOf(job, { ...defaultSlot(context, request.now), params: checked.values });
  if (variantOf(checked.significant) || namesFile) return chooseVariant(context, request, progress, checked);
  const chosen = named ?? (await chooseRun(context, request, progress));
  const paramsToStore = { given: checked.given, values: storedValues(job, checked.values) };
  return chosen && !hasValues(chosen) ? { ...chosen, paramsToStore } : chosen;
}
