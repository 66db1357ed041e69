import { emptyRun, endRun, findRun } from '../engine/runs.js';
import { attempt } from './attempt.js';
import type { Workplace } from './workplace.js';

export interface RunEnding {
  runId: number;
  state: 'failed' | 'refused' | 'cancelled';
  message: string;
}

/** Activities that every kind of job has. */
export interface RunActivities {
  endRun: (ending: RunEnding) => Promise<void>;
}

/** Tells the log, the metrics and the alerts. `message` must be fit for all three. */
export async function announceEnd(
  { db, log, observers }: Workplace,
  runId: number,
  message: string,
  figures: object = {},
): Promise<void> {
  const run = await findRun(db, runId);
  if (!run?.endedAt) return;
  const { key, revision, state, startedAt, endedAt } = run;
  const hasFailed = state === 'failed' || state === 'refused';
  log[hasFailed ? 'error' : 'info']({ slot: key, run: runId, revision, state, ...figures }, message);
  observers.metrics?.runEnded(state, (+endedAt - +startedAt) / 1000);
  if (hasFailed)
    await observers.alert?.([key, revision, message], { event: 'failed', run: key, text: `${key} failed. ${message}` });
}

/** `isDisposable` is for a kind whose runs write only to Daybreak's own tables, and can simply begin again. */
export function runActivities(workplace: Workplace, isDisposable: boolean): RunActivities {
  return {
    endRun: ({ runId, state, message }) =>
      attempt(workplace, undefined, async ({ db }) => {
        await endRun(db, runId, state, message);
        if (isDisposable && state !== 'failed') await emptyRun(db, runId, state);
        await announceEnd(workplace, runId, message);
      }),
  };
}
